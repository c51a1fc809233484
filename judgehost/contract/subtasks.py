"""What a scored problem's tests and groups are worth, and which groups are its subtasks."""

import math
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction

from judgehost.contract.problem import Group, Problem, Scoring, TestCase

# The groups that only wrap the subtasks.
_WRAPPERS = ("", "secret")


def rounded(score: Fraction | Decimal | int, decimals: int) -> Decimal:
    """Halves go up. The result has no trailing zeros after the point."""
    units = math.floor(Fraction(score) * 10**decimals + Fraction(1, 2))
    while decimals and units % 10 == 0:
        units, decimals = units // 10, decimals - 1
    return Decimal(f"{units}e-{decimals}")


def total(parts: Iterable[Decimal]) -> Decimal:
    return rounded(sum(map(Fraction, parts)), 18)


def counted_members(group: Group) -> list[str | Group]:
    return [it for it in group.members if isinstance(it, str) or not it.ignored]


def worth_of_test(test: TestCase, group: Group) -> Fraction | None:
    """None: only the validator can say."""
    if group.aggregation == "pass-fail":
        return Fraction(0)
    own = group.accept_score if test.points is None else test.points
    if own is not None:
        return Fraction(own)
    if group.max_score is None:
        return None
    return Fraction(group.max_score) / (len(group.members) if group.aggregation == "sum" else 1)


def aggregate(group: Group, scores: Sequence[Fraction]) -> Fraction:
    """The score of an accepted group."""
    whole = Fraction(group.max_score or 0)
    if not scores:
        return Fraction(0)
    match group.aggregation:
        case "pass-fail":
            return whole
        case "product":
            return whole * math.prod(score / whole for score in scores) if whole else whole
        case "min":
            return min(scores)
        case "max":
            return max(scores)
        case _:
            return sum(scores, Fraction(0)) / (len(scores) if group.aggregation == "avg" else 1)


def subtasks_of(group: Group) -> list[Group]:
    """The groups whose scores add up to that of `group`."""
    members = counted_members(group)
    groups = [member for member in members if isinstance(member, Group)]
    passes_on = len(members) == 1 and group.aggregation in ("min", "max", "avg")
    adds_up = group.aggregation == "sum" or passes_on
    if group.name in _WRAPPERS and adds_up and groups and len(groups) == len(members):
        return [part for member in groups for part in subtasks_of(member)]
    return [group]


def subtask_maxima(problem: Problem) -> tuple[tuple[str, Decimal | None], ...]:
    """Each subtask's name and best score, which is None if unbounded. Empty for pass-fail."""
    scoring = problem.scoring
    if scoring is None:
        return ()
    tests = {test.name: test for test in problem.tests}
    maxima = ((part.name, _maximum(part, scoring, tests)) for part in subtasks_of(scoring.root))
    return tuple(
        (name, None if best is None else rounded(best, scoring.decimals)) for name, best in maxima
    )


def max_score(problem: Problem) -> Decimal | None:
    """The sum of the subtasks' maxima. None if pass-fail or unbounded."""
    maxima = [best for _, best in subtask_maxima(problem)]
    bounded = [best for best in maxima if best is not None]
    return total(bounded) if maxima and len(bounded) == len(maxima) else None


def _maximum(group: Group, scoring: Scoring, tests: Mapping[str, TestCase]) -> Fraction | None:
    def best_of(member: str | Group) -> Fraction | None:
        if isinstance(member, Group):
            return _maximum(member, scoring, tests)
        is_open = scoring.validator_scores in ("required", "optional")
        return None if is_open else worth_of_test(tests[member], group)

    stated = None if group.max_score is None else Fraction(group.max_score)
    members = [best_of(member) for member in counted_members(group)]
    bounded = [best for best in members if best is not None]
    if group.aggregation == "custom" or len(bounded) < len(members):
        return stated
    reachable = aggregate(group, bounded)
    return reachable if stated is None else min(stated, reachable)
