"""Proposes time factors for languages, from the jury's accepted solutions."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import median
from typing import NamedTuple

from msgspec import Struct

from judgehost.contract.checks import Checks, Timing
from judgehost.contract.problem import Problem
from judgehost.contract.timing import limit_for_run
from judgehost.contract.verdicts import Verdict
from judgehost.verify.verifier import time_solutions, with_time_limit
from judgehost.verify.workbench import Workbench

_STEP = 0.5
_PATIENCE = 10  # times the limit, so that a language that needs a factor gets to show which


class BestTimes(NamedTuple):
    problem: str
    time_limit_s: float | None
    timing: Timing
    seconds: Mapping[str, float]  # by language: its fastest solution's slowest test


class Proposal(Struct, frozen=True):
    language: str
    factor: float
    problems: int
    median_share: float  # of the limit, that its best solutions use
    tightest_problem: str


def best_times(bench: Workbench, problem: Problem, checks: Checks) -> BestTimes:
    stated_s = None if problem.time_limit_is_missing else problem.limits.time_s
    patient = with_time_limit(problem, _PATIENCE * stated_s) if stated_s else problem
    seconds: dict[str, float] = {}
    for trial in () if problem.output_only else time_solutions(bench, patient, checks):
        is_right = [it.verdict for it in trial.tests] == [Verdict.AC] * len(problem.tests)
        if trial.language and is_right:
            slowest = max(test.cpu_s for test in trial.tests)
            seconds[trial.language] = min(seconds.get(trial.language, math.inf), slowest)
    return BestTimes(problem.name, stated_s, checks.timing, seconds)


def propose(measured: Iterable[BestTimes]) -> list[Proposal]:
    """The least factors that leave each language's best solutions the margin their packages ask.

    A missing limit is taken as the one that the fastest language alone would give.
    """
    shares = defaultdict(list)
    for it in measured:
        for language, seconds in it.seconds.items():
            share = seconds / (
                it.time_limit_s or limit_for_run(it.timing, min(it.seconds.values()))
            )
            shares[language].append((share * it.timing.accepted_factor, share, it.problem))
    return [
        Proposal(
            language=language,
            factor=max(math.ceil(max(its)[0] / _STEP) * _STEP, 1.0),
            problems=len(its),
            median_share=round(median(share for _, share, _ in its), 4),
            tightest_problem=max(its)[2],
        )
        for language, its in sorted(shares.items())
    ]
