"""A jury's output validators: built once for each host, and run in boxes of their own."""

import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from judgehost.context import Context
from judgehost.contract.languages import all_languages
from judgehost.contract.messages import MAX_EXCERPT_BYTES
from judgehost.contract.problem import Blob, Limits, Program
from judgehost.contract.text import printable
from judgehost.programs import shelf
from judgehost.programs.building import Build, CompileError, Executable
from judgehost.sandbox.capture import Sink, capture, describe_status
from judgehost.sandbox.interface import Box, View

_ACCEPTED, _REJECTED = 42, 43
# Standard output is kept for the feedback, which would otherwise end with the box.
_RUN = f"""
"$@" >&2
status=$?
if [ $status != {_ACCEPTED} ]; then cat /feedback/judgemessage.txt /feedback/judgeerror.txt 2>&-; fi
exit $status
"""


class ValidatorError(Exception):
    """The validator gave no verdict."""


class ValidatorCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._locks: dict[Path, threading.Lock] = {}

    def executable(
        self, context: Context, program: Program, toolchain: str, fetch: Callable[[Blob], Path]
    ) -> Executable:
        language = all_languages()[program.language] if program.language else None
        entry = self._folder / shelf.key_of(program, language, toolchain)
        with self._locks.setdefault(entry, threading.Lock()):
            if not shelf.is_intact(entry):
                shutil.rmtree(entry, ignore_errors=True)
                files = {file.name: fetch(file.blob).read_bytes() for file in program.files}
                # The problem's compilation limits are meant for the teams.
                limits = Limits(time_s=1, compilation_time_s=300)
                try:
                    if language:
                        build = Build.of_sources(context, language, files, None, limits)
                    else:
                        build = Build.of_scripts(context, files, limits)
                except CompileError as error:
                    message = f"the validator {program.name} does not build:\n{error}"
                    raise ValidatorError(message) from None
                staging = context.new_folder()
                build.executable.folder.rename(staging / "program")
                (staging / "entry_point").write_text(build.executable.entry_point)
                shelf.publish(staging, entry)
        return Executable(entry / "program", language, (entry / "entry_point").read_text())


class Validator:
    def __init__(
        self, context: Context, box: Box, data: Path, name: str, command: list[str], limits: Limits
    ) -> None:
        self._context = context
        self._box = box
        self._data = data
        self._name = name
        self._command = command
        self._limits = limits

    def find_fault(
        self, test_input: Path, answer: Path, output: Path, args: Sequence[str]
    ) -> str | None:
        """The validator's message if it rejects the output, or None if it accepts."""
        for name, path in (("input", test_input), ("answer", answer)):
            (self._data / name).unlink(missing_ok=True)
            (self._data / name).hardlink_to(path)
        limits, time_s = self._limits, self._limits.validation_time_s
        feedback, printed = Sink(MAX_EXCERPT_BYTES), Sink(MAX_EXCERPT_BYTES)
        arguments = ["/data/input", "/data/answer", "/feedback/", *args]
        outcome, too_much_output = capture(
            self._box,
            ["/bin/sh", "-c", _RUN, "validator", *self._command, *arguments],
            self._context.untimed_limits(
                time_s, limits.validation_memory_mib, limits.validation_output_mib
            ),
            stdin=output,
            stdout=feedback,
            stderr=printed,
            output_bytes=limits.validation_output_mib << 20,
            cancelled=self._context.cancelled,
        )
        message = printable(feedback.head or printed.head, MAX_EXCERPT_BYTES)
        if outcome.cpu_s > time_s or outcome.out_of_wall_time:
            failure = "exceeded its time limit"
        elif outcome.out_of_memory:
            failure = "exceeded its memory limit"
        elif too_much_output:
            failure = "exceeded its output limit"
        elif outcome.status not in (_ACCEPTED, _REJECTED):
            failure = f"{describe_status(outcome.status)}, not {_ACCEPTED} or {_REJECTED}"
        else:
            return None if outcome.status == _ACCEPTED else message
        raise ValidatorError(f"the validator {self._name} {failure}\n{message}".strip())


@contextmanager
def open_validator(
    context: Context, name: str, executable: Executable, limits: Limits
) -> Iterator[Validator]:
    data = context.new_folder()
    command = executable.command(limits.validation_memory_mib)
    with context.sandbox.box(View(executable.folders() | {"/data": data}, ("/feedback",))) as box:
        yield Validator(context, box, data, name, command, limits)
