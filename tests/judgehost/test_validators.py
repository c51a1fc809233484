from decimal import Decimal

import pytest
from msgspec.structs import replace

from judgehost.contract.grading import grade
from judgehost.contract.problem import Group, Scoring
from judgehost.programs.building import Build
from tests.judgehost.problems import SUM_C, judged, problem, program, script, solution

RIGHT = solution("c", {"a.c": SUM_C})
NEAR = b"""import sys
_, test_input, answer, feedback, slack = sys.argv
assert len(open(test_input).read().split()) == 2
if abs(int(input()) - int(open(answer).read())) > int(slack):
    open(feedback + "judgemessage.txt", "w").write("a\\0b")
    sys.exit(43)
sys.exit(42)
"""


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


def test_a_nul_from_a_build_is_escaped(judge):
    _, report = judged(judge, RIGHT, problem(validators=(program(None, build=rb"printf 'a\0b'"),)))
    assert r"a\x00b" in report.reason


def test_a_problem_without_tests_gets_no_verdict(judge):
    assert judged(judge, RIGHT, problem(tests=()))[1].reason == "the problem has no tests"


def test_a_crashing_validator_leaves_other_problems_alone(judge):
    assert judged(judge, RIGHT, problem(validators=(script(b"kill -9 $$"),)))[0] == "JE"
    assert judged(judge, RIGHT, problem(validators=(script(b"exit 42"),)))[0] == "AC"


def scored(validator, grader=None, **group):
    root = Group(name="", members=("secret/1", "secret/2"), max_score=Decimal(100), **group)
    scoring = Scoring(root=root, validator_scores="bounded", grader=grader)
    return replace(problem(validators=(validator,)), scoring=scoring)


@pytest.mark.parametrize(
    ("convention", "text", "verdict", "score"),
    [
        ("icpc", b"echo 12.5 > $3score.txt; exit 42", "AC", 25),
        ("icpc", b"echo .1 > $3score_multiplier.txt; exit 42", "AC", 10),
        ("icpc", b"echo 51 > $3score.txt; exit 42", "JE", None),
        ("icpc", b"echo nan > $3score.txt; exit 42", "JE", None),
        ("icpc", b"echo 1 > $3score.txt; exit 43", "JE", None),
        ("icpc", b"ln -s $2 $3score.txt; mkfifo $3judgemessage.txt; exit 42", "AC", 100),
        ("testlib", b'[ "$(cat $2)" = "$(cat $3)" ] && grep -q " " $1', "AC", 100),
        ("testlib", b"exit 2", "WA", 0),
        ("testlib", b"exit 3", "JE", None),
        ("testlib", b"echo points 7.5 good >&2; exit 7", "AC", 15),
        ("cms", b"case $2$3 in *answer*output) echo 0.5;; esac", "AC", 50),
        ("cms", b"echo 0.0; echo translate:wrong >&2", "WA", 0),
        ("cms", b"echo 1.0; exit 1", "JE", None),
        ("cms", b"true", "JE", None),
    ],
)
def test_conventions(judge, convention, text, verdict, score):
    against = scored(script(text, convention))
    found, report = judged(judge, RIGHT, against)
    assert (found, None if found == "JE" else grade(against, report).score) == (verdict, score)


def test_a_custom_grader_gets_the_results_and_decides(judge):
    grader = script(b'[ "$(cat)" = "$(printf "AC 3\\nAC 3")" ] && echo AC $1')
    group = {"aggregation": "custom", "accept_score": Decimal(3)}
    against = scored(script(b"exit 42"), grader, grader_args=("17",), **group)
    assert grade(against, judged(judge, RIGHT, against)[1]).score == 17
    assert judged(judge, RIGHT, scored(script(b"exit 42"), grader, **group))[0] == "JE"


def test_a_validator_sees_the_submission_only_where_the_format_says_so(judge):
    against = problem(validators=(script(b"[ -f a.c ] && exit 42; exit 43"),))
    assert judged(judge, RIGHT, against)[0] == "WA"
    assert judged(judge, RIGHT, replace(against, validators_see_submission=True))[0] == "AC"
