"""What scoring is told, and what it makes of it."""

from decimal import Decimal
from enum import IntEnum
from typing import Any, NamedTuple

ZERO = Decimal(0)
MAX_SCORE = Decimal(10**15)  # beyond it, sums would no longer be exact


class Outcome(IntEnum):
    PENDING = 0
    ACCEPTED = 1
    REJECTED = 2
    VOID = 3  # costs nothing and earns nothing, as a compile error usually does


class Attempt(NamedTuple):
    """Attempts sort by contest time, then by submission number."""

    time: int
    number: int
    team: int
    problem: int
    outcome: Outcome
    subtasks: tuple[Decimal, ...] = ()  # none for a problem that is passed or failed


class Cell(NamedTuple):
    """One team on one problem."""

    judged: int = 0
    pending: int = 0
    solved: bool = False
    time: int | None = None  # of the solve, or of the last change of the score
    score: Decimal = ZERO
    # The earliest attempt that solves the problem, or still may: it competes for first to solve.
    contender: Attempt | None = None


class Total(NamedTuple):
    order: tuple[Any, ...]  # the lower, the better; equal for teams that tie
    solved: int
    score: Decimal
    penalty: int  # in points scoring, the finish time with its penalties
    last_gain: int

    @property
    def has_scored(self) -> bool:
        return self.solved > 0 or self.score > 0
