from decimal import Decimal

import msgspec
import pytest

from judgehost.contract.faults import PackageError
from judgehost.contract.grading import (
    Grade,
    IncompleteResultsError,
    ScoreError,
    grade,
    max_score,
    subtask_maxima,
)
from judgehost.contract.messages import GroupResult, Judged
from judgehost.contract.verdicts import Verdict
from tests.contract.samples import MODERN, cases, judged, load, report, result

TESTS = cases("sample/1", "secret/a/1", "secret/a/2", "secret/b/1", "secret/b/2", "secret/b/3")
LEGACY = TESTS | {
    "problem.yaml": "type: scoring",
    "data/testdata.yaml": "on_reject: continue\ngrader_flags: ignore_sample",
    "data/secret/testdata.yaml": "grader_flags: accept_if_any_accepted",
    "data/secret/a/testdata.yaml": "grader_flags: min\naccept_score: 30",
    "data/secret/b/testdata.yaml": "grader_flags: min\naccept_score: 70",
}
SCORED = TESTS | {
    "problem.yaml": MODERN + "type: scoring",
    "output_validator/v.py": "",
    "data/secret/a/test_group.yaml": "max_score: 30",
    "data/secret/b/test_group.yaml": "max_score: 70\nscore_aggregation: sum",
}
B = "data/secret/b/test_group.yaml"


def graded(folder, files, *results):
    problem = load(folder, files).problem
    return grade(problem, judged(problem, *results))


def test_legacy_subtasks(tmp_path):
    problem = load(tmp_path, LEGACY).problem
    assert subtask_maxima(problem) == (("secret/a", 30), ("secret/b", 70))
    assert grade(problem, judged(problem, result("sample/1", "WA"))) == Grade("AC", 100, (30, 70))
    failures = result("secret/a/1", "TLE"), result("secret/a/2", "RTE")
    assert grade(problem, judged(problem, *failures)) == Grade("TLE", 70, (0, 70))
    assert grade(problem, Judged(toolchain="", compiled=False)) == Grade("CE", 0, (0, 0))
    with pytest.raises(IncompleteResultsError):
        grade(problem, report([result("secret/a/1", "WA")]))


@pytest.mark.parametrize(
    ("settings", "score"),
    [
        ("grader_flags: sum", 0),
        ("grader_flags: always_accept", 12),
        ("grader_flags: always_accept\non_reject: break", 6),
        ("grader_flags: always_accept first_error", 0),
        ("grader_flags: accept_if_any_accepted min avg", 4),
        ("grader_flags: always_accept max", 6),
        ("grader_flags: always_accept min\nreject_score: 2", 2),
    ],
)
def test_the_default_graders_flags(tmp_path, settings, score):
    files = LEGACY | {"data/secret/b/testdata.yaml": f"accept_score: 6\n{settings}"}
    assert graded(tmp_path, files, result("secret/b/2", "WA")).subtasks == (30, score)


def test_legacy_samples_score_and_a_rejected_root_has_nothing(tmp_path):
    files = LEGACY | {"data/testdata.yaml": None, "data/secret/a/testdata.yaml": None}
    assert graded(tmp_path, files) == Grade("AC", 73, (1, 2, 70))
    assert graded(tmp_path, files, result("sample/1", "WA")) == Grade("WA", 0, (0, 0, 0))


def test_thirds_add_up_to_the_maximum_shown(tmp_path):
    files = cases("secret/a/1", "secret/b/1", "secret/c/1") | {
        "problem.yaml": "type: scoring",
        "data/secret/testdata.yaml": f"accept_score: {100 / 3}\nrange: 0 100",
    }
    problem = load(tmp_path, files).problem
    full = grade(problem, judged(problem))
    assert full.score == sum(full.subtasks) == max_score(problem) == Decimal("99.999999")


def test_a_legacy_validators_scores_are_bounded_by_the_range(tmp_path):
    files = cases("secret/1") | {
        "problem.yaml": "type: scoring\nvalidation: custom score",
        "output_validators/v.py": "",
        "data/testdata.yaml": "range: 0 50",
    }
    problem = load(tmp_path, files).problem
    assert max_score(problem) == 50
    assert grade(problem, report([result("secret/1", score="12.5")])).score == Decimal("12.5")
    for scores, cause in (({"score": "51"}, "outside its range"), ({}, "gave no score")):
        with pytest.raises(ScoreError, match=cause):
            grade(problem, report([result("secret/1", **scores)]))


def test_a_custom_graders_answer_comes_with_the_report(tmp_path):
    files = LEGACY | {"graders/g.py": "", "data/secret/b/testdata.yaml": "grading: custom"}
    problem = load(tmp_path, files).problem
    assert (problem.scoring.grader.name, max_score(problem)) == ("g.py", None)
    with pytest.raises(IncompleteResultsError):
        grade(problem, judged(problem))
    answer = GroupResult("secret/b", Verdict.AC, Decimal(7))
    sent = msgspec.json.encode(report(judged(problem).tests, (answer,)))
    assert grade(problem, msgspec.json.decode(sent, type=Judged)).subtasks == (30, 7)


def test_domjudges_groups_score_once_and_survive_a_rejection(tmp_path):
    files = TESTS | {
        "problem.yaml": "type: scoring",
        "submissions/partial/a.py": "# @EXPECTED_SCORE@: 70",
        "data/secret/testdata.yaml": "on_reject: continue",
        "data/secret/a/testdata.yaml": "accept_score: 30",
        "data/secret/b/testdata.yaml": "accept_score: 70",
    }
    assert graded(tmp_path, files, result("secret/a/2", "WA")) == Grade("WA", 70, (0, 70))


@pytest.mark.parametrize(
    ("settings", "results", "score"),
    [
        ("sum", [], "70"),
        ("sum", [result("sample/1", score="500")], "70"),
        ("sum", [result("secret/b/1", "WA")], "46.666667"),
        ("sum", [result("secret/b/1", fraction="0.1")], "49"),
        ("sum", [result("secret/b/1", score="23.33333333333334")], "70"),
        ("min", [result("secret/b/1", fraction="0.5"), result("secret/b/2", score="40")], "35"),
        ("sum\nrequire_pass: secret/a", [result("secret/a/2", "WA")], "0"),
        ("sum\nrequire_pass: [sample]", [result("sample/1", "WA")], "0"),
    ],
)
def test_scores_of_2025(tmp_path, settings, results, score):
    files = SCORED | {B: f"max_score: 70\nscore_aggregation: {settings}"}
    assert str(graded(tmp_path, files, *results).subtasks[1]) == score


@pytest.mark.parametrize(
    "given",
    [
        result("secret/a/1", fraction="1"),
        result("secret/b/1", fraction="1.01"),
        result("secret/b/1", score="24"),
        result("secret/b/1", score="1", fraction="1"),
        result("secret/b/1", score="NaN"),
        result("secret/b/1", score="1e-999999999"),
        result("secret/b/1", "JE"),
    ],
)
def test_an_impossible_score_gives_no_grade(tmp_path, given):
    with pytest.raises(ScoreError, match=given.name):
        graded(tmp_path, SCORED, given)


def test_a_problem_without_groups_is_one_subtask(tmp_path):
    files = TESTS | {"problem.yaml": MODERN + "type: scoring"}
    assert graded(tmp_path, files, result("secret/b/3", "WA")) == Grade("WA", 80, (80,))


def test_the_drafts_names(tmp_path):
    files = TESTS | {
        "problem.yaml": "problem_format_version: 2023-07-draft\ntype: scoring",
        "data/secret/a/testdata.yaml": "scoring: {score: 30, aggregation: pass-fail}",
        "data/secret/b/testdata.yaml": "scoring: {score: 70, require-pass: secret/a}",
    }
    assert graded(tmp_path, files, result("secret/a/1", "WA")).score == 0


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (SCORED | {B: ""}, "b/test_group.yaml: max_score: is needed"),
        (SCORED | {B: "max_score: 71"}, "its groups add up to 101"),
        (SCORED | {B: "max_score: 70\nrequire_pass: secret/b"}, "not sample or an earlier"),
        (SCORED | {B: "max_score: 70\nstatic_validation_score: 5"}, "static validators"),
        (SCORED | {B: "max_score: 70\naccept_score: 5"}, "accept_score: is not a key"),
        (SCORED | {B: None}, "tests or groups, but this has both"),
        (SCORED | {"data/secret/c/test_group.yaml": "max_score: 0"}, "a group without tests"),
        (SCORED | {"problem.yaml": MODERN}, "max_score: needs `type: scoring`"),
        (LEGACY | {"problem.yaml": ""}, "ignore_sample needs `type: scoring`"),
        (LEGACY | {"problem.yaml": "type: scoring\ngrading: {objective: min}"}, "min is not"),
        (LEGACY | {"data/testdata.yaml": "grader_flags: mean"}, "has no flag 'mean'"),
        (LEGACY | {"data/testdata.yaml": "grading: custom"}, "needs one grader"),
    ],
)
def test_scoring_that_cannot_be_honoured_is_refused(tmp_path, files, cause):
    with pytest.raises(PackageError, match=cause):
        load(tmp_path, files)
