"""Verifies one problem. The daemon and the offline command both come here."""

from collections.abc import Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from judgehost.contract.checks import Checks
from judgehost.contract.problem import Problem
from judgehost.contract.timing import derive_time_limit, margins, narrow_margins
from judgehost.contract.verification import Margins, SolutionCheck, Verification
from judgehost.verify.data import check_outputs, input_findings, screen_inputs
from judgehost.verify.solutions import Trial, time_solution, try_solution
from judgehost.verify.summary import columns_of, summarise
from judgehost.verify.workbench import Workbench

NO_TIME_LIMIT = "the time limit is missing, and no accepted solution ran to derive it from"


def verify(bench: Workbench, problem: Problem, checks: Checks) -> Verification:
    """Raises CancelledError, or one of HOST_ERRORS. What is wrong with the problem is reported."""
    if not problem.tests:
        return Verification(time_limit_s=None, faults=("the problem has no tests",))
    screenings = [
        bench.start(partial(screen_inputs, bench, it, checks.inputs, problem.limits))
        for it in checks.input_validators
    ]
    outputs = bench.start(partial(check_outputs, bench, problem, checks))
    found = _verify_solutions(bench, problem, checks)
    screened = [it.result() for it in screenings]
    parts = input_findings(checks.inputs, screened), outputs.result()
    has_screened = any(not (it.skipped or it.fault) for it in screened)
    return replace(
        found,
        checked_inputs=len(checks.inputs) if has_screened else 0,
        faults=(*(line for part in parts for line in part.faults), *found.faults),
        warnings=(*(line for part in parts for line in part.warnings), *found.warnings),
    )


def time_solutions(bench: Workbench, problem: Problem, checks: Checks) -> list[Trial]:
    """Those that must fit into the time limit, under the provisional one if it is missing."""
    runnable = with_time_limit(problem, problem.limits.time_s)
    bounding = (it for it in checks.solutions if any(each.must_fit for each in it.expectations))
    return bench.each(partial(time_solution, bench, runnable, it) for it in bounding)


def time_limit_from(problem: Problem, checks: Checks, trials: Iterable[Trial]) -> float | None:
    """A solution that does not finish says nothing about it, and will fail under any."""
    finished = (it for it in trials if not any(test.was_stopped for test in it.tests))
    return derive_time_limit(checks.timing, _margins(problem, finished))


def with_time_limit(problem: Problem, time_s: float) -> Problem:
    limits = replace(problem.limits, time_s=time_s)
    return replace(problem, limits=limits, time_limit_is_missing=False)


def _verify_solutions(bench: Workbench, problem: Problem, checks: Checks) -> Verification:
    columns, is_derived = columns_of(problem), problem.time_limit_is_missing
    if is_derived:
        timed = time_solutions(bench, problem, checks)
        time_s = time_limit_from(problem, checks, timed)
        if time_s is None:
            rows = tuple(summarise(problem, columns, it) for it in timed)
            return Verification(time_limit_s=None, solutions=rows, faults=(NO_TIME_LIMIT,))
        problem = with_time_limit(problem, time_s)
    # The longest first, so that the cores finish together.
    started = {
        it: bench.start(partial(try_solution, bench, problem, checks.timing, it))
        for it in sorted(checks.solutions, key=lambda it: not it.must_exceed)
    }
    trials = [started[it].result() for it in checks.solutions]
    rows = tuple(summarise(problem, columns, it) for it in trials)
    found = Margins(None, None) if problem.output_only else _margins(problem, trials)
    warnings = [f"{it.name} was skipped: {it.skipped}" for it in rows if it.skipped]
    warnings += narrow_margins(checks.timing, found, problem.limits.time_s)
    if not (found.slowest_accepted or problem.output_only):
        warnings.append("no solution that must be accepted has run")
    if checks.alternative:
        warnings.append(_compare_readings(bench, problem, checks, trials, rows))
    return Verification(
        time_limit_s=problem.limits.time_s,
        time_limit_is_derived=is_derived,
        margins=found,
        groups=tuple(columns),
        solutions=rows,
        warnings=tuple(warnings),
    )


def _margins(problem: Problem, trials: Iterable[Trial]) -> Margins:
    """Times are scaled to the problem's own limit where a language has another."""
    runs = []
    for trial in trials:
        scale = problem.limits.time_s / problem.limits_for(trial.language or "").time_s
        scaled = [replace(test, cpu_s=round(test.cpu_s * scale, 6)) for test in trial.tests]
        runs.append((trial.solution, scaled))
    return margins(runs)


def _compare_readings(
    bench: Workbench,
    problem: Problem,
    checks: Checks,
    trials: Sequence[Trial],
    rows: Sequence[SolutionCheck],
) -> str:
    assert checks.alternative
    other = checks.alternative.applied_to(problem)
    # A solution that is too slow, as it should be, speaks for neither.
    telling = [
        (trial.solution, row)
        for trial, row in zip(trials, rows, strict=True)
        if trial.tests and (row.faults or not trial.solution.must_exceed)
    ]
    again = bench.each(partial(try_solution, bench, other, checks.timing, it) for it, _ in telling)
    as_declared = sum(not row.faults for _, row in telling)
    otherwise = sum(not summarise(other, {}, trial).faults for trial in again)
    if as_declared == otherwise:
        support = "both readings alike"
    else:
        support = "the declared reading" if as_declared > otherwise else "the other reading"
    return (
        f"the package is ambiguous, and its solutions support {support}: of {len(telling)}, "
        f"{as_declared} get their expected result as it is declared, "
        f"and {otherwise} if {checks.alternative.description}"
    )
