import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from judgehost.config import PREFIX, Settings
from judgehost.contract.settings import settings_table
from tests.judgehost.problems import SUM_C

JUDGEHOST = [sys.executable, "-m", "judgehost"]


@pytest.fixture
def package(tmp_path, monkeypatch):
    files = {
        "sum/problem.yaml": b"name: Sum\n",
        "sum/data/secret/1.in": b"1 2\n",
        "sum/data/secret/1.ans": b"3\n",
        "right.c": SUM_C,
        "folder/broken.c": b"nonsense",
        "sleeps.c": b'#include <unistd.h>\nint main(){execl("/bin/sleep","nap-%d","60",NULL);}'
        % os.getpid(),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUDGEHOST_DIR", str(tmp_path / "state"))
    return "sum"


def judgehost(*arguments):
    return subprocess.run([*JUDGEHOST, *arguments], capture_output=True, text=True)


def test_judge_prints_a_line_of_json_for_each_source(package, sandbox_name, monkeypatch):
    monkeypatch.setenv("JUDGEHOST_SANDBOX", sandbox_name)
    done = judgehost("judge", package, "right.c", "folder", "--json", "--time-limit", "5")
    assert (done.returncode, sandbox_name in done.stderr) == (0, True)
    right, broken = map(json.loads, done.stdout.splitlines())
    assert (right["source"], right["verdict"], right["score"]) == ("right.c", "AC", None)
    assert right["tests"][0].keys() >= {"name", "verdict", "cpu_s", "memory_kib"}
    assert (broken["verdict"], "nonsense" in broken["compile_output"]) == ("CE", True)


def is_napping():
    for command_line in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if command_line.read_bytes().startswith(b"nap-%d\0" % os.getpid()):
                return True
    return False


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_nothing_is_left_after_kill_9_and_a_restart(package, sandbox_name, monkeypatch):
    monkeypatch.setenv("JUDGEHOST_SANDBOX", sandbox_name)
    with subprocess.Popen(
        [*JUDGEHOST, "judge", package, "sleeps.c", "--time-limit", "0.4"]
    ) as host:
        wait_until(is_napping)
        host.kill()
    assert "right.c: AC" in judgehost("judge", package, "right.c", "--time-limit", "5").stdout
    wait_until(lambda: not is_napping())
    assert list(Path("state").glob("*/work-*")) == []


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["run"], "--server"),
        (["run", "--server", "http://127.0.0.1:1"], "JUDGEHOST_TOKEN"),
        (["judge", "folder", "right.c"], "no tests"),
        (["judge", "sum", "sum/problem.yaml", "--time-limit", "1"], "--language"),
    ],
)
def test_what_cannot_run_exits_2_with_advice(package, monkeypatch, arguments, advice):
    monkeypatch.delenv("JUDGEHOST_TOKEN", raising=False)
    done = judgehost(*arguments)
    assert (done.returncode, advice in done.stderr) == (2, True), done.stderr


def test_settings_reference_is_current():
    page = Path(__file__).parents[2] / "docs/judgehost.md"
    assert settings_table(Settings, PREFIX) in page.read_text()
