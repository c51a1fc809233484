"""Claims work, judges it and reports: a thread for each slot, and one for the heartbeat."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from judgehost.client import Client, DismissedError, RefusedError, persist
from judgehost.contract.languages import Language
from judgehost.contract.messages import (
    HEARTBEAT_S,
    LONG_POLL_S,
    Claim,
    Failed,
    Judged,
    Released,
    Report,
    Task,
    Verified,
    VerifyTask,
    Work,
)
from judgehost.host.calibration import Samples, keep_calibrating
from judgehost.judge import Judge
from judgehost.offers import RECHECK_S, Offers
from judgehost.preloading import keep_preloading
from judgehost.reporting import Reporter
from judgehost.sandbox.capture import CancelledError
from judgehost.sandbox.interface import SandboxError
from judgehost.tasks import Tasks
from judgehost.verify.tasks import VerifyTasks

log = logging.getLogger(__name__)

WARM_UP_AFTER_S = 9.0  # of idleness
_HAND_BACK_S = 4.0
# A server with work answers a claim at once. One that has been silent this long has none.
_CLAIM_ANSWER_S = 0.5
# A claim names its languages for as long as it waits, so it waits briefly while more may come.
_SHORT_POLL_S = 1.0
_TICK_S = 0.05


class Daemon:
    def __init__(
        self, client: Client, judge: Judge, languages: Iterable[Language], stop: threading.Event
    ) -> None:
        self._client = client
        self._judge = judge
        self._tasks = Tasks(judge)
        self._verifications = VerifyTasks(judge)
        self._slots = len(judge.slots.cores)
        self._stop = stop
        self._stopped = threading.Event()  # the time for handing work back is over
        self._leases: dict[str, threading.Event] = {}  # each with what cancels its work
        self._claiming_since: dict[threading.Thread, float] = {}
        self._offers = Offers(judge, languages, stop)
        self._samples = Samples()
        self._reporter = Reporter(client, judge, self._offers, self._samples)
        self._failure: Exception | None = None

    def run(self) -> None:
        """Returns once `stop` is set. Raises RefusedError if the server turns the host away."""
        log.info("Judging in %s, with %d slot(s)", self._judge.sandbox.name, self._slots)
        self._spawn(self._keep_beating)
        self._spawn(self._keep_preloading)
        workers = [self._spawn(self._keep_checking_languages)]
        workers += [self._spawn(partial(keep_calibrating, self._judge, self._samples, self._stop))]
        workers += [self._spawn(self._keep_judging) for _ in range(self._slots)]
        self._stop.wait()
        deadline = time.monotonic() + _HAND_BACK_S
        while any(map(self._is_busy, workers)) and time.monotonic() < deadline:
            for cancelled in self._leases.copy().values():
                cancelled.set()
            self._judge.slots.recall_loans()
            time.sleep(_TICK_S)
        self._stopped.set()
        if self._failure:
            raise self._failure

    def _is_busy(self, worker: threading.Thread) -> bool:
        now = time.monotonic()
        return worker.is_alive() and now - self._claiming_since.get(worker, now) < _CLAIM_ANSWER_S

    def _spawn(self, loop: Callable[[], None]) -> threading.Thread:
        def guarded() -> None:
            try:
                loop()
            except CancelledError:
                return
            except Exception as error:
                self._failure = self._failure or error
                self._stop.set()

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def _keep_beating(self) -> None:
        """Twice as often while there is progress to tell."""
        told, is_due = None, True
        while not self._stopped.is_set():
            tests_done = self._tasks.tests_done()
            if is_due or tests_done != told:
                for lease in self._reporter.beat(self._leases.copy(), tests_done):
                    if cancelled := self._leases.get(lease):
                        cancelled.set()
                told, is_due = tests_done, False
            else:
                is_due = True
            self._stopped.wait(HEARTBEAT_S / 2)

    def _keep_preloading(self) -> None:
        keep_preloading(self._client, self._judge.blobs, lambda: not self._leases, self._stop)

    def _keep_checking_languages(self) -> None:
        while not self._stop.is_set():
            with suppress(OSError):  # the languages' tests will tell of it
                self._judge.blobs.make_room()
            self._offers.refresh()
            with suppress(CancelledError, SandboxError, OSError):  # it is tried again
                self._judge.warm_up(WARM_UP_AFTER_S)
            self._stop.wait(RECHECK_S)

    def _keep_judging(self) -> None:
        while not self._offers.core_is_checked.wait(_TICK_S) and not self._stop.is_set():
            pass
        while not self._stop.is_set():
            if claimed := persist(self._claim, self._stop):
                task, languages = claimed
                cancelled = self._leases[task.lease] = threading.Event()
                try:
                    if isinstance(task, VerifyTask):
                        report = self._verify(task, cancelled)
                    else:
                        toolchain = languages.get(task.solution.language)
                        report = self._work_on(task, toolchain, cancelled)
                    self._deliver(task, report)
                finally:
                    del self._leases[task.lease]

    def _claim(self) -> tuple[Work, dict[str, str]] | None:
        """A task, and the versions of the languages that the server was promised."""
        wait_s = LONG_POLL_S if self._offers.all_are_checked.is_set() else _SHORT_POLL_S
        languages = self._offers.versions()
        if not languages:
            self._stop.wait(_TICK_S)
            return None
        self._claiming_since[threading.current_thread()] = time.monotonic()
        try:
            claim = Claim(
                languages=languages,
                counts_instructions=self._judge.counts_instructions,
                libraries=self._offers.libraries(),
                wait_s=wait_s,
                cached=self._judge.blobs.problems(),
                process=self._client.process,
            )
            task = self._client.claim(claim)
            return (task, languages) if task else None
        finally:
            del self._claiming_since[threading.current_thread()]

    def _work_on(self, task: Task, toolchain: str | None, cancelled: threading.Event) -> Report:
        download = partial(self._client.download, cancelled=cancelled)
        try:
            report = self._tasks.work_on(task, download, cancelled)
        except CancelledError:
            return Released()
        # Whatever stops this process may have signalled the program too.
        if self._stop.is_set():
            return Released()
        if isinstance(report, Judged) and report.toolchain != toolchain:
            log.warning("%s: handed back, as the toolchain changed after the claim", task.title)
            return Released()
        return report

    def _verify(self, task: VerifyTask, cancelled: threading.Event) -> Report:
        download = partial(self._client.download, cancelled=cancelled)
        try:
            report = self._verifications.work_on(task, download, cancelled)
        except CancelledError:
            return Released()
        if self._stop.is_set():
            return Released()
        if isinstance(report, Verified):
            log.info("%s: %s", task.title, "sound" if report.verification.is_sound else "not sound")
        else:
            log.warning("%s: %s", task.title, report.reason)
        return report

    def _deliver(self, task: Work, report: Report) -> None:
        try:
            if not persist(partial(self._client.report, task.lease, report), self._stopped):
                log.info("%s: no longer this host's", task.title)
        except DismissedError:
            raise
        except RefusedError as error:
            log.warning("%s: the server refused the report: %s", task.title, error)
            if not isinstance(report, Failed | Released):
                self._deliver(task, Failed(f"the server refused the report: {error}"))
