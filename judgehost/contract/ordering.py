"""Reorders a problem's tests, so that wrong submissions fail sooner."""

from itertools import groupby

from msgspec.structs import replace

from judgehost.contract.problem import Problem


def small_tests_first(problem: Problem) -> Problem:
    """Samples stay ahead, and each test stays in its group's stretch.

    Groups keep their own order of members, so no score changes. The verdict of a submission
    that fails in several ways may.
    """
    groups = problem.scoring.root.walk() if problem.scoring else ()
    homes = {it: group.name for group in groups for it in group.members if isinstance(it, str)}
    stretches = groupby(problem.tests, lambda test: (test.is_sample, homes.get(test.name)))
    tests = (test for _, run in stretches for test in sorted(run, key=lambda it: it.input.size))
    return replace(problem, tests=tuple(tests))
