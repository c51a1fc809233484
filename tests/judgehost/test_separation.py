"""Runs share nothing, whether one follows the other or both run at once."""

import os
import random
from contextlib import ExitStack, contextmanager

import pytest

from judgehost.sandbox.interface import RunLimits, Streams, View
from tests.judgehost.leftovers import boxed_processes
from tests.judgehost.probes import AMPLE, PROBES, built

LIMITS = RunLimits(AMPLE.time_s, 2 * AMPLE.time_s, AMPLE.memory_mib, 1)


def view_of(judge, folder, probe):
    (folder / ".main").write_bytes(built(judge, PROBES / probe))
    (folder / "shared").touch()
    for path in (folder, *folder.iterdir()):
        path.chmod(0o755)
    return View({"/box": folder})


@pytest.fixture(scope="module")
def signals(judge, tmp_path_factory):
    return view_of(judge, tmp_path_factory.mktemp("signals"), "signals.c")


@contextmanager
def running(box, *arguments, core=None):
    """Yields the program's output. Its input ends with the block, and it must say no more."""
    with ExitStack() as held:
        (stdin, to_program), (from_program, stdout) = os.pipe(), os.pipe()
        output = held.enter_context(os.fdopen(from_program))
        streams = Streams(stdin, stdout, stdout)
        run = box.start(["/box/.main", *arguments], LIMITS._replace(core=core), streams)
        os.close(stdin)
        os.close(stdout)
        try:
            yield output
        finally:
            os.close(to_program)
            outcome = run.wait()
        assert (outcome.status, output.read()) == (0, "")


@pytest.fixture
def mark():
    return str(random.randrange(1, 2**31))


def test_a_run_finds_its_own_marks(sandbox, signals, mark):
    with sandbox.box(signals) as box, running(box, "both", mark) as output:
        assert [output.readline(), output.readline()] == ["tmp\n", "shm\n"]
        assert "keyring" not in output.read()


def test_later_runs_find_no_mark(sandbox, signals, mark):
    with sandbox.box(signals) as box:
        with running(box, "send", mark) as output:
            assert output.readline() == "sent\n"
        for _ in range(4):  # isolate's users come round again
            with running(box, "receive", mark):
                pass


def test_another_slot_finds_no_mark(sandbox, signals, mark):
    with (
        sandbox.box(signals) as first,
        sandbox.box(signals) as second,
        running(first, "send", mark) as output,
    ):
        assert output.readline() == "sent\n"
        with running(second, "receive", mark):
            pass


def test_a_run_cannot_leave_its_core(sandbox, judge, tmp_path):
    core = max(os.sched_getaffinity(0))
    with (
        sandbox.box(view_of(judge, tmp_path, "leaves_its_core.c")) as box,
        running(box, core=core) as output,
    ):
        assert output.readline() == "asked\n"
        processes = boxed_processes(os.getpid())
        assert len(processes) >= 2
        assert [os.sched_getaffinity(pid) for pid in processes] == [{core}] * len(processes)
