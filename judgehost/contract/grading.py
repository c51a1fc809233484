"""From the results of single tests to a submission's verdict."""

from judgehost.contract.messages import Judged
from judgehost.contract.problem import Problem
from judgehost.contract.verdicts import Verdict


class IncompleteResultsError(Exception):
    """The results do not decide a verdict."""


def grade(problem: Problem, judged: Judged) -> Verdict:
    """The verdict of the first failing test in test order, however the tests were run."""
    if not judged.compiled:
        return Verdict.CE
    if not problem.tests:
        raise IncompleteResultsError("the problem has no tests")
    verdicts = {result.name: result.verdict for result in judged.tests}
    for test in problem.tests:
        if test.name not in verdicts:
            raise IncompleteResultsError(f"test {test.name} has no result")
        if verdicts[test.name] is not Verdict.AC:
            return verdicts[test.name]
    return Verdict.AC
