"""Whose turn it is. Each server process keeps its own count, which gives the same shares."""

from collections.abc import Collection
from itertools import cycle

from domserver.storage.models.queue import Lane

# Only after so many contest jobs in a row does one of another lane get through.
CONTEST_STREAK = 50
_OTHERS = (
    *(Lane.RUN, Lane.PRACTICE, Lane.RUN, Lane.REJUDGE),
    *(Lane.RUN, Lane.PRACTICE, Lane.RUN, Lane.VERIFY),
)


class Rota:
    def __init__(self) -> None:
        self._streak = 0
        self._others = cycle(_OTHERS)
        self._screenings = {lane: cycle((True, False)) for lane in Lane}

    def next_lane(self, waiting: Collection[Lane]) -> Lane:
        others = set(waiting) - {Lane.CONTEST}
        if Lane.CONTEST in waiting:
            others.discard(Lane.VERIFY)  # it would be interrupted at once
            self._streak = (self._streak + 1) % (CONTEST_STREAK + 1) if others else 0
            if self._streak or not others:
                return Lane.CONTEST
        return next(lane for lane in self._others if lane in others)

    def may_screen(self, lane: Lane) -> bool:
        """Every other time, so that the front of the queue moves however much comes in."""
        return next(self._screenings[lane])
