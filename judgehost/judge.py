"""Judges one solution. The daemon and the offline command both come here."""

import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from judgehost.cache import BlobCache, DamagedBlobError, Download
from judgehost.checkers.custom import ValidatorCache, ValidatorError, open_validator
from judgehost.context import Context, new_context
from judgehost.contract.languages import Language, all_languages
from judgehost.contract.messages import Failed, Judged, Solution, TestResult
from judgehost.contract.problem import Blob, Problem
from judgehost.contract.verdicts import Verdict
from judgehost.folders import Folders
from judgehost.programs.building import Build, CompileError, Executable
from judgehost.sandbox.capture import CancelledError
from judgehost.sandbox.interface import Sandbox, SandboxError, View
from judgehost.tasktypes.batch import Batch
from judgehost.toolchains import Toolchains

log = logging.getLogger(__name__)


class Judge:
    """Any number of threads may judge at once."""

    def __init__(self, sandbox: Sandbox, folders: Folders) -> None:
        self.sandbox = sandbox
        self.toolchains = Toolchains(sandbox, folders.work)
        self.blobs = BlobCache(folders.blobs, folders.work)
        self._validators = ValidatorCache(folders.validators)
        self._work = folders.work

    def judge(
        self, problem: Problem, solution: Solution, download: Download, cancelled: threading.Event
    ) -> Judged | Failed:
        """Raises CancelledError soon after `cancelled` is set."""
        language = all_languages().get(solution.language)
        if not language:
            return Failed(f"this host knows no language {solution.language}")
        if not problem.tests:
            return Failed("the problem has no tests")
        if language.id not in self.toolchains.offered() and (
            reason := self.toolchains.check(language, cancelled)
        ):
            return Failed(reason)
        fetch = partial(self.blobs.path, download=download)
        try:
            with new_context(self.sandbox, self._work, cancelled) as context:
                judged = self._build_and_test(context, problem, solution, language, fetch)
        except CancelledError:
            raise
        except ValidatorError as error:
            return Failed(str(error))
        except (SandboxError, DamagedBlobError, OSError) as error:
            return Failed(self.toolchains.check(language, cancelled) or str(error))
        except Exception as error:
            log.exception("Judging failed")
            return Failed(f"the judgehost failed: {error!r}")
        if _may_be_the_hosts_fault(judged) and (
            reason := self.toolchains.check_within(language, problem.limits, cancelled)
        ):
            return Failed(reason)
        return judged

    def _build_and_test(
        self,
        context: Context,
        problem: Problem,
        solution: Solution,
        language: Language,
        fetch: Callable[[Blob], Path],
    ) -> Judged:
        toolchain = self.toolchains.offered().get(language.id)
        if toolchain is None:
            raise SandboxError(f"{language.name} has just been withdrawn")
        files = {file.name: file.content for file in solution.files}
        try:
            build = Build.of_sources(context, language, files, solution.entry_point, problem.limits)
        except CompileError as error:
            return Judged(toolchain=toolchain, compiled=False, compile_output=str(error))
        tests = self._test(context, problem, build.executable, fetch)
        return Judged(toolchain=toolchain, compiled=True, compile_output=build.output, tests=tests)

    def _test(
        self,
        context: Context,
        problem: Problem,
        executable: Executable,
        fetch: Callable[[Blob], Path],
    ) -> tuple[TestResult, ...]:
        limits = problem.limits
        with ExitStack() as boxes:
            validators = []
            for program in problem.validators:
                toolchain = self.toolchains.version_for_jury(program.language, context.cancelled)
                built = self._validators.executable(context, program, toolchain, fetch)
                validator = open_validator(context, program.name, built, limits)
                validators.append(boxes.enter_context(validator))
            box = boxes.enter_context(self.sandbox.box(View(executable.folders())))
            command = executable.command(limits.memory_mib)
            batch = Batch(context, box, command, limits, validators, fetch)
            results = []
            for test in problem.tests:
                results.append(batch.run(test))
                if results[-1].verdict is not Verdict.AC:
                    break
            return tuple(results)


def _may_be_the_hosts_fault(judged: Judged) -> bool:
    """A broken compiler looks like a compile error, and a broken runtime like a crash."""
    return not judged.compiled or judged.tests[-1].verdict is Verdict.RTE
