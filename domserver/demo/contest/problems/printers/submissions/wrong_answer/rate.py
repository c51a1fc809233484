# Counts half-printed pages too.
import math

n, wanted = map(int, input().split())
print(math.ceil(wanted / sum(1 / int(period) for period in input().split())))
