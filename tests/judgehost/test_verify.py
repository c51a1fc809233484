import json
import threading
from contextlib import closing

import msgspec
import pytest
from click.testing import CliRunner

from judgehost.cli import main
from judgehost.config import Settings
from judgehost.contract.checks import Timing
from judgehost.contract.messages import VerifyTask
from judgehost.contract.packages import load_problem
from judgehost.folders import open_folders
from judgehost.judge import Judge
from judgehost.offline import download_from
from judgehost.sandbox.capture import CancelledError
from judgehost.sandbox.choice import open_sandbox
from judgehost.tasktypes.passes import Passes
from judgehost.verify.factors import BestTimes, propose
from judgehost.verify.tasks import VerifyTasks
from judgehost.verify.verifier import NO_TIME_LIMIT, verify
from judgehost.verify.workbench import Options, open_workbench
from tests.judgehost.problems import in_c
from tests.packages import RIGHT_C, WRONG_C, write_files, write_problem

MODERN = "problem_format_version: 2025-09\nname: P\n"
RIGHT = {"submissions/accepted/right.c": RIGHT_C}
MORE_TESTS = {
    f"data/secret/{n}{end}": text
    for n in (2, 3)
    for end, text in ((".in", f"{n} 1\n"), (".ans", f"{n + 1}\n"))
}


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    """Verification adds nothing that differs between the sandboxes."""
    with (
        closing(open_sandbox(Settings(sandbox="bubblewrap"))) as sandbox,
        open_folders(tmp_path_factory.mktemp("judgehost")) as folders,
    ):
        yield Judge(sandbox, folders)


@pytest.fixture
def verified(judge, tmp_path):
    def run(files, **options):
        package = load_problem(write_problem(tmp_path, files))
        download, options = download_from(package), Options(workers=2, **options)
        with open_workbench(judge, download, threading.Event(), options) as bench:
            return verify(bench, package.problem, package.checks)

    return run


def source(body):
    return in_c(body).files[0].content


def test_each_solution_is_held_to_its_expectation(verified):
    found = verified(
        RIGHT
        | {
            "submissions/accepted/wrong.c": WRONG_C,
            "submissions/accepted/broken.c": "nonsense",
            "submissions/accepted/other.xyz": "",
            "submissions/wrong_answer/wrong.c": WRONG_C,
            "submissions/time_limit_exceeded/fast.c": RIGHT_C,
        }
    )
    rows = {row.name: row for row in found.solutions}
    assert {name for name, row in rows.items() if row.faults} == {
        "accepted/wrong.c",
        "accepted/broken.c",
        "time_limit_exceeded/fast.c",
    }
    assert "accepted/other.xyz was skipped: its language is not known" in found.warnings
    assert (found.is_sound, found.groups) == (False, ("sample", "secret"))
    assert {name: it.verdict for name, it in rows["wrong_answer/wrong.c"].groups.items()} == {
        "sample": "WA"
    }


@pytest.mark.parametrize(
    ("config", "folder", "options", "runs"),
    [
        ("", "wrong_answer", {}, 1),
        ("", "wrong_answer", {"all_tests": True}, 4),
        (MODERN, "wrong_answer", {}, 4),
        (MODERN, "rejected", {}, 1),
        (MODERN, "accepted", {}, 1),
    ],
)
def test_only_tests_that_can_matter_run(verified, config, folder, options, runs):
    files = MORE_TESTS | {"problem.yaml": config, f"submissions/{folder}/a.c": WRONG_C}
    assert len(verified(files, **options).solutions[0].cpu_s) == runs


def test_a_too_slow_solution_runs_on_past_a_narrow_miss(verified):
    slow = source('scanf("%d", &a); while (a != 1 || clock() < CLOCKS_PER_SEC * 0.15);')
    config = {".timelimit": "0.1", "problem.yaml": "limits: {time_safety_margin: 4}"}
    found = verified(MORE_TESTS | config | {"submissions/time_limit_exceeded/slow.c": slow})
    closest = found.margins.fastest_too_slow
    assert (found.is_sound, len(found.solutions[0].cpu_s)) == (True, 2)
    assert (closest.test, closest.was_stopped) == ("secret/1", True)


def test_a_missing_time_limit_is_derived_without_running_anything_twice(verified, monkeypatch):
    assert verified({".timelimit": None}).faults == (NO_TIME_LIMIT,)
    runs, run = [], Passes.run
    monkeypatch.setattr(Passes, "run", lambda self, test: runs.append(test) or run(self, test))
    found = verified(
        RIGHT | {".timelimit": None, "problem.yaml": MODERN + "limits: {time_resolution: 7}"}
    )
    assert (found.time_limit_s, found.time_limit_is_derived, found.is_sound) == (7, True, True)
    assert len(runs) == 2


def test_input_validators(verified):
    found = verified(
        {
            "problem.yaml": MODERN,
            "input_validators/small.ctd": "INT(0, 99) SPACE INT(0, 99) NEWLINE",
            "input_validators/any.sh": "exit 42",
            "data/invalid_input/negative.in": "-1 1\n",
            "data/invalid_input/fine.in": "1 1\n",
        }
    )
    rejected, passed = found.faults
    assert rejected.startswith("small.ctd rejects secret/1: ")
    assert (passed, found.checked_inputs) == ("no input validator rejects invalid_input/fine", 4)


def test_validators_that_cannot_run_are_named(verified):
    found = verified({"input_validators/a.viva": "", "input_validators/b.ctd": "NONSENSE("})
    assert "the input validator a.viva was skipped: VIVA is not supported" in found.warnings
    assert ("cannot read b.ctd" in found.faults[0], found.checked_inputs) == (True, 0)


def test_known_outputs(verified):
    files = {
        f"data/{folder}/{name}{end}": text
        for folder in ("invalid_output", "valid_output")
        for name, output in (("same", "3"), ("other", "4"))
        for end, text in ((".in", "1 2"), (".ans", "3"), (".out", output))
    }
    found = verified(files | {"problem.yaml": MODERN})
    assert [it.partition(":")[0] for it in found.faults] == [
        "the output of invalid_output/same is accepted",
        "the output of valid_output/other is rejected",
    ]


@pytest.mark.parametrize(
    ("folder", "reading"), [("accepted", "other"), ("wrong_answer", "declared")]
)
def test_the_solutions_say_which_reading_holds(verified, folder, reading):
    files = {"output_validators/v/run": "#!/bin/sh\nexit 42", f"submissions/{folder}/a.c": WRONG_C}
    assert f"its solutions support the {reading} reading" in verified(files).warnings[-1]


def test_a_broken_validator_is_the_packages_fault(verified):
    files = {"problem.yaml": "validation: custom", "output_validators/v/run": "#!/bin/sh\nexit 0"}
    (row,) = verified(RIGHT | files).solutions
    assert (row.verdict, "not 42 or 43" in row.faults[0]) == ("JE", True)


def test_a_verification_that_was_taken_away_goes_on_where_it_stopped(judge, tmp_path, monkeypatch):
    package = load_problem(write_problem(tmp_path, RIGHT | {"submissions/accepted/z.c": RIGHT_C}))
    problem, checks = (
        package.paths.add(msgspec.json.encode(it)) for it in (package.problem, package.checks)
    )
    task = VerifyTask(lease="a", title="a", problem=problem, checks=checks)
    tasks, cancelled, jobs, run = VerifyTasks(judge), threading.Event(), [], judge.run

    def interrupted_at_the_second(job, event):
        jobs.append(len(list(job.schedule.wanted())))
        if len(jobs) == 2:
            cancelled.set()
        return run(job, event)

    monkeypatch.setattr(judge, "run", interrupted_at_the_second)
    with pytest.raises(CancelledError):
        tasks.work_on(task, download_from(package), cancelled)
    report = tasks.work_on(task, download_from(package), threading.Event())
    assert (report.verification.is_sound, jobs) == (True, [2, 2, 0, 2])


def test_factors_restore_each_languages_margin():
    measured = [
        BestTimes("stated", 2, Timing(), {"c": 0.1, "java": 0.9, "python3": 1.2}),
        BestTimes("derived", None, Timing(), {"c": 0.2, "python3": 1.4}),
    ]
    found = [(it.language, it.factor, it.tightest_problem) for it in propose(measured)]
    assert found == [("c", 1, "derived"), ("java", 1, "stated"), ("python3", 3, "derived")]


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.setenv("JUDGEHOST_DIR", str(tmp_path / "state"))
    monkeypatch.setenv("JUDGEHOST_SANDBOX", "bubblewrap")
    monkeypatch.setattr("signal.signal", lambda *_: None)
    scored = RIGHT | {".timelimit": None, "problem.yaml": MODERN + "type: scoring"}
    good = str(write_problem(tmp_path / "good", scored))
    bad = str(write_files(tmp_path / "bad", {"problem.yaml": "name: Empty"}))

    def run(*arguments):
        done = CliRunner().invoke(main, arguments, catch_exceptions=False)
        return done.exit_code, done.stdout

    status, table = run("verify", good)
    assert (status, "AC 100" in table, "derived" in table) == (0, True, True)
    status, lines = run("verify", "--json", bad, good)
    assert (status, [json.loads(it)["sound"] for it in lines.splitlines()]) == (1, [False, True])
    assert run("verify", "--slots", "128", good)[0] == 2
    assert (
        json.loads(run("judge", "--json", good, f"{good}/submissions/accepted")[1])["score"] == 100
    )
    assert json.loads(run("factors", "--json", good)[1])["language"] == "c"
