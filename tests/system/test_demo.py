import os
import re
import shutil
import signal
import site
import subprocess
import sys
import venv
from itertools import takewhile
from pathlib import Path

import pytest

from domserver.demo.loading import PACKAGE
from judgehost.contract.languages import guess_language
from tests.system.processes import Installation

FOLDER_VERDICTS = {
    "accepted": {"AC"},
    "wrong_answer": {"WA"},
    "time_limit_exceeded": {"TLE"},
    "run_time_error": {"RTE", "MLE"},
}
CHECKOUT = Path(__file__).parents[2]


def start_demo(installation, **environment):
    demo = installation.start("domserver", "demo", environment=environment, stdout=subprocess.PIPE)
    greeting = "".join(takewhile(lambda line: "Ctrl-C" not in line, demo.stdout))
    assert installation.url in greeting
    return demo, dict(re.findall(r"(?m)^  (?:admin|jury|team) +(\w+) +(\S+)$", greeting))


def press_ctrl_c(installation, demo):
    os.killpg(demo.pid, signal.SIGINT)
    demo.communicate(timeout=60)  # returns once every process that shares its output has gone
    assert demo.returncode == 0
    assert not installation.is_up()


def submit(installation, passwords, path):
    return installation.submit(
        path.parents[2].name,
        path.name,
        path.read_bytes(),
        guess_language([path.name]).id,
        ("team1", passwords["team1"]),
        "demo",
    )


def test_every_demo_solution_gets_its_folders_verdict(installation, sandbox_name):
    _, passwords = start_demo(installation, JUDGEHOST_SANDBOX=sandbox_name, JUDGEHOST_SLOTS="2")
    paths = sorted(PACKAGE.glob("problems/*/submissions/*/*.*"))
    assert len({path.parents[2] for path in paths}) >= 5
    numbers = [submit(installation, passwords, path) for path in paths]
    verdicts = installation.verdicts(len(paths), "demo", patience_s=240)
    for path, number in zip(paths, numbers, strict=True):
        assert verdicts[number] in FOLDER_VERDICTS[path.parent.name], path


@pytest.fixture
def installed_wheel(tmp_path):
    """The folder of its commands. Libraries are borrowed from here, to save their download."""
    source = tmp_path / "source"
    for package in ("domserver", "judgehost"):
        shutil.copytree(CHECKOUT / package, source / package)
    for name in ("setup.py", "pyproject.toml", "MANIFEST.in", "README.md"):
        shutil.copy(CHECKOUT / name, source)
    subprocess.run([sys.executable, "-m", "build", "--wheel", source], check=True)
    [wheel] = source.glob("dist/juryroom-*.whl")
    venv.create(tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python]
    subprocess.run([*pip, "install", "--no-deps", wheel], check=True)
    shutil.rmtree(source)
    [libraries] = tmp_path.glob("venv/lib/*/site-packages")
    (libraries / "borrowed.pth").write_text(site.getsitepackages()[0])
    return python.parent


def test_the_wheel_runs_the_demo_and_a_second_run_finds_it_as_it_was(tmp_path, installed_wheel):
    with Installation(tmp_path, programs=installed_wheel) as installation:
        demo, passwords = start_demo(installation)
        assert len(set(passwords.values())) == 8
        submit(installation, passwords, next(PACKAGE.glob("problems/sum/submissions/accepted/*.c")))
        assert installation.verdicts(1, "demo") == {"1": "AC"}
        contest = installation.http.get("/api/contests/demo").json()
        for address in ("/contests/demo/problems/sum/", "/static/page.js"):
            assert installation.http.get(address).is_success
        press_ctrl_c(installation, demo)

        demo, same_passwords = start_demo(installation)
        assert same_passwords == passwords
        assert installation.http.get("/api/contests/demo").json() == contest
        assert installation.verdicts(1, "demo") == {"1": "AC"}
        press_ctrl_c(installation, demo)
