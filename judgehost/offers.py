"""What a daemon offers the server, and when it tests its languages."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from judgehost.context import Context
from judgehost.contract.languages import CORE_LANGUAGES, Language
from judgehost.contract.problem import OUTPUT_LANGUAGE
from judgehost.judge import Judge
from judgehost.sandbox.capture import CancelledError

RECHECK_S = 5.0
# A host that is never idle has to put a test before a submission now and then.
PATIENCE_S = 15.0
_REST_FACTOR = 20  # a broken toolchain gets no more of a core than one part in so many
_TICK_S = 0.05


class Offers:
    def __init__(self, judge: Judge, languages: Iterable[Language], stop: threading.Event) -> None:
        self.core_is_checked = threading.Event()
        self.all_are_checked = threading.Event()
        self._judge = judge
        self._toolchains = judge.toolchains
        self._languages = {language.id: language for language in languages}
        self._stop = stop
        self._retry_at: dict[str, float] = {}
        self._libraries: dict[str, tuple[str, ...]] = {}

    def versions(self) -> dict[str, str]:
        """A validator's language is tested too, but need not be one to offer."""
        wanted = {*self._languages, OUTPUT_LANGUAGE}
        return {it: version for it, version in self._judge.offered().items() if it in wanted}

    def withdrawn(self) -> dict[str, str]:
        return {it: v for it, v in self._toolchains.withdrawn().items() if it in self._languages}

    def libraries(self) -> dict[str, tuple[str, ...]]:
        """As of the last refresh, since every claim asks."""
        return {it: self._libraries[it] for it in self.versions() if it in self._libraries}

    def startup_s(self) -> dict[str, float]:
        return {
            it: self._toolchains.startup(it).cpu_s
            for it in self.versions()
            if it in self._languages
        }

    def refresh(self) -> None:
        """Tests what is new or has changed, the likely first. Raises CancelledError on a stop."""
        core = [it for it in self._languages.values() if it.id in CORE_LANGUAGES]
        for language in core:
            self._check(language)
        self.core_is_checked.set()
        for language in self._languages.values():
            if language not in core:
                self._check(language)
            if language.libraries and language.id in self.versions():
                with suppress(OSError):  # it is tried again
                    self._survey_libraries(language)
        self.all_are_checked.set()

    def _survey_libraries(self, language: Language) -> None:
        libraries = self._toolchains.libraries
        for name in libraries.untried(language):
            self._on_a_slot(partial(libraries.try_out, language=language, name=name))
        self._libraries[language.id] = libraries.available(language)

    def _check(self, language: Language) -> None:
        def check(context: Context) -> None:
            started = time.monotonic()
            if self._toolchains.needs_check(language) and self._toolchains.check(context, language):
                took_s = time.monotonic() - started
                self._retry_at[language.id] = started + _REST_FACTOR * took_s

        is_due = time.monotonic() >= self._retry_at.get(language.id, 0)
        if is_due and self._toolchains.needs_check(language):
            try:
                self._on_a_slot(check)
            except OSError as error:
                self._toolchains.withdraw(language, error)

    def _on_a_slot(self, work: Callable[[Context], object]) -> None:
        """Never beside a judged run. It gives way to submissions, but not for ever."""
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            if self._stop.is_set():
                raise CancelledError
            if loan := self._judge.slots.borrow(0, awaited=True):
                with suppress(CancelledError), self._judge.on_loan(loan) as context:
                    work(context)
                    return
            self._stop.wait(_TICK_S)
        with self._judge.on_slot(self._stop) as context:
            work(context)
