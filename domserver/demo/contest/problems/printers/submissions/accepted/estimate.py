# The combined rate gives a moment at which about n pages are missing. Simulate from there.
import heapq

n, wanted = map(int, input().split())
periods = list(map(int, input().split()))
SCALE = 10**30
now = (wanted - 1) * SCALE // sum(SCALE // period + 1 for period in periods)
upcoming = sorted(((now // period + 1) * period, period) for period in periods)
for _ in range(wanted - sum(now // period for period in periods)):
    now, period = upcoming[0]
    heapq.heapreplace(upcoming, (now + period, period))
print(now)
