"""Which cores a judgehost takes, and who may use one."""

import os
import threading
from functools import partial
from types import SimpleNamespace

import pytest

from judgehost.contract.settings import SettingsError
from judgehost.host.topology import physical_cores
from judgehost.sandbox.capture import CancelledError
from judgehost.sandbox.reservations import reserve_each
from judgehost.slots import Slots, open_slots, reserve_cores
from tests.packages import write_files

EVERY_CPU = set(range(8))


@pytest.fixture(autouse=True)
def own_reservations(monkeypatch, tmp_path):
    """Real judgehosts on this machine hold the real cores' names."""
    kind = f"test-{os.getpid()}"
    monkeypatch.setattr("judgehost.slots.reserve_each", lambda _, ids: reserve_each(kind, ids))


@pytest.fixture
def machine(tmp_path):
    """Four cores of two threads each: 0 with 4, 1 with 5, and so on."""

    def cores(affinity=EVERY_CPU, cpuset=EVERY_CPU, isolated="\n"):
        files = {
            f"cpu{n}/topology/thread_siblings_list": f"{n % 4},{n % 4 + 4}\n" for n in range(8)
        }
        write_files(tmp_path / "devices/system/cpu", files | {"isolated": isolated})
        return physical_cores(tmp_path, affinity, cpuset)

    return cores


@pytest.mark.parametrize(
    ("host", "count", "slots", "housekeeping"),
    [
        ({}, None, [3, 2, 1], {0, 4}),
        ({}, 1, [3], {0, 1, 2, 4, 5, 6}),
        ({}, 4, [3, 2, 1, 0], set()),
        ({"affinity": {1, 5}}, None, [1], set()),
        ({"affinity": {0, 6}}, None, [6], {0}),
        ({"affinity": {0, 3, 4, 7}, "isolated": "1-2,5-6"}, None, [2, 1], {0, 3, 4, 7}),
        ({"affinity": {0, 3}, "isolated": "1-2,5-6"}, None, [3], {0}),
        ({"affinity": {0, 3}, "cpuset": {0, 1, 3}, "isolated": "1-2,5-6"}, None, [1], {0, 3}),
    ],
)
def test_layout(machine, host, count, slots, housekeeping):
    with reserve_cores(machine(**host), count) as layout:
        assert layout == (slots, housekeeping)


def test_smt_siblings_make_no_more_slots(machine):
    with pytest.raises(SettingsError, match=r"5 slots .* may use 4"), reserve_cores(machine(), 5):
        pass


def test_judgehosts_share_a_core_only_when_all_are_taken(machine):
    reserve = partial(reserve_cores, machine())
    with reserve(2) as first, reserve(1) as second, reserve(2) as third:
        assert (first.slots, second, third) == ([3, 2], ([1], {0, 4}), ([0, 3], set()))
    with reserve(1) as later:
        assert later.slots == [3]


def test_the_judgehost_keeps_off_its_slots_core():
    if len(physical_cores()) < 2:
        pytest.skip("it takes two cores")
    before = os.sched_getaffinity(0)
    with open_slots(1) as slots:
        assert slots.cores[0] not in os.sched_getaffinity(0)
    assert os.sched_getaffinity(0) == before


def test_a_submission_takes_a_free_core_first_and_then_recalls_a_loan():
    slots, never = Slots([4, 5]), threading.Event()
    with slots.borrow(0) as loan, slots.own(never) as first:
        assert (first != loan.core, loan.recalled.is_set(), slots.borrow(0)) == (True, False, None)
        with slots.own(never) as second:
            assert (second, loan.recalled.is_set(), slots.borrow(0)) == (loan.core, True, None)
    assert slots.borrow(3600) is None
    assert {slots.borrow(0).core, slots.borrow(0).core} == {4, 5}


def test_waiting_for_a_slot_can_be_cancelled():
    slots, cancelled = Slots([4]), threading.Event()
    cancelled.set()
    with slots.own(cancelled), pytest.raises(CancelledError), slots.own(cancelled):
        pass


def test_a_thread_that_frees_its_slot_lets_a_waiting_one_go_first():
    slots, order, is_waiting = Slots([0]), [], threading.Event()
    never = SimpleNamespace(is_set=is_waiting.set)  # only a thread that waits asks

    def take(name):
        with slots.own(never):
            order.append(name)

    with slots.own(never):
        (other := threading.Thread(target=take, args=["other"])).start()
        is_waiting.wait()
    take("again")
    other.join()
    assert order == ["other", "again"]
