"""The three ways of scoring: how attempts make a cell, and cells a total."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from domserver.clock import MINUTE, SECOND
from domserver.options import Options
from domserver.scoring.attempts import ZERO, Attempt, Cell, Outcome, Total


class Worth(NamedTuple):
    """What a problem can earn."""

    points: Decimal | None = None  # for solving it
    subtasks: tuple[Decimal | None, ...] = ()  # the maximum of each; None where it has none


class Rules(ABC):
    def __init__(self, options: Options, worth: Mapping[int, Worth]) -> None:
        self.options = options
        self.worth = worth
        self.time_unit = MINUTE  # to which a cell's time is rounded down

    def maximum(self, problem: int) -> Decimal | None:
        points = self.worth[problem].points
        return Decimal(1) if points is None else points

    def score_of(self, attempt: Attempt) -> Decimal:
        return (attempt.outcome is Outcome.ACCEPTED and self.maximum(attempt.problem)) or ZERO

    def cell(self, attempts: Iterable[Attempt]) -> Cell:
        judged = pending = 0
        contender = None
        for attempt in sorted(attempts):
            if attempt.outcome is Outcome.ACCEPTED:
                time = attempt.time - attempt.time % self.time_unit
                score = self.score_of(attempt)
                return Cell(judged + 1, pending, True, time, score, contender or attempt)
            if attempt.outcome is Outcome.PENDING:
                pending += 1
                contender = contender or attempt
            judged += attempt.outcome is Outcome.REJECTED
        return Cell(judged, pending, contender=contender)

    @abstractmethod
    def total(self, cells: Collection[Cell]) -> Total: ...

    def _solves(self, cells: Collection[Cell]) -> tuple[list[int], int]:
        """The times of the solves, and the penalty for the wrong tries before them."""
        solved = [cell for cell in cells if cell.solved]
        wrong_tries = sum(cell.judged for cell in solved) - len(solved)
        return [
            cell.time or 0 for cell in solved
        ], wrong_tries * self.options.penalty_minutes * MINUTE


class IcpcRules(Rules):
    def __init__(self, options: Options, worth: Mapping[int, Worth]) -> None:
        super().__init__(options, worth)
        self.time_unit = MINUTE if options.time_precision == "minutes" else SECOND

    def maximum(self, problem: int) -> Decimal:
        return ZERO

    def total(self, cells: Collection[Cell]) -> Total:
        times, penalty = self._solves(cells)
        penalty, last = penalty + sum(times), max(times, default=0)
        if self.options.time_precision == "summed_seconds":
            penalty, last = penalty - penalty % MINUTE, last - last % MINUTE
        order = (-len(times), penalty, last if self.options.last_solve_tiebreak else 0)
        return Total(order, len(times), ZERO, penalty, last)


class PointsRules(Rules):
    def __init__(self, options: Options, worth: Mapping[int, Worth]) -> None:
        super().__init__(options, worth)
        self.time_unit = SECOND

    def total(self, cells: Collection[Cell]) -> Total:
        times, penalty = self._solves(cells)
        score, last = sum((cell.score for cell in cells), ZERO), max(times, default=0)
        return Total((-score, last + penalty), len(times), score, last + penalty, last)


class IoiRules(Rules):
    def __init__(self, options: Options, worth: Mapping[int, Worth]) -> None:
        super().__init__(options, worth)
        self._step = Decimal(1).scaleb(-options.score_precision)
        self._maxima = {problem: self._maximum_of(its) for problem, its in worth.items()}

    def maximum(self, problem: int) -> Decimal | None:
        return self._maxima[problem]

    def score_of(self, attempt: Attempt) -> Decimal:
        return sum(self.parts_of(attempt), ZERO)

    def parts_of(self, attempt: Attempt) -> tuple[Decimal, ...]:
        if attempt.subtasks:
            return tuple(map(self.rounded, attempt.subtasks))
        return (super().score_of(attempt),)

    def rounded(self, score: Decimal) -> Decimal:
        return score.quantize(self._step, ROUND_HALF_UP)

    def cell(self, attempts: Iterable[Attempt]) -> Cell:
        mode = self.options.ioi_score
        judged = pending = 0
        score, time, contender, solved = ZERO, None, None, False
        first_pending = None
        # By their number, since the subtasks of two versions of a problem may not match.
        best: dict[int, tuple[Decimal, ...]] = {}
        for attempt in sorted(attempts):
            if attempt.outcome is Outcome.PENDING:
                pending += 1
                first_pending = first_pending or attempt
                continue
            if attempt.outcome is Outcome.VOID and not any(attempt.subtasks):
                continue
            judged += 1
            parts = self.parts_of(attempt)
            if mode == "subtasks":
                parts = best[len(parts)] = tuple(map(max, parts, best.get(len(parts), parts)))
            earned = sum(parts, ZERO)
            if earned > score or (mode == "last" and earned != score):
                score, time = earned, attempt.time - attempt.time % self.time_unit
                maximum = self._maxima[attempt.problem]
                solved = maximum is not None and score >= maximum
                contender = (first_pending or attempt) if solved else None
            if solved and mode != "last":
                break
        return Cell(
            judged, pending, solved, time if score else None, score, contender or first_pending
        )

    def total(self, cells: Collection[Cell]) -> Total:
        score = sum((cell.score for cell in cells), ZERO)
        last = max((cell.time or 0 for cell in cells), default=0)
        return Total((-score,), sum(cell.solved for cell in cells), score, 0, last)

    def _maximum_of(self, worth: Worth) -> Decimal | None:
        if not worth.subtasks:
            return Decimal(100) if worth.points is None else worth.points
        if None in worth.subtasks:
            return None
        # Rounded as scores are, so that a full score equals it.
        return sum((self.rounded(part or ZERO) for part in worth.subtasks), ZERO)


_BY_NAME: dict[str, type[Rules]] = {"icpc": IcpcRules, "ioi": IoiRules, "points": PointsRules}


def rules_for(options: Options, worth: Mapping[int, Worth]) -> Rules:
    """`worth` has every problem that counts."""
    return _BY_NAME[options.scoring](options, worth)
