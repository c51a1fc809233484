"""How the jury solutions' run times bear on the time limit."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction

from judgehost.contract.checks import JurySolution, Timing
from judgehost.contract.expectations import results_for
from judgehost.contract.messages import TestResult
from judgehost.contract.verification import Margins, TimedRun

PROVISIONAL_TIME_S = 30.0  # stands in while a package's time limit is missing


def margins(runs: Iterable[tuple[JurySolution, Sequence[TestResult]]]) -> Margins:
    """Those that must exceed the limit should have run on to `Timing.too_slow_factor` times it."""
    fitting, exceeding = [], []
    for solution, results in runs:
        for expectation in solution.expectations:
            timed = (
                TimedRun(solution.name, it.name, it.cpu_s, it.was_stopped)
                for it in results_for(expectation, results)
            )
            if slowest := max(timed, key=_slowness, default=None):
                fitting += [slowest] if expectation.must_fit else []
                exceeding += [slowest] if expectation.must_exceed else []
    return Margins(
        max(fitting, key=_slowness, default=None), min(exceeding, key=_slowness, default=None)
    )


def derive_time_limit(timing: Timing, found: Margins) -> float | None:
    """None if no solution must fit, or if one that must did not finish."""
    slowest = found.slowest_accepted
    if slowest is None or slowest.was_stopped:
        return None
    return limit_for_run(timing, slowest.cpu_s)


def limit_for_run(timing: Timing, cpu_s: float) -> float:
    """The lowest time limit that leaves such a run its margin."""
    step = _exact(timing.resolution_s)
    steps = math.ceil(_exact(cpu_s) * _exact(timing.accepted_factor) / step)
    return float(max(steps, 1) * step)


def narrow_margins(timing: Timing, found: Margins, time_s: float) -> list[str]:
    """One line for each side on which the limit lacks the margin that the package asks for."""
    lines = []
    limit, slow, fast = _exact(time_s), found.slowest_accepted, found.fastest_too_slow
    if slow and (slow.was_stopped or _exact(slow.cpu_s) * _exact(timing.accepted_factor) > limit):
        lines.append(f"{_told(slow)}, more than 1/{timing.accepted_factor:g} of {time_s:g} s")
    if (
        fast
        and not fast.was_stopped
        and _exact(fast.cpu_s) < limit * _exact(timing.too_slow_factor)
    ):
        lines.append(f"{_told(fast)}, less than {timing.too_slow_factor:g} times {time_s:g} s")
    return lines


def _slowness(run: TimedRun) -> tuple[bool, float]:
    return run.was_stopped, run.cpu_s


def _told(run: TimedRun) -> str:
    return f"{run.solution} takes {run.cpu_s:.3f} s on {run.test}"


def _exact(number: float) -> Fraction:
    """As it is written: in floats, 0.1 * 3 would be rounded up to 0.4."""
    return Fraction(str(number))
