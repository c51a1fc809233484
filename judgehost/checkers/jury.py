"""A jury's programs: built once for each host, and run in boxes of their own."""

import io
import shutil
import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from judgehost import porter
from judgehost.cache import Fetch
from judgehost.context import Context
from judgehost.contract.languages import all_languages
from judgehost.contract.messages import MAX_EXCERPT_BYTES
from judgehost.contract.problem import Limits, Program
from judgehost.contract.text import printable
from judgehost.porter import Launch, Porter
from judgehost.programs import shelf
from judgehost.programs.building import Build, CompileError, Executable
from judgehost.programs.compiler import Compiler
from judgehost.sandbox.capture import NO_INPUT, Captured, Sink, capture
from judgehost.sandbox.interface import Box, View

_SUBMISSION = "/submission"
# The problem's compilation limits are meant for the teams.
_BUILD_LIMITS = Limits(time_s=1, compilation_time_s=300)


class JuryError(Exception):
    """A jury's program did not build, or gave no usable answer."""


class JuryProgram(NamedTuple):
    title: str  # such as "the validator check.cpp"
    source: Program
    executable: Executable


class JuryBuilds:
    def __init__(self, folder: Path, compiler: Compiler) -> None:
        self._folder = folder
        self._compiler = compiler
        self._locks: dict[Path, threading.Lock] = {}

    def built(
        self, context: Context, role: str, program: Program, toolchain: str, fetch: Fetch
    ) -> JuryProgram:
        title = f"the {role} {program.name}"
        language = all_languages()[program.language] if program.language else None
        entry = self._folder / shelf.key_of(program, language, toolchain)
        with self._locks.setdefault(entry, threading.Lock()):
            if not shelf.is_intact(entry):
                shutil.rmtree(entry, ignore_errors=True)
                files = {file.name: fetch(file.blob).read_bytes() for file in program.files}
                try:
                    build = (
                        self._compiler.build_anew(context, language, files, None, _BUILD_LIMITS)
                        if language
                        else Build.of_scripts(context, files, _BUILD_LIMITS)
                    )
                except CompileError as error:
                    raise JuryError(f"{title} does not build:\n{error}") from None
                staging = context.new_folder()
                build.executable.folder.rename(staging / "program")
                (staging / "entry_point").write_text(build.executable.entry_point)
                shelf.publish(staging, entry)
        entry_point = (entry / "entry_point").read_text()
        return JuryProgram(title, program, Executable(entry / "program", language, entry_point))


@dataclass(frozen=True)
class Reply:
    """What a jury's program left, within its limits."""

    title: str
    status: int
    stdout: bytes
    stderr: bytes
    feedback: Mapping[str, bytes]

    @property
    def printed(self) -> str:
        return excerpt(self.stdout + self.stderr)

    @property
    def written(self) -> str:
        """The messages among its feedback."""
        names = ("judgemessage.txt", "judgeerror.txt", "teammessage.txt")
        return excerpt(b"".join(self.feedback.get(name, b"") for name in names))

    def error(self, failure: str) -> JuryError:
        return JuryError(f"{self.title} {failure}\n{self.written or self.printed}".strip())


def excerpt(text: bytes) -> str:
    return printable(text, MAX_EXCERPT_BYTES)


class JuryBox:
    """Before each run, clear `porter` and let it show the files that the run needs."""

    def __init__(
        self,
        context: Context,
        box: Box,
        files: Porter,
        program: JuryProgram,
        limits: Limits,
        options: Sequence[str],
    ) -> None:
        self.porter = files
        self.program = program
        self._context = context
        self._box = box
        self._limits = limits
        self._options = options
        self._command = program.executable.command(limits.validation_memory_mib)
        self._report = io.BytesIO()

    def run(
        self, arguments: Sequence[str], stdin: Path = NO_INPUT, options: Sequence[str] = ()
    ) -> Reply:
        launch, report = self.launch(arguments, ["keep", "1", *options])
        captured = capture(
            launch.box,
            launch.command,
            launch.limits,
            stdin=stdin,
            stdout=Sink(0),
            stderr=report,
            output_bytes=launch.output_bytes,
            cancelled=self._context.cancelled,
        )
        return self.reply(captured)

    def launch(
        self, arguments: Sequence[str], options: Sequence[str], waiting_s: float = 0
    ) -> tuple[Launch, Sink]:
        """For a run that the caller starts, with the sink for its stderr. `reply` reads that."""
        own, self._report = self._limits, io.BytesIO()
        limits = self._context.untimed_limits(
            own.validation_time_s, own.validation_memory_mib, own.validation_output_mib
        )
        options = ["report", "keep", "2", *self._options, *options]
        command = self.porter.command(options, [*self._command, *arguments])
        limits = limits._replace(wall_s=limits.wall_s + waiting_s)
        launch = Launch(self._box, command, limits, own.validation_output_mib << 20)
        return launch, Sink(0, self._report)

    def reply(self, captured: Captured) -> Reply:
        """Raises JuryError if the run passed a limit."""
        outcome = captured.outcome
        entries = porter.read_report(self._report.getvalue(), outcome)
        streams = entries.pop("stdout", b""), entries.pop("stderr", b"")
        feedback = {name.removeprefix(porter.FEEDBACK): it for name, it in entries.items()}
        reply = Reply(self.program.title, outcome.status, *streams, feedback)
        if outcome.cpu_s > self._limits.validation_time_s or outcome.out_of_wall_time:
            raise reply.error("exceeded its time limit")
        if outcome.out_of_memory:
            raise reply.error("exceeded its memory limit")
        if captured.too_much_output or outcome.status == -signal.SIGXFSZ:
            raise reply.error("exceeded its output limit")
        return reply


@contextmanager
def open_jury_box(
    context: Context, program: JuryProgram, limits: Limits, submission: Path | None = None
) -> Iterator[JuryBox]:
    """The files in `submission` appear in the program's working folder."""
    files = Porter(context)
    folders = program.executable.folders() | {porter.FOLDER: files.folder}
    if submission:
        folders[_SUBMISSION] = submission
    options = ["link-all", _SUBMISSION] if submission else []
    with context.sandbox.box(View(folders, (porter.FEEDBACK.rstrip("/"),))) as box:
        yield JuryBox(context, box, files, program, limits, options)
