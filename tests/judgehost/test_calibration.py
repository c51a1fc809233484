import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import msgspec
import pytest

from judgehost.client import Client
from judgehost.contract.messages import Calibration
from judgehost.folders import open_folders
from judgehost.host import calibration
from judgehost.host.calibration import SAMPLES, Samples, keep_calibrating
from judgehost.judge import Judge
from judgehost.sandbox.capture import CancelledError
from judgehost.slots import Slots
from tests.judgehost.problems import SUM_C, judged, solution
from tests.judgehost.test_daemon import running, server  # noqa: F401
from tests.system.processes import wait_for


def after(*times, samples=None, program="p"):
    samples = samples or Samples()
    for cpu_s in times:
        samples.add(program, cpu_s)
    return samples


def test_two_disturbed_samples_move_nothing_and_a_lasting_change_shows():
    assert after(1, 1, 1, 1).calibration is None
    samples = after(9, 1, 1, 1, 1, 3, 3)
    assert samples.calibration == Calibration(program="p", first_s=1, recent_s=1)
    assert after(2, samples=samples).calibration == Calibration(program="p", first_s=1, recent_s=2)


def test_another_compiler_starts_a_new_baseline():
    samples = after(2, samples=after(*[1] * SAMPLES), program="q")
    assert samples.calibration is None
    assert after(2, 2, 2, 2, samples=samples, program="q").calibration.first_s == 2


@pytest.fixture
def one_slot(judge, tmp_path, monkeypatch):
    monkeypatch.setattr(calibration, "FIRST_PAUSE_S", 0.01)
    with open_folders(tmp_path) as folders:
        made = Judge(judge.sandbox, folders, Slots(judge.slots.cores[:1]))
        assert judged(made, solution("c", {"a.c": SUM_C}))[0] == "AC"
        yield made


@contextmanager
def calibrating(judge):
    samples, stop = Samples(), threading.Event()
    with ThreadPoolExecutor() as pool:
        loop = pool.submit(keep_calibrating, judge, samples, stop)
        try:
            yield samples
        finally:
            stop.set()
    loop.result()


def test_an_idle_host_calibrates_and_a_busy_one_does_not(one_slot, monkeypatch):
    loans, borrow = [], one_slot.slots.borrow
    monkeypatch.setattr(
        one_slot.slots, "borrow", lambda *it, **how: loans.append(borrow(*it, **how)) or loans[-1]
    )
    with ExitStack() as busy:
        busy.enter_context(one_slot.slots.own(threading.Event()))
        with calibrating(one_slot) as samples:
            wait_for(lambda: len(loans) > SAMPLES)
            assert not any(loans)
            busy.close()
            found = wait_for(lambda: samples.calibration)
    assert msgspec.json.decode(msgspec.json.encode(found), type=Calibration) == found
    assert one_slot.toolchains.offered()["c"] in found.program


def test_a_submission_ends_a_sample_before_it_gets_the_core(one_slot, monkeypatch):
    monkeypatch.setattr("judgehost.slots._RECALL_S", 60)
    loan = one_slot.slots.borrow(0, awaited=True)

    def finds_the_loan_ended():
        with one_slot.slots.own(threading.Event()):
            return loan.ended.is_set()

    with ThreadPoolExecutor() as pool:
        with pytest.raises(CancelledError), one_slot.on_loan(loan) as context:
            submission = pool.submit(finds_the_loan_ended)
            assert loan.recalled.wait(60)
            calibration.time_program(one_slot, context)
        assert submission.result()


def test_the_heartbeat_carries_it(server, one_slot, monkeypatch):  # noqa: F811
    beats, send = [], Client.heartbeat
    monkeypatch.setattr(Client, "heartbeat", lambda *call: beats.append(call[1]) or send(*call))
    with running(server, one_slot):
        found = wait_for(lambda: beats and beats[-1].calibration)
    assert found.first_s == found.recent_s > 0
