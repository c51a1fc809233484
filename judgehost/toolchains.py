"""The languages that this host can judge now: those whose known-good program passes."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from judgehost.context import Context
from judgehost.contract.languages import Language, all_languages
from judgehost.contract.problem import Limits
from judgehost.programs.building import Build, CompileError, Executable
from judgehost.programs.commands import NotInstalledError, fingerprint, is_installed
from judgehost.programs.compiler import Compiler
from judgehost.programs.conventions import Sources
from judgehost.programs.libraries import Libraries
from judgehost.programs.shelf import key_of
from judgehost.programs.trials import AMPLE, SHOWN_BYTES, run_trial
from judgehost.programs.versions import read_version
from judgehost.sandbox.counters import Event
from judgehost.sandbox.interface import Outcome, SandboxError
from judgehost.timing import NO_STARTUP, Startup

log = logging.getLogger(__name__)

STARTUP_RUNS = 4


class _Offer(NamedTuple):
    version: str
    startup: Startup
    fingerprint: object  # as it was when the version was read


class Toolchains:
    def __init__(self, compiler: Compiler, work: Path, counter: Event | None = None) -> None:
        self.libraries = Libraries(work)
        self._compiler = compiler
        self._counter = counter
        self._lock = threading.Lock()
        self._offers: dict[str, _Offer] = {}
        self._latest: dict[str, _Offer] = {}  # also of those withdrawn since
        self._withdrawn: dict[str, str] = {}

    def offered(self) -> dict[str, str]:
        """Versions, by language."""
        with self._lock:
            return {name: offer.version for name, offer in self._offers.items()}

    def withdrawn(self) -> dict[str, str]:
        """Reasons, by language."""
        with self._lock:
            return dict(self._withdrawn)

    def startup(self, language_id: str) -> Startup:
        latest = self._latest.get(language_id)
        return latest.startup if latest else NO_STARTUP

    def version(self, context: Context, language: Language) -> str:
        """That of the toolchain as it is now. Raises NotInstalledError if it does not work."""
        reason = None if self._is_current(language) else self.check(context, language)
        if reason or (version := self.offered().get(language.id)) is None:
            raise NotInstalledError(reason or f"{language.name} has just been withdrawn")
        return version

    def version_for_jury(self, context: Context, language_id: str | None) -> str:
        """Changes with what a jury's program is built with. A script may use any toolchain."""
        if language_id:
            return self.version(context, all_languages()[language_id])
        return key_of(*map(fingerprint, all_languages().values()))

    def needs_check(self, language: Language) -> bool:
        """It is installed but not offered, or it has changed."""
        expected = language.id in self.offered() or is_installed(language)
        return expected and not self._is_current(language)

    def check(self, context: Context, language: Language) -> str | None:
        """Offers or withdraws the language. Returns the reason if it does not work."""
        try:
            with _as_one_error():
                offer = self._test(context, language)
        except SandboxError as error:
            return self.withdraw(language, error)
        with self._lock:
            before = self._offers.get(language.id)
            if not before or before.version != offer.version:
                log.info("Offering %s: %s", language.id, offer.version)
            self._withdrawn.pop(language.id, None)
            self._offers[language.id] = self._latest[language.id] = offer
        return None

    def withdraw(self, language: Language, error: Exception) -> str:
        reason = f"{language.name} fails its known-good program: {error}"
        with self._lock:
            if language.id not in self._withdrawn:
                log.warning("%s", reason)
            self._offers.pop(language.id, None)
            self._withdrawn[language.id] = reason
        return reason

    def check_within(
        self, context: Context, language: Language, limits: Limits, compiled: bool
    ) -> str | None:
        """Returns the reason if the known-good program fails at the step where a submission did."""
        files = _known_good(language)
        try:
            with _as_one_error():
                if compiled:
                    build = self._compiler.build(context, language, files, None, limits)
                    self._run_known_good(context, language, build.executable, limits.memory_mib)
                else:
                    self._compiler.build_anew(context, language, files, None, limits)
        except SandboxError as error:
            return self.check(context, language) or (
                f"{language.name} fails its known-good program under this problem's limits: {error}"
            )
        return None

    def _test(self, context: Context, language: Language) -> _Offer:
        installed = fingerprint(language)
        version = read_version(context, language)
        build = Build.of_sources(context, language, _known_good(language), None, AMPLE)
        outcomes = [
            self._run_known_good(context, language, build.executable, AMPLE.memory_mib)
            for _ in range(STARTUP_RUNS if language.has_runtime else 1)
        ]
        startup = Startup.least_of(outcomes) if language.has_runtime else NO_STARTUP
        before = self._latest.get(language.id)
        if before and before.version == version:
            startup = min(startup, before.startup)
        return _Offer(version, startup, installed)

    def _run_known_good(
        self, context: Context, language: Language, executable: Executable, memory_mib: int
    ) -> Outcome:
        """The run also brings the toolchain into memory, at no team's cost."""
        numbers = context.new_folder() / "input"
        numbers.write_text("19 23\n")
        folders = executable.folders() | self.libraries.view(context, language, ())
        command = executable.command(memory_mib)
        total, outcome = run_trial(context, folders, command, memory_mib, numbers, self._counter)
        if total != "42":
            raise SandboxError(f"it printed {total!r} instead of 42")
        return outcome

    def _is_current(self, language: Language) -> bool:
        offer = self._offers.get(language.id)
        return offer is not None and offer.fingerprint == fingerprint(language)


@contextmanager
def _as_one_error() -> Iterator[None]:
    try:
        yield
    except (CompileError, SandboxError, OSError) as error:
        raise SandboxError(str(error)[:SHOWN_BYTES]) from None


def _known_good(language: Language) -> Sources:
    return {language.known_good.name: language.known_good.source.encode()}
