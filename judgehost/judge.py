"""Judges one solution. The daemon and the offline command both come here."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from judgehost.cache import BlobCache, DamagedBlobError, Download, Fetch
from judgehost.checkers.grader import open_grader
from judgehost.checkers.jury import JuryBuilds, JuryError, JuryProgram
from judgehost.context import Context, new_context
from judgehost.contract.grading import IncompleteResultsError, Plan, grade
from judgehost.contract.languages import Language, all_languages
from judgehost.contract.messages import Failed, GroupResult, Judged, Solution
from judgehost.contract.problem import OUTPUT_LANGUAGE, OUTPUT_VERSION, Limits, Problem, Program
from judgehost.contract.runs import RunPlan
from judgehost.contract.verdicts import Verdict
from judgehost.folders import Folders
from judgehost.programs.building import Build, CompileError
from judgehost.programs.compiler import Compiler
from judgehost.programs.libraries import MissingLibraryError
from judgehost.sandbox.capture import CancelledError, can_count
from judgehost.sandbox.counters import INSTRUCTIONS, Event
from judgehost.sandbox.interface import Sandbox, SandboxError
from judgehost.slots import Loan, Slots
from judgehost.spreading import Schedule, Spread
from judgehost.tasktypes.choice import open_task_type
from judgehost.tasktypes.included import sources_to_build
from judgehost.tasktypes.interface import Assignment, TaskType
from judgehost.tasktypes.output_only import store_outputs
from judgehost.timing import Clock
from judgehost.toolchains import Toolchains

log = logging.getLogger(__name__)

HOST_ERRORS = (SandboxError, DamagedBlobError, OSError)


class RefusalError(Exception):
    """This solution cannot get a verdict on this problem here."""


class Job(NamedTuple):
    problem: Problem
    solution: Solution
    fetch: Fetch
    plan: Plan  # it has the results once `schedule` wants no more
    schedule: Schedule
    run_on_factor: float = 1
    test_run: RunPlan | None = None


class Judge:
    """Any number of threads may judge. Each takes a slot, and waits if there is none."""

    def __init__(
        self,
        sandbox: Sandbox,
        folders: Folders,
        slots: Slots | None = None,
        counter: Event = INSTRUCTIONS,
    ) -> None:
        self.sandbox = sandbox
        self.slots = slots or Slots.on_every_core()
        self.compiler = Compiler(folders.prebuilt, folders.work)
        self.blobs = BlobCache(folders.blobs, folders.work)
        self.counts_instructions = can_count(sandbox, counter)
        self._counter = counter if self.counts_instructions else None
        self.toolchains = Toolchains(self.compiler, folders.work, self._counter)
        self._jury_builds = JuryBuilds(folders.validators, self.compiler)
        self.work = folders.work

    def judge(
        self, problem: Problem, solution: Solution, download: Download, cancelled: threading.Event
    ) -> Judged | Failed:
        """Raises CancelledError soon after `cancelled` is set."""
        plan, fetch = Plan(problem), partial(self.blobs.path, download=download)
        return self.attempt(Job(problem, solution, fetch, plan, plan), cancelled)

    def attempt(self, job: Job, cancelled: threading.Event) -> Judged | Failed:
        try:
            judged = self.run(job, cancelled)
            if not job.test_run and not next(job.plan.wanted(), None):
                grade(job.problem, judged)  # an impossible score is the jury's fault
            return judged
        except CancelledError:
            raise
        except (RefusalError, JuryError, IncompleteResultsError) as error:
            return Failed(str(error))
        except HOST_ERRORS as error:
            language = all_languages().get(job.solution.language)
            return Failed((language and self.recheck(language, cancelled)) or str(error))
        except Exception as error:
            log.exception("Judging failed")
            return Failed(f"the judgehost failed: {error!r}")

    def run(self, job: Job, cancelled: threading.Event) -> Judged:
        """Raises RefusalError, JuryError or one of HOST_ERRORS in place of a verdict."""
        if reason := self._refusal(job.problem, job.solution.language):
            raise RefusalError(reason)
        with self.on_slot(cancelled) as context:
            if job.problem.output_only:
                outputs = store_outputs(context, job.problem, job.solution.files)
                return self._test(context, job, Build(outputs, ""), OUTPUT_VERSION)
            language = all_languages()[job.solution.language]
            limits = job.problem.limits_for(language.id)
            judged = self._build_and_test(context, job, language, limits)
            if doubt := self._doubt(context, language, limits, judged):
                raise RefusalError(doubt)
            return judged

    def offered(self) -> dict[str, str]:
        """Versions, by language. A host on which no language works offers nothing."""
        languages = self.toolchains.offered()
        return languages and languages | {OUTPUT_LANGUAGE: OUTPUT_VERSION}

    def jury_program(
        self, context: Context, role: str, program: Program, fetch: Fetch
    ) -> JuryProgram:
        toolchain = self.toolchains.version_for_jury(context, program.language)
        return self._jury_builds.built(context, role, program, toolchain, fetch)

    @contextmanager
    def on_slot(self, cancelled: threading.Event) -> Iterator[Context]:
        with (
            self.slots.own(cancelled) as core,
            new_context(self.sandbox, self.work, cancelled, core) as context,
        ):
            yield context

    def recheck(self, language: Language, cancelled: threading.Event) -> str | None:
        """After a fault. Returns the reason if the language does not work."""
        try:
            with self.on_slot(cancelled) as context:
                return self.toolchains.check(context, language)
        except OSError as error:
            return self.toolchains.withdraw(language, error)

    def warm_up(self, idle_s: float) -> None:
        """Prepares the compilers on a slot that has been idle so long, until work wants it."""
        for language in map(all_languages().__getitem__, self.toolchains.offered()):
            if self.compiler.prebuilt.lacks_any(language) and (loan := self.slots.borrow(idle_s)):
                with self.on_loan(loan) as context:
                    self.compiler.prebuilt.build_all(context, language)

    @contextmanager
    def on_loan(self, loan: Loan) -> Iterator[Context]:
        """For work on an idle slot's core. It is cancelled when a submission needs the core."""
        with loan, new_context(self.sandbox, self.work, loan.recalled, loan.core) as context:
            yield context

    def _refusal(self, problem: Problem, language: str) -> str | None:
        if not problem.tests:
            return "the problem has no tests"
        if problem.time_limit_is_missing:
            return "the problem has no time limit yet; verifying it derives one"
        if problem.output_only:
            return (
                None if language == OUTPUT_LANGUAGE else "the problem takes outputs, not programs"
            )
        if language not in all_languages():
            return f"this host knows no language {language}"
        if not problem.allows(language):
            return f"the problem does not allow {language}"
        if problem.limits.instructions and not self.counts_instructions:
            return "the problem limits instructions, which this host cannot count"
        return None

    def _build_and_test(
        self, context: Context, job: Job, language: Language, limits: Limits
    ) -> Judged:
        toolchain = self.toolchains.version(context, language)
        try:
            libraries = self.toolchains.libraries.view(context, language, job.solution.libraries)
        except MissingLibraryError as error:
            raise RefusalError(str(error)) from None
        files, entry_point = sources_to_build(job.problem, job.solution, language, job.fetch)
        try:
            build = self.compiler.build(context, language, files, entry_point, limits)
        except CompileError as error:
            return Judged(toolchain=toolchain, compiled=False, compile_output=str(error))
        build = replace(build, executable=replace(build.executable, libraries=libraries))
        return self._test(context, job, build, toolchain)

    def _test(self, context: Context, job: Job, build: Build, toolchain: str) -> Judged:
        problem, built = job.problem, partial(self.jury_program, context, fetch=job.fetch)
        peer = built("interactor", problem.interactor) if problem.interactor else None
        peer = built("manager", problem.manager.program) if problem.manager else peer
        validators = [built("validator", it) for it in problem.validators]
        assignment = Assignment(
            problem, build.executable, validators, peer, job.fetch, job.test_run
        )
        limits = problem.limits_for(job.solution.language)
        startup = self.toolchains.startup(job.solution.language)

        @contextmanager
        def open_on(core: int, stop: threading.Event) -> Iterator[TaskType]:
            clock = Clock(limits, core, self._counter, job.run_on_factor, startup)
            with (
                new_context(self.sandbox, self.work, stop, core) as own,
                open_task_type(own, assignment, clock) as task_type,
            ):
                yield task_type

        assert context.core is not None
        Spread(job.schedule, self.slots, open_on).run(context.core, context.cancelled)
        return Judged(
            toolchain=toolchain,
            compiled=True,
            compile_output=build.output,
            tests=job.plan.results(),
            groups=self._graded_groups(context, job),
        )

    def _graded_groups(self, context: Context, job: Job) -> tuple[GroupResult, ...]:
        scoring = job.problem.scoring
        if not (scoring and scoring.grader) or next(job.plan.wanted(), None):
            return ()
        grader = self.jury_program(context, "grader", scoring.grader, job.fetch)
        with open_grader(context, grader, job.problem.limits) as run_grader:
            return job.plan.group_results(run_grader)

    def _doubt(
        self, context: Context, language: Language, limits: Limits, judged: Judged
    ) -> str | None:
        """Why the results may be the host's doing."""
        if self.toolchains.version(context, language) != judged.toolchain:
            return f"{language.name} was upgraded while the submission was judged"
        # A broken compiler looks like a compile error, and a broken runtime like a crash.
        if not judged.compiled or any(test.verdict is Verdict.RTE for test in judged.tests):
            return self.toolchains.check_within(context, language, limits, judged.compiled)
        return None
