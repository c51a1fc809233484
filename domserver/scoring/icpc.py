"""ICPC scoring."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from domserver.clock import MINUTE
from judgehost.contract.verdicts import Verdict


class Attempt(NamedTuple):
    """Attempts sort by submission time, then by submission number."""

    time: int  # since the start
    number: int
    team: int
    problem: int
    verdict: Verdict | None

    @property
    def is_pending(self) -> bool:
        return self.verdict in (None, Verdict.JE)


class Cell(NamedTuple):
    """One team on one problem."""

    judged: int = 0
    pending: int = 0
    solved_minute: int | None = None
    # The earliest attempt that is accepted, or still may be: it competes for first to solve.
    contender: Attempt | None = None


class Total(NamedTuple):
    solved: int = 0
    penalty: int = 0
    last_solve: int = 0

    @property
    def order(self) -> tuple[int, int, int]:
        return -self.solved, self.penalty, self.last_solve


@dataclass(frozen=True)
class IcpcRules:
    penalty_minutes: int = 20

    def cell(self, attempts: Iterable[Attempt]) -> Cell:
        judged = pending = 0
        contender = None
        for attempt in sorted(attempts):
            if attempt.verdict is Verdict.AC:
                return Cell(judged + 1, pending, attempt.time // MINUTE, contender or attempt)
            if attempt.is_pending:
                pending += 1
                contender = contender or attempt
            elif attempt.verdict and attempt.verdict.has_penalty:
                judged += 1
        return Cell(judged, pending, None, contender)

    def total(self, cells: Iterable[Cell]) -> Total:
        solved = penalty = last_solve = 0
        for cell in cells:
            if cell.solved_minute is not None:
                solved += 1
                penalty += cell.solved_minute + (cell.judged - 1) * self.penalty_minutes
                last_solve = max(last_solve, cell.solved_minute)
        return Total(solved, penalty, last_solve)
