# Assumes that some route leads to the hall.
import heapq

n, m = map(int, input().split())
roads = [[] for _ in range(n + 1)]
for _ in range(m):
    u, v, clearance = map(int, input().split())
    roads[u].append((v, clearance))
    roads[v].append((u, clearance))

tallest = {}
frontier = [(-(10**9), 1)]
while frontier:
    negated, u = heapq.heappop(frontier)
    if u not in tallest:
        tallest[u] = -negated
        for v, clearance in roads[u]:
            heapq.heappush(frontier, (max(negated, -clearance), v))
print(tallest[n])
