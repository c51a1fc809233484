"""Judges one solution. The daemon and the offline command both come here."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from judgehost.cache import BlobCache, DamagedBlobError, Download
from judgehost.checkers.custom import ValidatorCache, ValidatorError
from judgehost.context import Context, new_context
from judgehost.contract.grading import Plan
from judgehost.contract.languages import Language, all_languages
from judgehost.contract.messages import Failed, Judged, Solution, TestResult
from judgehost.contract.problem import Blob, Limits, Problem, Program
from judgehost.contract.support import unsupported_by_judge
from judgehost.contract.verdicts import Verdict
from judgehost.folders import Folders
from judgehost.programs.building import CompileError, Executable
from judgehost.programs.compiler import Compiler
from judgehost.sandbox.capture import CancelledError, can_count
from judgehost.sandbox.counters import INSTRUCTIONS, Event
from judgehost.sandbox.interface import Sandbox, SandboxError
from judgehost.slots import Loan, Slots
from judgehost.spreading import Spread
from judgehost.tasktypes.batch import open_batch
from judgehost.tasktypes.interface import Assignment, TaskType
from judgehost.timing import Clock
from judgehost.toolchains import Toolchains

log = logging.getLogger(__name__)

Fetch = Callable[[Blob], Path]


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
        self.toolchains = Toolchains(sandbox, self.compiler, folders.work)
        self.blobs = BlobCache(folders.blobs, folders.work)
        self.counts_instructions = can_count(sandbox, counter)
        self._counter = counter if self.counts_instructions else None
        self._validators = ValidatorCache(folders.validators)
        self._work = folders.work

    def judge(
        self, problem: Problem, solution: Solution, download: Download, cancelled: threading.Event
    ) -> Judged | Failed:
        """Raises CancelledError soon after `cancelled` is set."""
        language = all_languages().get(solution.language)
        if not language:
            return Failed(f"this host knows no language {solution.language}")
        if reason := self._refusal(problem):
            return Failed(reason)
        fetch = partial(self.blobs.path, download=download)
        try:
            with (
                self.slots.own(cancelled) as core,
                new_context(self.sandbox, self._work, cancelled, core) as context,
            ):
                judged = self._build_and_test(context, core, problem, solution, language, fetch)
                doubt = self._doubt(context, language, problem.limits_for(language.id), judged)
                return Failed(doubt) if doubt else judged
        except CancelledError:
            raise
        except ValidatorError as error:
            return Failed(str(error))
        except (SandboxError, DamagedBlobError, OSError) as error:
            return Failed(self.toolchains.check(language, cancelled) or str(error))
        except Exception as error:
            log.exception("Judging failed")
            return Failed(f"the judgehost failed: {error!r}")

    def warm_up(self, idle_s: float) -> None:
        """Prepares the compilers on a slot that has been idle so long, until work wants it."""
        for language in map(all_languages().__getitem__, self.toolchains.offered()):
            if self.compiler.prebuilt.lacks_any(language) and (loan := self.slots.borrow(idle_s)):
                with self.on_loan(loan) as context:
                    self.compiler.prebuilt.build_all(context, language)

    @contextmanager
    def on_loan(self, loan: Loan) -> Iterator[Context]:
        """For work on an idle slot's core. It is cancelled when a submission needs the core."""
        with loan, new_context(self.sandbox, self._work, loan.recalled, loan.core) as context:
            yield context

    def _refusal(self, problem: Problem) -> str | None:
        if not problem.tests:
            return "the problem has no tests"
        if problem.limits.instructions and not self.counts_instructions:
            return "the problem limits instructions, which this host cannot count"
        return unsupported_by_judge(problem)

    def _build_and_test(
        self,
        context: Context,
        core: int,
        problem: Problem,
        solution: Solution,
        language: Language,
        fetch: Fetch,
    ) -> Judged:
        toolchain = self.toolchains.version(language, context.cancelled)
        limits = problem.limits_for(language.id)
        files = {file.name: file.content for file in solution.files}
        try:
            build = self.compiler.build(context, language, files, solution.entry_point, limits)
        except CompileError as error:
            return Judged(toolchain=toolchain, compiled=False, compile_output=str(error))
        validators = [
            (it.name, self._jury_program(context, it, fetch)) for it in problem.validators
        ]
        assignment = Assignment(problem, build.executable, validators, fetch)
        tests = self._test(assignment, limits, core, context.cancelled)
        return Judged(toolchain=toolchain, compiled=True, compile_output=build.output, tests=tests)

    def _jury_program(self, context: Context, program: Program, fetch: Fetch) -> Executable:
        toolchain = self.toolchains.version_for_jury(program.language, context.cancelled)
        return self._validators.executable(context, program, toolchain, fetch)

    def _test(
        self, assignment: Assignment, limits: Limits, own_core: int, cancelled: threading.Event
    ) -> tuple[TestResult, ...]:
        @contextmanager
        def open_task_type(core: int, stop: threading.Event) -> Iterator[TaskType]:
            with (
                new_context(self.sandbox, self._work, stop, core) as context,
                open_batch(context, assignment, Clock(limits, core, self._counter)) as task_type,
            ):
                yield task_type

        plan = Plan(assignment.problem)
        Spread(plan, self.slots, open_task_type).run(own_core, cancelled)
        return plan.results()

    def _doubt(
        self, context: Context, language: Language, limits: Limits, judged: Judged
    ) -> str | None:
        """Why the results may be the host's doing."""
        if self.toolchains.version(language, context.cancelled) != judged.toolchain:
            return f"{language.name} was upgraded while the submission was judged"
        # A broken compiler looks like a compile error, and a broken runtime like a crash.
        if not judged.compiled or any(test.verdict is Verdict.RTE for test in judged.tests):
            return self.toolchains.check_within(context, language, limits, judged.compiled)
        return None
