"""The meta files were recorded from real isolate runs, with a memory limit of 64 MiB."""

from pathlib import Path

import pytest

from judgehost.sandbox.interface import RunLimits, SandboxError
from judgehost.sandbox.isolate import parse_meta

LIMITS = RunLimits(cpu_s=1, wall_s=10, memory_mib=64, file_mib=1)


@pytest.fixture(params=["1.10", "2.6"])
def recorded(request):
    return lambda name: (
        Path(__file__).parent / "meta" / request.param / f"{name}.meta"
    ).read_text()


@pytest.mark.parametrize(
    ("name", "status", "over_cpu", "out_of_memory", "out_of_wall_time"),
    [
        ("ok", 0, False, False, False),
        ("exit-3", 3, False, False, False),
        ("segfault", -11, False, False, False),
        ("cpu", -9, True, False, False),
        ("wall", -9, False, False, True),
        ("memory", -9, False, True, False),
    ],
)
def test_outcome(recorded, name, status, over_cpu, out_of_memory, out_of_wall_time):
    outcome = parse_meta(recorded(name), LIMITS)
    assert (outcome.status, outcome.cpu_s > 1) == (status, over_cpu)
    assert (outcome.out_of_memory, outcome.out_of_wall_time) == (out_of_memory, out_of_wall_time)
    assert 0 < outcome.memory_kib <= 64 << 10


@pytest.mark.parametrize("name", ["internal", "interrupted"])
def test_isolates_own_trouble_is_no_outcome(recorded, name):
    with pytest.raises(SandboxError):
        parse_meta(recorded(name), LIMITS)


def test_our_own_interruption_is_a_kill(recorded):
    assert parse_meta(recorded("interrupted"), LIMITS, killed_by_us=True).status == -9


def test_cut_report_is_no_outcome(recorded):
    with pytest.raises(SandboxError):
        parse_meta(recorded("ok")[:30], LIMITS)


def test_kill_far_below_the_limit_is_the_hosts_shortage(recorded):
    with pytest.raises(SandboxError, match="host ran out of memory"):
        parse_meta(recorded("memory"), LIMITS._replace(memory_mib=2048))
