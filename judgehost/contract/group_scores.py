"""Works out the outcomes of a scored problem's groups, in exact fractions."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, Self

from judgehost.contract.messages import GroupResult, Judged, TestResult
from judgehost.contract.problem import Group, Problem, TestCase
from judgehost.contract.subtasks import aggregate, counted_members, rounded, worth_of_test
from judgehost.contract.verdicts import Verdict

# Gets a group and its members' verdicts and scores. None: its answer is not known.
RunGrader = Callable[[Group, Sequence[tuple[Verdict, Decimal]]], GroupResult | None]

_WORST_FIRST = (Verdict.JE, Verdict.RTE, Verdict.MLE, Verdict.TLE, Verdict.OLE, Verdict.WA)
_GRADER_DECIMALS = 12
_MAX_DIGITS = 15  # before the point
_MAX_DECIMALS = 400  # a double has no more; the bound keeps "1e-999999999" cheap


class Outcome(NamedTuple):
    verdict: Verdict
    score: Fraction = Fraction(0)
    # Why the score is invalid. It travels with the score, so it is dropped where that is.
    fault: str | None = None


def counted_tests(problem: Problem) -> Sequence[TestCase]:
    """The tests that bear on the verdict, in test order."""
    if problem.scoring is None:
        return problem.tests
    groups = list(problem.scoring.root.walk())
    required = {name for group in groups for name in group.requires}
    names = set(_scoring_tests(problem.scoring.root))
    names.update(name for group in groups if group.name in required for name in group.test_names())
    return [test for test in problem.tests if test.name in names]


def _scoring_tests(group: Group) -> Iterator[str]:
    for member in counted_members(group):
        yield from [member] if isinstance(member, str) else _scoring_tests(member)


class Evaluation:
    """An outcome is None while the results leave it open."""

    def __init__(
        self, problem: Problem, results: Mapping[str, TestResult], run_grader: RunGrader
    ) -> None:
        if problem.scoring is None:
            raise ValueError("a pass-fail problem has no groups")
        self._scoring, self._results, self._run_grader = problem.scoring, results, run_grader
        self._tests = {test.name: test for test in problem.tests}
        self.groups = {group.name: group for group in problem.scoring.root.walk()}
        self._outcomes: dict[str, Outcome | None] = {}
        self._passed: dict[str, bool | None] = {}

    @classmethod
    def of_report(cls, problem: Problem, judged: Judged) -> Self:
        graded = {result.name: result for result in judged.groups}
        results = {result.name: result for result in judged.tests}
        return cls(problem, results, lambda group, _: graded.get(group.name))

    def of_group(self, group: Group) -> Outcome | None:
        if group.name not in self._outcomes:
            self._outcomes[group.name] = self._evaluate(group)
        return self._outcomes[group.name]

    def contributions(self, group: Group) -> dict[str, Fraction]:
        """The scores of the group and those below it that no rejection has cancelled."""
        outcome = self.of_group(group)
        if outcome is None or not (outcome.verdict is Verdict.AC or group.keeps_score):
            return {}
        scores = {group.name: outcome.score}
        for member, _ in self._members(group):
            if isinstance(member, Group):
                scores |= self.contributions(member)
        return scores

    def _has_passed(self, name: str) -> bool | None:
        if name not in self._passed:
            group = self.groups[name]
            results = map(self._results.get, group.test_names())
            states = [None if it is None else it.verdict is Verdict.AC for it in results]
            self._passed[name] = _all_of([*states, *map(self._has_passed, group.requires)])
        return self._passed[name]

    def _members(self, group: Group) -> Iterator[tuple[str | Group, Outcome | None]]:
        for member in counted_members(group):
            outcome = (
                self.of_group(member) if isinstance(member, Group) else self._of_test(member, group)
            )
            yield member, outcome
            if group.stops_at_rejection and outcome and outcome.verdict is not Verdict.AC:
                return

    def _evaluate(self, group: Group) -> Outcome | None:
        may_run = _all_of([self._has_passed(name) for name in group.requires])
        if may_run is False:
            return Outcome(Verdict.WA)
        members = [outcome for _, outcome in self._members(group)]
        known = [outcome for outcome in members if outcome]
        errors = [outcome.verdict for outcome in known if outcome.verdict is not Verdict.AC]
        is_custom = group.aggregation == "custom"
        fatal = {"all": 1, "any": max(len(members), 1), "always": math.inf}[group.accepts]
        is_rejected = len(errors) >= fatal and not is_custom
        verdict = _rejection(group, errors) if is_rejected else Verdict.AC
        if is_rejected and not group.keeps_score:
            return Outcome(verdict)
        if may_run is None or len(known) < len(members):
            return None
        if fault := next((outcome.fault for outcome in known if outcome.fault), None):
            return Outcome(verdict, fault=fault)
        if is_custom and known:
            return self._graded(group, known)
        score = aggregate(group, [outcome.score for outcome in known])
        return Outcome(verdict, score) if is_rejected else self._within_range(group, score)

    def _graded(self, group: Group, members: Sequence[Outcome]) -> Outcome | None:
        given = [(it.verdict, rounded(it.score, _GRADER_DECIMALS)) for it in members]
        result = self._run_grader(group, given)
        if result is None:
            return None
        if result.verdict not in (Verdict.AC, *_WORST_FIRST[1:]) or not _is_sane(result.score):
            fault = f"the grader gave group {group.name!r} {result.verdict} {result.score}"
            return Outcome(Verdict.AC, fault=fault)
        if result.verdict is not Verdict.AC:
            return Outcome(result.verdict)
        return self._within_range(group, Fraction(result.score))

    def _within_range(self, group: Group, score: Fraction) -> Outcome:
        decimals = self._scoring.decimals
        shown = rounded(score, decimals)
        low = -math.inf if group.min_score is None else rounded(group.min_score, decimals)
        high = math.inf if group.max_score is None else rounded(group.max_score, decimals)
        if low <= shown <= high:
            return Outcome(Verdict.AC, score)
        fault = f"group {group.name!r} scores {shown}, outside its range of {low} to {high}"
        return Outcome(Verdict.AC, fault=fault)

    def _of_test(self, name: str, group: Group) -> Outcome | None:
        result = self._results.get(name)
        if result is None:
            return None
        if result.verdict is not Verdict.AC:
            return Outcome(result.verdict, Fraction(group.reject_score))
        try:
            return Outcome(Verdict.AC, self._accepted_score(result, group))
        except ValueError as error:
            return Outcome(Verdict.AC, fault=f"on test {name}, the validator {error}")

    def _accepted_score(self, result: TestResult, group: Group) -> Fraction:
        worth = worth_of_test(self._tests[result.name], group)
        mode = "none" if group.aggregation == "pass-fail" else self._scoring.validator_scores
        given = [value for value in (result.score, result.fraction) if value is not None]
        if given and mode == "none":
            raise ValueError("gave a score, which this group does not take")
        if len(given) > 1 or not all(map(_is_sane, given)):
            raise ValueError("gave both a score and a fraction, or no usable number")
        is_absolute = mode == "required" or (mode == "optional" and bool(given))
        if is_absolute or worth is None:
            if result.score is None:
                raise ValueError("gave no score, which this group needs")
            if not is_absolute and result.score < 0:
                raise ValueError(f"gave the negative score {result.score}")
            return Fraction(result.score)
        if result.fraction is not None:
            if not 0 <= result.fraction <= 1:
                raise ValueError(f"gave the fraction {result.fraction}, outside 0 to 1")
            return worth * Fraction(result.fraction)
        if result.score is None:
            return worth
        # A validator can only write a worth such as 100/3 rounded.
        if not 0 <= rounded(result.score, 6) <= rounded(worth, 6):
            raise ValueError(f"gave the score {result.score}, outside 0 to {rounded(worth, 6)}")
        return min(worth, Fraction(result.score))


def _rejection(group: Group, errors: Sequence[Verdict]) -> Verdict:
    worst = (verdict for verdict in _WORST_FIRST if group.worst_error and verdict in errors)
    return next(worst, errors[0])


def _all_of(states: Sequence[bool | None]) -> bool | None:
    return False if False in states else None if None in states else True


def _is_sane(number: Decimal) -> bool:
    return number.is_finite() and -_MAX_DECIMALS < number.adjusted() < _MAX_DIGITS
