"""The languages that this host can judge now: those whose known-good program passes."""

import logging
import threading
from collections.abc import Iterable
from pathlib import Path

from judgehost.context import Context, new_context
from judgehost.contract.languages import Language, all_languages
from judgehost.contract.problem import Limits
from judgehost.contract.text import printable
from judgehost.programs.building import Build, CompileError
from judgehost.programs.commands import NotInstalledError, expand, locate
from judgehost.sandbox.capture import Sink, capture, describe_status
from judgehost.sandbox.interface import RunLimits, Sandbox, SandboxError, View

log = logging.getLogger(__name__)

_AMPLE = Limits(time_s=30, memory_mib=512)
_SHOWN_BYTES = 1000


class Toolchains:
    def __init__(self, sandbox: Sandbox, work: Path) -> None:
        self._sandbox = sandbox
        self._work = work
        self._lock = threading.Lock()
        self._versions: dict[str, str] = {}
        self._withdrawn: dict[str, str] = {}

    def offered(self) -> dict[str, str]:
        """Versions, by language."""
        with self._lock:
            return dict(self._versions)

    def withdrawn(self) -> dict[str, str]:
        """Reasons, by language."""
        with self._lock:
            return dict(self._withdrawn)

    def check(self, language: Language, cancelled: threading.Event) -> str | None:
        """Offers or withdraws the language. Returns the reason if it does not work."""
        try:
            version = self._prove(language, _AMPLE, cancelled)
        except SandboxError as error:
            reason = f"{language.name} fails its known-good program: {error}"
            with self._lock:
                if language.id not in self._withdrawn:
                    log.warning("%s", reason)
                self._versions.pop(language.id, None)
                self._withdrawn[language.id] = reason
            return reason
        with self._lock:
            if self._versions.get(language.id) != version:
                log.info("Offering %s: %s", language.id, version)
            self._withdrawn.pop(language.id, None)
            self._versions[language.id] = version
        return None

    def check_within(
        self, language: Language, limits: Limits, cancelled: threading.Event
    ) -> str | None:
        """Returns the reason if even the known-good program fails under a problem's limits."""
        try:
            self._prove(language, limits, cancelled)
        except SandboxError as error:
            return self.check(language, cancelled) or (
                f"{language.name} fails its known-good program under this problem's limits: {error}"
            )
        return None

    def check_new(self, languages: Iterable[Language], cancelled: threading.Event) -> None:
        """Tries those that are installed but not offered."""
        for language in languages:
            if language.id not in self.offered() and _is_installed(language):
                self.check(language, cancelled)

    def version_for_jury(self, language_id: str | None, cancelled: threading.Event) -> str:
        """What a jury's program is built with. A build script may use any toolchain."""
        languages = [all_languages()[language_id]] if language_id else all_languages().values()
        self.check_new(languages, cancelled)
        offered = self.offered()
        if language_id and language_id not in offered:
            raise NotInstalledError(f"the validator needs {language_id}, which does not work here")
        return "\n".join(offered.get(language.id, "") for language in languages)

    def _prove(self, language: Language, limits: Limits, cancelled: threading.Event) -> str:
        try:
            with new_context(self._sandbox, self._work, cancelled) as context:
                return _run_known_good(context, language, limits)
        except (CompileError, SandboxError, OSError) as error:
            raise SandboxError(str(error)[:_SHOWN_BYTES]) from None


def _is_installed(language: Language) -> bool:
    try:
        for command in (language.compile, language.run):
            locate(command[0])
    except NotInstalledError:
        return False
    return True


def _run_known_good(context: Context, language: Language, limits: Limits) -> str:
    """Returns the version. The runs also bring the toolchain into memory, at no team's cost."""
    files = {language.known_good.name: language.known_good.source.encode()}
    executable = Build.of_sources(context, language, files, None, limits).executable
    numbers = context.folder / "input"
    numbers.write_text("19 23\n")

    def output_of(command: list[str], memory_mib: int) -> str:
        stdout, stderr = Sink(_SHOWN_BYTES), Sink(_SHOWN_BYTES)
        outcome, _ = capture(
            box,
            command,
            RunLimits(_AMPLE.time_s, 2 * _AMPLE.time_s, memory_mib, _AMPLE.output_mib),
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

    with context.sandbox.box(View(executable.folders())) as box:
        total = output_of(executable.command(limits.memory_mib), limits.memory_mib)
        if total != "42":
            raise SandboxError(f"it printed {total!r} instead of 42")
        version = output_of(expand(language.version, _AMPLE.memory_mib), _AMPLE.memory_mib)
    return version.partition("\n")[0][:200]
