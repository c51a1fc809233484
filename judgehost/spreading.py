"""Runs a submission's tests on its own core and on idle ones, with the results of a sequence."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from judgehost.contract.messages import TestResult
from judgehost.contract.problem import TestCase
from judgehost.contract.verdicts import Verdict
from judgehost.sandbox.capture import CancelledError
from judgehost.slots import Loan, Slots
from judgehost.tasktypes.interface import TaskType
from judgehost.timing import Repeater

_LOOK_AROUND_S = 0.02

# Takes a core, and the event that ends the work on it.
OpenTaskType = Callable[[int, threading.Event], AbstractContextManager[TaskType]]


class Schedule(Protocol):
    """Which tests to run. `grading.Plan` describes these."""

    def wanted(self) -> Iterator[TestCase]: ...

    def is_wanted(self, test: TestCase) -> bool: ...

    def record(self, result: TestResult) -> None: ...


@dataclass(eq=False)
class _Worker:
    core: int
    loan: Loan | None
    stop: threading.Event
    test: TestCase | None


class Spread:
    def __init__(self, plan: Schedule, slots: Slots, open_task_type: OpenTaskType) -> None:
        self._plan = plan
        self._slots = slots
        self._open_task_type = open_task_type
        self._changed = threading.Condition()
        self._workers: list[_Worker] = []
        # A fault counts only once the sequence reaches its test: an earlier one may fail first.
        self._faults: dict[str, Exception] = {}

    def run(self, own_core: int, cancelled: threading.Event) -> None:
        """Returns when the plan wants no more."""
        with self._changed:
            try:
                while first := next(self._plan.wanted(), None):
                    if cancelled.is_set():
                        raise CancelledError
                    if first.name in self._faults:
                        raise self._faults[first.name]
                    self._stop_needless_work()
                    self._recruit(own_core)
                    self._changed.wait(_LOOK_AROUND_S)
            finally:
                for worker in self._workers:
                    worker.stop.set()
                self._changed.wait_for(lambda: not self._workers)

    def _stop_needless_work(self) -> None:
        for worker in self._workers:
            if worker.test and not self._plan.is_wanted(worker.test):
                worker.stop.set()

    def _recruit(self, own_core: int) -> None:
        while test := self._next_test():
            if all(worker.loan for worker in self._workers):
                worker = _Worker(own_core, None, threading.Event(), test)
            elif loan := self._slots.borrow():
                worker = _Worker(loan.core, loan, loan.recalled, test)
            else:
                return
            threading.Thread(target=self._work, args=[worker], daemon=True).start()
            self._workers.append(worker)

    def _next_test(self) -> TestCase | None:
        taken = {worker.test.name for worker in self._workers if worker.test} | set(self._faults)
        return next((test for test in self._plan.wanted() if test.name not in taken), None)

    def _work(self, worker: _Worker) -> None:
        try:
            with (
                worker.loan or nullcontext(),
                self._open_task_type(worker.core, worker.stop) as task,
            ):
                self._run_tests(worker, task)
        except Exception as error:
            if worker.test and not worker.stop.is_set():
                with self._changed:
                    self._faults[worker.test.name] = error
        finally:
            with self._changed:
                self._workers.remove(worker)
                self._changed.notify()

    def _run_tests(self, worker: _Worker, task: TaskType) -> None:
        repeater = Repeater(worker.core)
        while worker.test:
            result = repeater.settle(partial(task.run, worker.test))
            with self._changed:
                if worker.stop.is_set():  # the run may have shared its core with the new owner
                    return
                self._plan.record(result)
                worker.test = self._next_test()
                if result.verdict is not Verdict.AC:
                    self._changed.notify()
