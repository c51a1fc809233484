# Follows the poles in the order of the input.
import math

poles = [tuple(map(int, input().split())) for _ in range(int(input()))]
print(sum(map(math.dist, poles, poles[1:])))
