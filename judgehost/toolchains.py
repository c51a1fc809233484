"""The languages that this host can judge now: those whose known-good program passes."""

import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from judgehost.context import Context, new_context
from judgehost.contract.languages import Language, all_languages
from judgehost.contract.problem import Limits
from judgehost.contract.text import printable
from judgehost.programs.building import Build, CompileError, Executable
from judgehost.programs.commands import NotInstalledError, expand, fingerprint, locate
from judgehost.programs.compiler import Compiler
from judgehost.programs.conventions import Sources
from judgehost.sandbox.capture import Sink, capture, describe_status
from judgehost.sandbox.interface import Sandbox, SandboxError, View

log = logging.getLogger(__name__)

_AMPLE = Limits(time_s=30, memory_mib=512)
_SHOWN_BYTES = 1000


class Toolchains:
    def __init__(self, sandbox: Sandbox, compiler: Compiler, work: Path) -> None:
        self._sandbox = sandbox
        self._compiler = compiler
        self._work = work
        self._lock = threading.Lock()
        self._versions: dict[str, str] = {}
        self._withdrawn: dict[str, str] = {}
        self._fingerprints: dict[str, object] = {}  # as they were when the versions were read

    def offered(self) -> dict[str, str]:
        """Versions, by language."""
        with self._lock:
            return dict(self._versions)

    def withdrawn(self) -> dict[str, str]:
        """Reasons, by language."""
        with self._lock:
            return dict(self._withdrawn)

    def version(self, language: Language, cancelled: threading.Event) -> str:
        """That of the toolchain as it is now. Raises NotInstalledError if it does not work."""
        reason = None if self._is_current(language) else self.check(language, cancelled)
        if reason or (version := self.offered().get(language.id)) is None:
            raise NotInstalledError(reason or f"{language.name} has just been withdrawn")
        return version

    def check(self, language: Language, cancelled: threading.Event) -> str | None:
        """Offers or withdraws the language. Returns the reason if it does not work."""
        installed = fingerprint(language)
        try:
            with new_context(self._sandbox, self._work, cancelled) as context, _as_one_error():
                build = Build.of_sources(context, language, _known_good(language), None, _AMPLE)
                _run_known_good(context, build.executable, _AMPLE.memory_mib)
                command = expand(language.version, _AMPLE.memory_mib)
                printed = _output_of(context, build.executable, command, _AMPLE.memory_mib)
        except (SandboxError, OSError) as error:
            reason = f"{language.name} fails its known-good program: {error}"
            with self._lock:
                if language.id not in self._withdrawn:
                    log.warning("%s", reason)
                self._versions.pop(language.id, None)
                self._withdrawn[language.id] = reason
            return reason
        version = printed.partition("\n")[0][:200]
        with self._lock:
            if self._versions.get(language.id) != version:
                log.info("Offering %s: %s", language.id, version)
            self._withdrawn.pop(language.id, None)
            self._versions[language.id] = version
            self._fingerprints[language.id] = installed
        return None

    def check_within(
        self, context: Context, language: Language, limits: Limits, compiled: bool
    ) -> str | None:
        """Returns the reason if the known-good program fails at the step where a submission did."""
        files = _known_good(language)
        try:
            with _as_one_error():
                if compiled:
                    build = self._compiler.build(context, language, files, None, limits)
                    _run_known_good(context, build.executable, limits.memory_mib)
                else:
                    self._compiler.build_anew(context, language, files, None, limits)
        except SandboxError as error:
            return self.check(language, context.cancelled) or (
                f"{language.name} fails its known-good program under this problem's limits: {error}"
            )
        return None

    def check_new(self, languages: Iterable[Language], cancelled: threading.Event) -> None:
        """Tries those that are installed but not offered, and those that have changed."""
        for language in languages:
            expected = language.id in self.offered() or _is_installed(language)
            if expected and not self._is_current(language):
                self.check(language, cancelled)

    def version_for_jury(self, language_id: str | None, cancelled: threading.Event) -> str:
        """What a jury's program is built with. A build script may use any toolchain."""
        languages = [all_languages()[language_id]] if language_id else all_languages().values()
        self.check_new(languages, cancelled)
        offered = self.offered()
        if language_id and language_id not in offered:
            raise NotInstalledError(f"the validator needs {language_id}, which does not work here")
        return "\n".join(offered.get(language.id, "") for language in languages)

    def _is_current(self, language: Language) -> bool:
        installed = fingerprint(language)
        with self._lock:
            return language.id in self._versions and self._fingerprints[language.id] == installed


def _is_installed(language: Language) -> bool:
    try:
        for command in (language.compile, language.run):
            locate(command[0])
    except NotInstalledError:
        return False
    return True


@contextmanager
def _as_one_error() -> Iterator[None]:
    try:
        yield
    except (CompileError, SandboxError, OSError) as error:
        raise SandboxError(str(error)[:_SHOWN_BYTES]) from None


def _known_good(language: Language) -> Sources:
    return {language.known_good.name: language.known_good.source.encode()}


def _run_known_good(context: Context, executable: Executable, memory_mib: int) -> None:
    """The run also brings the toolchain into memory, at no team's cost."""
    total = _output_of(context, executable, executable.command(memory_mib), memory_mib)
    if total != "42":
        raise SandboxError(f"it printed {total!r} instead of 42")


def _output_of(
    context: Context, executable: Executable, command: list[str], memory_mib: int
) -> str:
    numbers = context.folder / "input"
    numbers.write_text("19 23\n")
    stdout, stderr = Sink(_SHOWN_BYTES), Sink(_SHOWN_BYTES)
    with context.sandbox.box(View(executable.folders())) as box:
        outcome, _ = capture(
            box,
            command,
            context.untimed_limits(_AMPLE.time_s, memory_mib, _AMPLE.output_mib),
            stdin=numbers,
            stdout=stdout,
            stderr=stderr,
            output_bytes=_AMPLE.output_mib << 20,
            cancelled=context.cancelled,
        )
    if outcome.status != 0:
        printed = printable(stderr.head + stdout.head)
        raise SandboxError(f"{command[0]} {describe_status(outcome.status)}: {printed}")
    return printable(stdout.head).strip()
