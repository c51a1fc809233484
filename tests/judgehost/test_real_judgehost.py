"""A judgehost in a process of its own, with users and boxes that no other one has."""

import os
import signal
import sys
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import pytest

from judgehost.contract.messages import Judged, Task
from judgehost.offline import read_solution
from judgehost.sandbox.reservations import reserve_each
from tests.judgehost.leftovers import boxed_processes, cgroups_of, start_with_warden, status_of
from tests.judgehost.probes import AMPLE, PROBES, PROGRAMS
from tests.judgehost.problems import SUM_C, blob, problem, solution
from tests.judgehost.test_daemon import server  # noqa: F401
from tests.system.processes import wait_for

PATIENCE_S = 240
IDS = 40
RIGHT = solution("c", {"a.c": SUM_C})
COMMAND = [sys.executable, "-m", "judgehost", "run", "--slots", "1"]


class Host:
    def __init__(self, scripted, sandbox_name, folder, block):
        self.server, self.folder, self.token = scripted, folder, uuid.uuid4().hex
        self.uids = range(58000 + IDS * block, 58000 + IDS * (block + 1))
        self.boxes = range(600 + IDS * block, 600 + IDS * (block + 1))
        self.environment = os.environ | {
            "JUDGEHOST_SERVER": f"http://127.0.0.1:{scripted.server_port}",
            "JUDGEHOST_TOKEN": self.token,
            "JUDGEHOST_SANDBOX": sandbox_name,
            "JUDGEHOST_DIR": str(folder),
            "JUDGEHOST_LANGUAGES": "c",
            "JUDGEHOST_FIRST_UID": str(self.uids[0]),
            "JUDGEHOST_FIRST_BOX": str(self.boxes[0]),
        }

    @contextmanager
    def running(self, ended_by):
        """Afterwards every process that it started must end, unaided."""
        self.warden, pid = start_with_warden(COMMAND, env=self.environment)
        try:
            yield pid
        finally:
            with suppress(ProcessLookupError):
                os.kill(pid, ended_by)
            self.warden.wait(60)

    def send(self, submitted, **details):
        described = blob(msgspec.json.encode(problem(**{"time_s": AMPLE.time_s} | details)))
        self.server.tasks.put(Task(lease="a", title="a", problem=described, solution=submitted))

    def verdicts(self, submitted, **details):
        self.send(submitted, **details)
        wait_for(lambda: self.server.reports.qsize() or self.warden.poll() is not None, PATIENCE_S)
        report = self.server.reports.get_nowait()
        assert isinstance(report, Judged), report
        return [test.verdict for test in report.tests]


@pytest.fixture
def host(server, sandbox_name, tmp_path):  # noqa: F811
    block = next(reserve_each("test-ids", range(10)))
    with block.holder:
        yield Host(server, sandbox_name, tmp_path, block.number)


def program(path):
    return read_solution(path, None, None)


def test_floods_searches_and_a_kill_leave_nothing(host):
    with host.running(ended_by=signal.SIGKILL) as pid:
        assert host.verdicts(RIGHT) == ["AC", "AC"]
        before_kib = int(status_of(pid, "VmHWM"))
        for name in ("floods_stdout.c", "floods_stderr.c"):
            assert host.verdicts(program(PROGRAMS / "OLE" / name), output_mib=64) == ["OLE"]
        assert int(status_of(pid, "VmHWM")) - before_kib < 16 << 10

        only_planted = [(host.token[::-1].encode(), b"/tmp/planted\n")]
        assert host.verdicts(program(PROBES / "searches.c"), tests=only_planted) == ["AC"]

        # Its wall limit is far beyond this test's patience.
        host.send(program(PROGRAMS / "TLE/forks_and_spins.c"), time_s=200)
        wait_for(lambda: len(boxed_processes(pid)) > 100, PATIENCE_S)
        assert cgroups_of(host.uids, host.boxes)

    with host.running(ended_by=signal.SIGTERM):
        assert host.verdicts(RIGHT) == ["AC", "AC"]
    assert cgroups_of(host.uids, host.boxes) == []
    assert list(host.folder.glob("*/work-*")) == []
    mounts = Path("/proc/self/mountinfo").read_text()
    assert str(host.folder) not in mounts
    assert not any(f"/isolate/{box}/" in mounts for box in host.boxes)
