"""Judges what the server sends: all the tests that count, or those of the task's scope."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from judgehost.cache import DamagedBlobError, Download, Fetch, WatchedFetch
from judgehost.client import RefusedError
from judgehost.contract.grading import Plan, grade
from judgehost.contract.languages import all_languages
from judgehost.contract.messages import Failed, Judged, Scope, Screened, Task, TestResult
from judgehost.contract.problem import Blob, Problem, TestCase
from judgehost.contract.runs import NotRunnableError, plan_run
from judgehost.contract.verdicts import Verdict
from judgehost.judge import Job, Judge
from judgehost.porter import write_for_boxes

log = logging.getLogger(__name__)

_MAX_ATTEMPTS = 3


class _Schedule:
    """A plan that counts its results. A screening ends before the first secret test."""

    def __init__(self, plan: Plan, only_samples: bool) -> None:
        self.done: int | None = None  # None until the tests begin
        self.is_wanted = plan.is_wanted
        self._plan = plan
        self._only_samples = only_samples

    def wanted(self) -> Iterator[TestCase]:
        self.done = self.done or 0
        wanted = self._plan.wanted()
        return takewhile(lambda test: test.is_sample, wanted) if self._only_samples else wanted

    def record(self, result: TestResult) -> None:
        self._plan.record(result)
        self.done = (self.done or 0) + 1


class Tasks:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._running: dict[str, _Schedule] = {}

    def tests_done(self) -> dict[str, int]:
        """By lease."""
        running = self._running.copy().items()
        return {lease: it.done for lease, it in running if it.done is not None}

    def work_on(
        self, task: Task, download: Download, cancelled: threading.Event
    ) -> Judged | Screened | Failed:
        """Raises CancelledError soon after `cancelled` is set."""
        try:
            for _ in range(_MAX_ATTEMPTS):
                fetch = WatchedFetch(self._judge.blobs, download)
                problem = msgspec.json.decode(fetch(task.problem).read_bytes(), type=Problem)
                with self._with_own_input(task, fetch) as with_input:
                    report = self._attempt(task, problem, with_input, cancelled)
                suspects = _suspects(problem, report)
                if suspects is None or fetch.were_sound(suspects):
                    break
                log.warning("%s: judging again, since a cached file was damaged", task.title)
            else:
                raise DamagedBlobError("its cached files keep being damaged")
        except NotRunnableError as error:
            report = Failed(str(error))
        except (RefusedError, DamagedBlobError, OSError, msgspec.DecodeError) as error:
            report = Failed(f"cannot load the problem: {error}")
            with suppress(KeyError):
                self._judge.recheck(all_languages()[task.solution.language], cancelled)
        if isinstance(report, Failed):
            log.warning("%s: %s", task.title, report.reason, extra={"task": task.title})
        return report

    def _attempt(
        self, task: Task, problem: Problem, fetch: Fetch, cancelled: threading.Event
    ) -> Judged | Screened | Failed:
        test_run, started = None, time.monotonic()
        if task.scope is Scope.TEST_RUN:
            test_run = plan_run(problem, task.solution.language, task.own_input)
            problem = test_run.problem
        plan = Plan(problem, lazy=task.scope is not Scope.ALL)
        schedule = self._running[task.lease] = _Schedule(plan, task.scope is Scope.SCREENING)
        try:
            job = Job(problem, task.solution, fetch, plan, schedule, test_run=test_run)
            report = self._judge.attempt(job, cancelled)
        finally:
            del self._running[task.lease]
        if isinstance(report, Failed):
            return report
        if report.compiled and next(plan.wanted(), None):
            log.info("%s: its samples decide nothing", task.title)
            return Screened()
        verdict = "done" if test_run else grade(problem, report).verdict
        facts = {"task": task.title, "problem": problem.name, "language": task.solution.language}
        seconds = round(time.monotonic() - started, 3)
        log.info(
            "%s: %s", task.title, verdict, extra=facts | {"verdict": verdict, "seconds": seconds}
        )
        if len(report.tests) == len(problem.tests) and not test_run:
            self._judge.blobs.note_problem(task.problem)
        return report

    @contextmanager
    def _with_own_input(self, task: Task, fetch: Fetch) -> Iterator[Fetch]:
        """A team's input is of no use to anyone else, so it stays out of the cache."""
        if task.own_input is None:
            yield fetch
            return
        own = Blob.of_bytes(task.own_input)
        with TemporaryDirectory(dir=self._judge.work) as folder:
            path = write_for_boxes(Path(folder, "input"), task.own_input)
            yield lambda blob: path if blob == own else fetch(blob)


def _suspects(problem: Problem, report: Judged | Screened | Failed) -> set[Blob] | None:
    """The files of the first test that failed. None if nothing failed."""
    if not isinstance(report, Judged):
        return None if isinstance(report, Screened) else set()
    failed = next((it.name for it in report.tests if it.verdict is not Verdict.AC), None)
    if report.compiled and not failed:
        return None
    return {blob for it in problem.tests if it.name == failed for blob in (it.input, it.answer)}
