"""Runs one jury solution, as far as its expectations need."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from judgehost.checkers.jury import JuryError
from judgehost.contract.checks import Expectation, JurySolution, Timing
from judgehost.contract.languages import all_languages, guess_language
from judgehost.contract.messages import Judged, Solution, SourceFile, TestResult
from judgehost.contract.plan import Plan
from judgehost.contract.problem import OUTPUT_LANGUAGE, Problem
from judgehost.contract.verdicts import Verdict
from judgehost.judge import Job, RefusalError
from judgehost.programs.commands import NotInstalledError
from judgehost.timing import Clock
from judgehost.verify.checklist import Checklist, Known
from judgehost.verify.workbench import Workbench


class Trial(NamedTuple):
    """One of `judged`, `skipped` and `fault` is set."""

    solution: JurySolution
    language: str | None
    judged: Judged | None = None
    skipped: str | None = None
    fault: str | None = None

    @property
    def tests(self) -> Sequence[TestResult]:
        return self.judged.tests if self.judged else ()


def time_solution(bench: Workbench, problem: Problem, solution: JurySolution) -> Trial:
    """Runs only the tests that must fit into the time limit."""
    return _run(bench, problem, solution, [it for it in solution.expectations if it.must_fit])


def try_solution(
    bench: Workbench, problem: Problem, timing: Timing, solution: JurySolution
) -> Trial:
    plan = Plan(replace(problem, lazy=not bench.options.all_tests))
    factor = timing.too_slow_factor if solution.must_exceed else 1
    return _run(bench, problem, solution, solution.expectations, plan, factor)


def _run(
    bench: Workbench,
    problem: Problem,
    solution: JurySolution,
    expectations: Sequence[Expectation],
    plan: Plan | None = None,
    run_on_factor: float = 1,
) -> Trial:
    language = _language(problem, solution)
    if language is None:
        return Trial(solution, None, skipped="its language is not known")
    if reason := _obstacle(bench, problem, language):
        return Trial(solution, language, skipped=reason)
    files = tuple(SourceFile(it.name, bench.fetch(it.blob).read_bytes()) for it in solution.files)
    submitted = Solution(language, files, solution.entry_point, _libraries(bench, language, files))
    checklist = Checklist(problem, expectations, plan, _known(bench, problem, solution, language))
    job = Job(problem, submitted, bench.fetch, plan or Plan(problem), checklist, run_on_factor)
    try:
        judged = bench.judge.run(job, bench.cancelled)
    except (JuryError, RefusalError) as error:
        if language != OUTPUT_LANGUAGE and language not in bench.judge.offered():
            raise NotInstalledError(str(error)) from None  # the host has failed, not the problem
        return Trial(solution, language, fault=str(error))
    return Trial(solution, language, replace(judged, tests=checklist.results()))


def _language(problem: Problem, solution: JurySolution) -> str | None:
    if problem.output_only:
        return OUTPUT_LANGUAGE
    guess = guess_language(file.name for file in solution.files)
    return solution.language or (guess.id if guess else None)


def _libraries(
    bench: Workbench, language_id: str, files: tuple[SourceFile, ...]
) -> tuple[str, ...]:
    """A package belongs to no contest, so its solutions may import what the host offers."""
    language = all_languages().get(language_id)
    if not language or not language.libraries:
        return ()
    with bench.judge.on_slot(bench.cancelled) as context:
        sources = (file.content for file in files)
        return bench.judge.toolchains.libraries.named_in(context, language, sources)


def _obstacle(bench: Workbench, problem: Problem, language: str) -> str | None:
    if problem.output_only:
        return None
    if not problem.allows(language):
        return f"the problem does not allow {language}"
    try:
        with bench.judge.on_slot(bench.cancelled) as context:
            bench.judge.toolchains.version(context, all_languages()[language])
    except (KeyError, NotInstalledError):
        return f"this host lacks {language}"
    return None


def _known(bench: Workbench, problem: Problem, solution: JurySolution, language: str) -> Known:
    """The results under this time limit, with those under others that it cannot have changed."""
    clock = Clock(problem.limits_for(language))
    by_limit = bench.memory.tests.setdefault((solution.name, problem.validators), {})
    lasting = {
        run: result
        for known in by_limit.values()
        for run, result in known.items()
        if result.verdict is not Verdict.TLE
        and result.cpu_s <= clock.limits.time_s
        and result.wall_s <= clock.wall_limit_s
    }
    return by_limit.setdefault(clock.limits.time_s, lasting)
