import pytest

from judgehost.contract.problem import File, Program
from judgehost.programs.building import Build
from tests.judgehost.problems import SUM_C, blob, judged, problem, solution

RIGHT = solution("c", {"a.c": SUM_C})
NEAR = b"""import sys
_, test_input, answer, feedback, slack = sys.argv
assert len(open(test_input).read().split()) == 2
if abs(int(input()) - int(open(answer).read())) > int(slack):
    open(feedback + "judgemessage.txt", "w").write("a\\0b")
    sys.exit(43)
sys.exit(42)
"""


def program(language, **files):
    names = {name: name.replace("_", ".") for name in files}
    return Program("v", tuple(File(names[name], blob(files[name])) for name in files), language)


def script(text):
    return program(None, run=b"#!/bin/sh\n" + text)


def test_validator_gets_files_and_arguments_and_its_message_is_kept(judge):
    tests = [(b"1 2", b"4"), (b"1 2", b"5")]
    against = problem(tests, (program("python3", near_py=NEAR),), args=("1",))
    _, report = judged(judge, RIGHT, against)
    assert [(it.verdict, it.message) for it in report.tests] == [("AC", ""), ("WA", r"a\x00b")]


def test_all_validators_must_accept(judge):
    assert (
        judged(judge, RIGHT, problem(validators=(script(b"exit 42"), script(b"exit 43"))))[0]
        == "WA"
    )


def test_build_script_runs_once(judge, monkeypatch):
    built = program(None, build=b"gcc -o real v.c && ln -s real run", v_c=b"int main(){return 42;}")
    assert judged(judge, RIGHT, problem(validators=(built,)))[0] == "AC"
    monkeypatch.delattr(Build, "of_scripts")
    assert judged(judge, RIGHT, problem(validators=(built,)))[0] == "AC"


@pytest.mark.parametrize(
    ("validator", "reason"),
    [
        (script(b"exit 0"), "status 0"),
        (script(b"echo oops; exit 3"), "oops"),
        (script(b"kill -SEGV $$"), "not 42 or 43"),
        (script(b"while :; do :; done"), "time limit"),
        (script(b"yes"), "output limit"),
        (program("c", v_c=b"nonsense"), "does not build"),
        (program(None, build=b"true"), "no file `run`"),
    ],
)
def test_broken_validator_gives_no_verdict(judge, validator, reason):
    limits = {"validation_time_s": 0.2} if reason == "time limit" else {}
    verdict, report = judged(judge, RIGHT, problem(validators=(validator,), **limits))
    assert verdict == "JE"
    assert reason in report.reason
