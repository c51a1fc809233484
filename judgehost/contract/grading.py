"""From the results of single tests to a submission's verdict."""

from judgehost.contract.messages import Judged
from judgehost.contract.problem import Problem
from judgehost.contract.verdicts import Verdict


class IncompleteResultsError(Exception):
    """The results do not decide a verdict."""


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
