# Adds one balloon at a time.
MODULUS = 10**9 + 7

n, k, r = map(int, input().split())
by_last_run = [k] + [0] * (r - 1)
for _ in range(n - 1):
    by_last_run = [sum(by_last_run) * (k - 1) % MODULUS, *by_last_run[:-1]]
print(sum(by_last_run) % MODULUS)
