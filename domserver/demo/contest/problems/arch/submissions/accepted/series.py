# With s = x + ... + x^r, the answer is the coefficient of x^n in k s / (1 - (k - 1) s).
MODULUS = 10**9 + 7


def multiply(a, b):
    product = [0] * (len(a) + len(b) - 1)
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            product[i + j] = (product[i + j] + x * y) % MODULUS
    return product


n, k, r = map(int, input().split())
top, bottom = [0] + [k] * r, [1] + [1 - k] * r
while n:
    # Multiplying both by bottom(-x) leaves only even powers below, which halves n.
    mirrored = [-c if i % 2 else c for i, c in enumerate(bottom)]
    top, bottom = multiply(top, mirrored)[n % 2 :: 2], multiply(bottom, mirrored)[::2]
    n //= 2
print(top[0])
