# Both numbers are on one line, so the first int() fails.
print(int(input()) + int(input()))
