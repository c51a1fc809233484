"""Whether a jury solution did what its package says it should."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from judgehost.contract.checks import Expectation, JurySolution
from judgehost.contract.grading import Grade, grade
from judgehost.contract.group_scores import Evaluation
from judgehost.contract.messages import Judged, TestResult
from judgehost.contract.problem import Problem, TestCase
from judgehost.contract.subtasks import max_score, rounded
from judgehost.contract.verdicts import Verdict

_OF_TESTS = frozenset(Verdict) - {Verdict.CE, Verdict.JE}


class Inquiry:
    """Follows an expectation's tests in order, and knows when no further one can matter."""

    def __init__(self, expectation: Expectation) -> None:
        self._expectation = it = expectation
        self._permitted = frozenset(it.permitted or _OF_TESTS)
        can_be_broken = self._permitted != _OF_TESTS and not it.is_lazy
        self._needs_all = bool(can_be_broken or it.must_fit or (it.score and it.group))
        self._is_broken = False
        self._lacks_verdict, self._lacks_message = bool(it.required), bool(it.message)
        self._lacks_margin = it.must_exceed

    @property
    def is_open(self) -> bool:
        lacks_any = self._lacks_verdict or self._lacks_message or self._lacks_margin
        return not self._is_broken and (self._needs_all or lacks_any)

    def note(self, result: TestResult) -> None:
        self._is_broken |= result.verdict not in self._permitted
        self._lacks_verdict &= result.verdict not in (self._expectation.required or ())
        self._lacks_message &= (self._expectation.message or "") not in result.message
        self._lacks_margin &= not result.was_stopped


def tests_concerned(problem: Problem, expectation: Expectation) -> Sequence[TestCase]:
    if expectation.group and problem.scoring:
        (group,) = (it for it in problem.scoring.root.walk() if it.name == expectation.group)
        names = set(group.test_names())
    elif expectation.tests is not None:
        names = set(expectation.tests)
    else:
        return problem.tests
    return [test for test in problem.tests if test.name in names]


def unmet_expectations(problem: Problem, solution: JurySolution, judged: Judged) -> list[str]:
    """One line for each. The results must decide the grade, and close each `Inquiry`."""
    if not judged.compiled:
        is_expected = any(Verdict.CE in (it.verdicts or ()) for it in solution.expectations)
        return [] if is_expected else ["it does not compile"]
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
        return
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
