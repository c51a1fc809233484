# Fills every other seat in alphabetical order, and gives up if that fails.
guests = sorted(input())
half = (len(guests) + 1) // 2
seats = list(guests)
seats[::2], seats[1::2] = guests[:half], guests[half:]
clash = any(seats[i - 1] == seats[i] for i in range(1, len(seats)))
print("impossible" if clash else "".join(seats))
