# Fill every other seat, largest school first, then the seats in between.
from collections import Counter

guests = "".join(school * size for school, size in Counter(input()).most_common())
half = (len(guests) + 1) // 2
if guests.count(guests[0]) > half:
    print("impossible")
else:
    seats = list(guests)
    seats[::2], seats[1::2] = guests[:half], guests[half:]
    print("".join(seats))
