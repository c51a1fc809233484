"""Whether a jury solution did what its package says it should."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from judgehost.contract.checks import Expectation, JurySolution
from judgehost.contract.grading import Grade, IncompleteResultsError, grade
from judgehost.contract.group_scores import Evaluation
from judgehost.contract.messages import Judged, TestResult
from judgehost.contract.problem import Problem
from judgehost.contract.subtasks import max_score, rounded
from judgehost.contract.verdicts import Verdict


def unmet_expectations(problem: Problem, solution: JurySolution, judged: Judged) -> list[str]:
    """One line for each, so none if all is well. Raises IncompleteResultsError on lazy results."""
    if not judged.compiled:
        is_expected = any(Verdict.CE in (it.verdicts or ()) for it in solution.expectations)
        return [] if is_expected else ["it does not compile"]
    if missing := {test.name for test in problem.tests} - {it.name for it in judged.tests}:
        raise IncompleteResultsError(f"test {min(missing)} has no result")
    graded = grade(problem, judged)
    return [
        f"{expectation.source}: {failure}"
        for expectation in solution.expectations
        for failure in (
            *_test_failures(expectation, results_for(expectation, judged.tests)),
            *_grade_failures(expectation, problem, judged, graded),
        )
    ]


def results_for(expectation: Expectation, results: Sequence[TestResult]) -> Sequence[TestResult]:
    if expectation.tests is None:
        return results
    names = set(expectation.tests)
    return [result for result in results if result.name in names]


def _test_failures(expectation: Expectation, results: Sequence[TestResult]) -> Iterator[str]:
    permitted, required, message = expectation.permitted, expectation.required, expectation.message
    if permitted and (stray := next((it for it in results if it.verdict not in permitted), None)):
        yield f"test {stray.name} is {stray.verdict}, not {' or '.join(permitted)}"
    if required and not any(result.verdict in required for result in results):
        yield f"no test is {' or '.join(required)}"
    if message and not any(message in result.message for result in results):
        yield f"no test's message holds {message!r}"


def _grade_failures(
    expectation: Expectation, problem: Problem, judged: Judged, graded: Grade
) -> Iterator[str]:
    if expectation.verdicts and graded.verdict not in expectation.verdicts:
        yield f"the verdict is {graded.verdict}, not {' or '.join(expectation.verdicts)}"
    if problem.scoring is None or not (expectation.score or expectation.partial):
        return
    evaluation = Evaluation.of_report(problem, judged)
    outcome = evaluation.of_group(evaluation.groups[expectation.group])
    score = graded.score or Decimal(0)
    if expectation.group:
        score = rounded(outcome.score if outcome else 0, problem.scoring.decimals)
    if expectation.score and not expectation.score[0] <= score <= expectation.score[1]:
        yield f"the score is {score}, not {' to '.join(map(str, dict.fromkeys(expectation.score)))}"
    is_rejected = not score and outcome and outcome.verdict is not Verdict.AC
    if expectation.partial and (is_rejected or score == max_score(problem)):
        yield f"the score is {score}, which is not partial"
