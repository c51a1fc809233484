"""From the results of single tests to a submission's grade."""

from collections.abc import Mapping
from decimal import Decimal

from msgspec import Struct

from judgehost.contract.group_scores import Evaluation, counted_tests
from judgehost.contract.messages import Judged, TestResult
from judgehost.contract.plan import Plan
from judgehost.contract.problem import Problem
from judgehost.contract.subtasks import max_score, rounded, subtask_maxima, subtasks_of, total
from judgehost.contract.verdicts import Verdict

__all__ = [
    "Grade",
    "IncompleteResultsError",
    "Plan",
    "ScoreError",
    "grade",
    "max_score",
    "run_verdict",
    "subtask_maxima",
]


class IncompleteResultsError(Exception):
    """The results do not decide a grade."""


class ScoreError(IncompleteResultsError):
    """A validator or grader gave a score that the problem does not allow."""


class Grade(Struct, frozen=True):
    """The same whether the tests ran lazily, in full or in parallel.

    The verdict is that of the first failing test in test order, and AC if there is none. Samples
    that neither score nor are required do not count. So a rejection may come with points, and an
    AC with less than the maximum if the validator gives fractions.
    """

    verdict: Verdict
    score: Decimal | None = None  # None: a pass-fail problem
    subtasks: tuple[Decimal, ...] = ()  # they add up to the score; ordered as subtask_maxima


def run_verdict(
    *,
    over_cpu_limit: bool,
    out_of_memory: bool,
    over_wall_limit: bool,
    over_output_limit: bool,
    bad_exit: bool,
) -> Verdict | None:
    """The verdict that a run earns by itself. With None, the validator decides."""
    in_order = (
        (over_cpu_limit, Verdict.TLE),
        (out_of_memory, Verdict.MLE),
        (over_wall_limit, Verdict.TLE),
        (over_output_limit, Verdict.OLE),
        (bad_exit, Verdict.RTE),
    )
    return next((verdict for happened, verdict in in_order if happened), None)


def grade(problem: Problem, judged: Judged) -> Grade:
    """Raises IncompleteResultsError if the results do not decide it."""
    scoring = problem.scoring
    if not judged.compiled:
        zeros = tuple(Decimal(0) for _ in subtask_maxima(problem))
        return Grade(Verdict.CE, Decimal(0) if scoring else None, zeros)
    results = {result.name: result for result in judged.tests}
    verdict = _first_failure(problem, results)
    if scoring is None:
        return Grade(verdict)
    for result in judged.tests:
        if result.verdict is Verdict.JE:
            raise ScoreError(f"test {result.name} could not be judged")
    evaluation = Evaluation.of_report(problem, judged)
    outcome = evaluation.of_group(scoring.root)
    if outcome is None:
        raise IncompleteResultsError("a test or group that bears on the score has no result")
    if outcome.fault:
        raise ScoreError(outcome.fault)
    earned = evaluation.contributions(scoring.root)
    parts = tuple(
        rounded(earned.get(part.name, 0), scoring.decimals) for part in subtasks_of(scoring.root)
    )
    # Only a custom grader can reject what every test accepted.
    return Grade(outcome.verdict if verdict is Verdict.AC else verdict, total(parts), parts)


def _first_failure(problem: Problem, results: Mapping[str, TestResult]) -> Verdict:
    tests = counted_tests(problem)
    if not tests:
        raise IncompleteResultsError("the problem has no tests")
    for test in tests:
        if test.name not in results:
            raise IncompleteResultsError(f"test {test.name} has no result")
        if results[test.name].verdict is not Verdict.AC:
            return results[test.name].verdict
    return Verdict.AC
