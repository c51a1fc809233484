# Leaves the guests where they are.
print(input())
