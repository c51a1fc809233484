"""Repeats, cores and counters. Times are scripted wherever a real one would be left to chance."""

import copy
import os
import threading
import time

import pytest

from judgehost.folders import open_folders
from judgehost.judge import Judge
from judgehost.sandbox.capture import Sink, capture
from judgehost.sandbox.counters import TASK_CLOCK
from judgehost.sandbox.interface import RunLimits, View
from judgehost.slots import Slots
from judgehost.tasktypes import batch
from judgehost.timing import busy_s
from tests.judgehost.problems import SUM_C, judged, problem, solution

RIGHT = solution("c", {"a.c": SUM_C})
ONE_TEST = [(b"1 2\n", b"3\n")]
WALL = {"cpu_s": 0.1, "wall_s": 4.0, "out_of_wall_time": True, "status": -9}


@pytest.fixture
def script_runs(monkeypatch):
    """Alters the outcomes of a real program's runs. `others_s` is how long others had the core."""

    def install(runs, others_s=0):
        busy = [0]

        def altered(*arguments, **options):
            captured, changes = capture(*arguments, **options), dict(runs.pop(0))
            if changes.pop("wrong", False):
                options["stdout"].write(b"more")
            busy[0] += changes["cpu_s"] + others_s
            return captured._replace(outcome=captured.outcome._replace(**changes))

        monkeypatch.setattr(batch, "capture", altered)
        monkeypatch.setattr("judgehost.timing.busy_s", lambda core: busy[0])

    return install


def run(cpu_s, **more):
    return {"cpu_s": cpu_s, **more}


@pytest.mark.parametrize(
    ("runs", "others_s", "verdict", "cpu_s", "recorded"),
    [
        ([run(1.0)], 0, "AC", 1.0, ""),
        ([run(1.11)], 0, "TLE", 1.11, ""),
        ([run(1.1), run(0.98)], 0, "AC", 0.98, "TLE AC"),
        ([run(1.05), run(1.3), run(0.99)], 0, "AC", 0.99, "TLE TLE AC"),
        ([run(1.05), run(1.01), run(1.03)], 0, "TLE", 1.01, "TLE TLE TLE"),
        ([run(1.05, wrong=True), run(0.9)], 0, "WA", 0.9, "WA AC"),
        ([run(1.05), run(1.02, status=-11), run(0.9)], 0, "RTE", 0.9, "TLE RTE AC"),
        ([run(1.05), run(0.9, wrong=True)], 0, "WA", 0.9, "TLE WA"),
        ([WALL], 0, "TLE", 0.1, ""),
        ([WALL | run(1.15)], 3, "TLE", 1.15, ""),
        ([WALL, run(0.5)], 3, "AC", 0.5, "TLE AC"),
        ([WALL, run(1.2), WALL], 3, "TLE", 1.2, "TLE TLE TLE"),
    ],
)
def test_repeats(judge, script_runs, runs, others_s, verdict, cpu_s, recorded):
    script_runs(left := list(runs), others_s)
    (test,) = judged(judge, RIGHT, problem(ONE_TEST, time_s=1))[1].tests
    assert (test.verdict, test.cpu_s, left) == (verdict, cpu_s, [])
    assert [it.verdict for it in test.runs] == recorded.split()
    assert [it.cpu_s for it in test.runs] == [it["cpu_s"] for it in runs if recorded]


def test_work_on_a_core_shows_as_busy_time():
    cores = os.sched_getaffinity(0)
    before, until = sum(map(busy_s, cores)), time.thread_time() + 0.2
    while time.thread_time() < until:
        pass
    assert sum(map(busy_s, cores)) - before > 0.1


TRIES_EVERY_CORE = b"""#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <string.h>
int main() {
    cpu_set_t set;
    memset(&set, 255, sizeof set);
    sched_setaffinity(0, sizeof set, &set);
    sched_getaffinity(0, sizeof set, &set);
    printf("%d %d", CPU_COUNT(&set), sched_getcpu());
}"""


def test_a_submission_cannot_leave_its_core(judge, sandbox_name):
    if sandbox_name == "gvisor":
        pytest.skip("a program there sees only gVisor's own processors")
    for core in judge.slots.cores[:2]:
        confined = copy.copy(judge)
        confined.slots = Slots([core])
        # Enough tests for some to be prepared ahead.
        against = problem([(b"%d" % number, b"1 %d" % core) for number in range(5)])
        verdict, report = judged(confined, solution("c", {"a.c": TRIES_EVERY_CORE}), against)
        assert verdict == "AC", report


def test_a_run_prepared_ahead_gives_way_to_another_command(sandbox):
    with sandbox.box(View({})) as box:
        for word in "aaaabbba":
            output = Sink(10)
            outcome, _ = capture(
                box,
                ["/bin/echo", word],
                RunLimits(10, 60, 64, 1),
                stdout=output,
                stderr=output,
                output_bytes=10,
                cancelled=threading.Event(),
            )
            assert (outcome.status, output.head) == (0, f"{word}\n".encode())


# Its child computes for 0.1 s, after it has tried to stop the counter.
HIDES_ITS_WORK = b"""#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
int main() {
    prctl(PR_TASK_PERF_EVENTS_DISABLE);
    if (fork()) return wait(0), puts("3"), 0;
    while (clock() < CLOCKS_PER_SEC / 10) for (volatile int i = 0; i < 100000; i++);
}"""


def test_a_counted_limit_decides_in_place_of_the_cpu_time(sandbox, tmp_path):
    """The software counter of nanoseconds stands in for that of instructions."""
    with open_folders(tmp_path) as folders:
        judge, busy = Judge(sandbox, folders, counter=TASK_CLOCK), {"a.c": HIDES_ITS_WORK}
        if not judge.counts_instructions:
            pytest.skip("this kernel or sandbox offers no perf events")
        verdict, report = judged(judge, solution("c", busy), problem(ONE_TEST, instructions=10**7))
        assert (verdict, "reference speed" in report.tests[0].message) == ("TLE", True)
        assert report.tests[0].instructions > 5 * 10**7
        assert judged(judge, solution("c", busy), problem(ONE_TEST, instructions=10**12))[0] == "AC"


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        (run(2.0, instructions=1000), "AC"),
        (run(0.1, instructions=1001), "TLE"),
        (run(3.5, instructions=1), "TLE"),
        (run(0.1, instructions=None), "JE"),
    ],
)
def test_instruction_limit(judge, script_runs, changes, verdict):
    counting = copy.copy(judge)
    counting.counts_instructions = True
    script_runs([changes])
    assert judged(counting, RIGHT, problem(ONE_TEST, time_s=1, instructions=1000))[0] == verdict


def test_a_host_without_the_counter_gives_no_verdict(sandbox, tmp_path):
    with open_folders(tmp_path) as folders:
        judge = Judge(sandbox, folders, counter=(1, 9999))
        verdict, report = judged(judge, RIGHT, problem(instructions=10**9))
    assert (judge.counts_instructions, verdict) == (False, "JE")
    assert "cannot count" in report.reason
