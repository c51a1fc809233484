"""Tests spread over idle slots, with scripted runs in place of programs."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judgehost.contract import messages
from judgehost.contract.grading import Plan
from judgehost.contract.verdicts import Verdict
from judgehost.sandbox.capture import CancelledError
from judgehost.sandbox.interface import SandboxError
from judgehost.slots import Slots
from judgehost.spreading import Spread
from judgehost.timing import Attempt
from tests.judgehost.problems import problem

PATIENCE_S = 60


class EagerSlots(Slots):
    def borrow(self, idle_s=0):
        return super().borrow(idle_s)


def verdicts(slots, count, script, cancelled=None):
    """`script` gets a test's index and the event that stops its run, and gives its verdict."""
    against = problem([(b"%d" % index, b"") for index in range(count)])
    cancelled = cancelled or threading.Event()

    @contextmanager
    def open_task_type(core, stop):
        def run(test):
            verdict = Verdict(script(against.tests.index(test), stop))
            usage = {"cpu_s": 0, "wall_s": 0, "memory_kib": 0}
            return Attempt(messages.TestResult(name=test.name, verdict=verdict, **usage))

        yield SimpleNamespace(run=run)

    plan = Plan(against)
    with slots.own(cancelled) as core:
        Spread(plan, slots, open_task_type).run(core, cancelled)
    return [result.verdict for result in plan.results()]


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.sampled_from(["AC"] * 4 + ["WA", "RTE", "fault"]), st.integers(0, 3)),
        min_size=1,
        max_size=8,
    ),
    st.integers(1, 4),
)
def test_any_number_of_slots_gives_the_results_of_a_sequence(tests, slots):
    def script(index, stop):
        outcome, delay_ms = tests[index]
        stop.wait(delay_ms / 1000)
        if outcome == "fault":
            raise SandboxError(index)
        return outcome

    outcomes = [outcome for outcome, _ in tests]
    end = next((index for index, it in enumerate(outcomes) if it != "AC"), len(tests) - 1)
    if outcomes[end] == "fault":
        with pytest.raises(SandboxError, match=str(end)):
            verdicts(EagerSlots(range(slots)), len(tests), script)
    else:
        assert verdicts(EagerSlots(range(slots)), len(tests), script) == outcomes[: end + 1]


def test_a_failure_stops_the_later_tests_that_are_running():
    all_running, stopped = threading.Barrier(3, timeout=PATIENCE_S), []

    def script(index, stop):
        all_running.wait()
        if index > 0:
            stopped.append(stop.wait(PATIENCE_S))
        return "TLE" if index else "WA"

    assert verdicts(EagerSlots(range(3)), 3, script) == ["WA"]
    assert stopped == [True, True]


def test_a_new_submission_takes_a_lent_core_at_once_and_its_test_runs_again():
    slots, lent, taken = EagerSlots(range(2)), threading.Event(), threading.Event()

    def script(index, stop):
        if index == 1 and not lent.is_set():
            lent.set()
            assert stop.wait(PATIENCE_S)
            return "TLE"  # as a run might that shared its core
        assert taken.wait(PATIENCE_S)
        return "AC"

    with ThreadPoolExecutor() as pool:
        first = pool.submit(verdicts, slots, 2, script)
        assert lent.wait(PATIENCE_S)
        with slots.own(threading.Event()):
            taken.set()
            assert first.result(PATIENCE_S) == ["AC", "AC"]


def test_cancelling_ends_every_run_and_frees_every_core():
    slots, cancelled = EagerSlots(range(2)), threading.Event()

    def script(index, stop):
        cancelled.set()
        assert stop.wait(PATIENCE_S)
        raise CancelledError

    with pytest.raises(CancelledError):
        verdicts(slots, 5, script, cancelled)
    assert slots.borrow() and slots.borrow()
