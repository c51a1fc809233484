import math

poles = sorted(tuple(map(int, input().split())) for _ in range(int(input())))
print(f"{sum(map(math.dist, poles, poles[1:])):.9f}")
