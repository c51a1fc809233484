"""When a host tests its languages, and what it leaves out of a team's time."""

import threading
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from judgehost.contract.languages import all_languages, choose_languages
from judgehost.contract.problem import Limits
from judgehost.folders import open_folders
from judgehost.judge import Judge
from judgehost.offers import Offers
from judgehost.sandbox.interface import Outcome
from judgehost.slots import Slots
from judgehost.timing import NO_STARTUP, Clock, Startup
from tests.judgehost.problems import SUM_C, SUM_PY, judged, problem, solution

BURN = "import time\nwhile time.process_time() < %g: pass\n"


@pytest.fixture
def one_slot(judge, tmp_path):
    with open_folders(tmp_path) as folders:
        yield Judge(judge.sandbox, folders, Slots(judge.slots.cores[:1]))


def variant(language_id, **changes):
    return msgspec.structs.replace(all_languages()[language_id], **changes)


def offers_of(judge, languages):
    return Offers(judge, languages, threading.Event())


def test_only_chosen_and_installed_languages_are_offered(one_slot):
    judged(one_slot, solution("cpython3", {"a.py": SUM_PY}))
    absent = variant("c", id="absent", version=("/opt/no/such/compiler",))
    offers = offers_of(one_slot, [*choose_languages("c"), absent])
    offers.refresh()
    assert (offers.startup_s(), offers.withdrawn()) == ({"c": 0}, {})
    assert "cpython3" not in offers.versions()


def test_core_languages_are_offered_before_others_are_tried(one_slot, monkeypatch):
    offers = offers_of(one_slot, [variant("c", id="rare"), *choose_languages("c")])
    seen, check = [], one_slot.toolchains.check

    def watched(context, language):
        seen.append((language.id, offers.core_is_checked.is_set(), context.core))
        return check(context, language)

    monkeypatch.setattr(one_slot.toolchains, "check", watched)
    offers.refresh()
    (core,) = one_slot.slots.cores
    assert seen == [("c", False, core), ("rare", True, core)]


def test_a_busy_host_tests_a_language_between_submissions(one_slot, monkeypatch):
    monkeypatch.setattr("judgehost.offers.PATIENCE_S", 0.1)
    offers = offers_of(one_slot, choose_languages("c"))
    with ThreadPoolExecutor() as pool:
        with one_slot.on_slot(threading.Event()):
            refreshed = pool.submit(offers.refresh)
            assert not offers.core_is_checked.wait(0.5)
        refreshed.result()
    assert "c" in offers.versions()


def test_a_broken_toolchain_is_left_alone_for_a_while(one_slot, monkeypatch):
    monkeypatch.setattr("judgehost.offers._REST_FACTOR", 10**6)
    offers = offers_of(one_slot, [variant("c", run=("false",))])
    offers.refresh()
    monkeypatch.delattr(type(one_slot.toolchains), "check")
    offers.refresh()
    assert list(offers.withdrawn()) == ["c"]


def test_start_up_is_not_charged(one_slot, monkeypatch):
    """This runtime takes longer to start than the problem allows."""
    start = BURN % 0.5 + "import sys; exec(open(sys.argv[1]).read())"
    slow = variant("cpython3", run=("python3", "-c", start, "/box/{entry_point}"))
    monkeypatch.setitem(all_languages(), slow.id, slow)
    monkeypatch.setattr("judgehost.toolchains.STARTUP_RUNS", 2)
    against = problem([(b"1 2", b"3")], time_s=0.3)
    verdict, report = judged(one_slot, solution(slow.id, {"a.py": SUM_PY}), against)
    assert verdict == "AC", report
    assert one_slot.toolchains.startup(slow.id).cpu_s > 0.4 > report.tests[0].cpu_s
    too_slow = solution(slow.id, {"a.py": (BURN % 1.5).encode() + SUM_PY})
    assert judged(one_slot, too_slow, against)[0] == "TLE"


def test_a_compiled_language_has_no_start_up(judge):
    judged(judge, solution("c", {"a.c": SUM_C}))
    assert judge.toolchains.startup("c") == NO_STARTUP


def test_the_least_disturbed_start_is_the_allowance():
    def run(cpu_s):
        return Outcome(0, cpu_s, cpu_s, 0, False, False, int(1000 * cpu_s))

    clock = Clock(Limits(time_s=1), startup=Startup.least_of([run(0.9), run(0.25), run(0.3)]))
    assert clock.charged(run(1.25)) == run(1)._replace(wall_s=1.25)
    assert clock.charged(run(0.1)).cpu_s == 0
    assert clock.excess(clock.charged(run(1.26)))
    assert clock.charged(run(clock.kill_limits().cpu_s)).cpu_s == pytest.approx(clock.cpu_kill_s)
