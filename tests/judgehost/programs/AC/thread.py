import sys
import threading


def descend(depth):
    return descend(depth - 1) if depth else sum(map(int, input().split()))


sys.setrecursionlimit(10**6)
threading.stack_size(128 << 20)
threading.Thread(target=lambda: print(descend(50000))).start()
