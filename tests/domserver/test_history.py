import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from domserver.actions.contests import set_options
from domserver.formats.sources import zip_sources
from domserver.formats.times import format_span
from domserver.live.timers import Timers
from domserver.queries.judging import list_alerts
from judgehost.contract.faults import PackageError
from judgehost.contract.messages import SourceFile
from tests.domserver.site import instant
from tests.packages import write_files

SHARED = Path(__file__).parents[3] / "shared"
needs_histories = pytest.mark.skipif(
    not (SHARED / "contests").is_dir(),
    reason="the real contest histories are not beside the checkout",
)


def history_files(*runs):
    """Each run is id, team, problem, minute and the judgement's own properties."""
    submissions, judgements = [], []
    for name, team, problem, minute, judgement in runs:
        identity = {"team_id": team, "problem_id": problem, "language_id": "algol"}
        submissions.append({"id": name, "time": instant(minute), **identity})
        if judgement:
            judgements.append(
                {"id": name, "submission_id": name, "start_time": instant(minute)} | judgement
            )
    return {
        "submissions.json": json.dumps(submissions),
        "judgements.json": json.dumps(judgements),
        "languages.json": '[{"id": "algol", "name": "Algol"}, {"id": "c"}]',
    }


def verdict(name, **more):
    return {"judgement_type_id": name, **more}


@pytest.fixture
def past(empty_site):
    files = history_files(
        ("z", "1", "old", 10, verdict("PE")),
        ("y", "1", "old", 10, verdict("NO")),
        ("2", "1", "old", 10, verdict("AC")),
        ("x", "2", "old", 250, verdict("AC")),
        ("w", "3", "old", 20, None),
    )
    types = [{"id": "PE", "solved": False, "penalty": False}, {"id": "NO", "solved": False}]
    files |= {
        "problems.yaml": "[{id: old, label: A, name: Lost}]",
        "judgement-types.json": json.dumps(types),
        "submissions/2/files.zip": zip_sources([SourceFile("a.alg", b"procedure Main")]),
    }
    empty_site.go_to(290)
    empty_site.load(empty_site.package(files=files))
    return empty_site


def test_a_history_keeps_its_ids_verdicts_order_and_freeze_and_is_not_judged_again(past):
    assert past.verdicts() == {"z": "PE", "y": "NO", "2": "AC"}
    assert [row["score"]["total_time"] for row in past.rows().values()] == [30, 0, 0]
    assert past.rows("jury")["2"]["score"]["total_time"] == 250
    assert past.api("languages/algol").json["name"] == "Algol"
    assert (
        "procedure"
        in past.browser("jury").get("/contests/c/submissions/3", follow_redirects=True).text
    )
    assert "Queued 0" in past.adjust("rejudge").text
    assert past.host.claim() is None
    assert past.load(past.folder / "c").changes == 0


def test_a_submission_to_a_problem_without_tests_is_held_until_there_are_some(past):
    timers = Timers()
    number = past.submit("team3", "old")
    assert past.host.claim() is None
    for _ in range(20):
        past.now += 1000
        past.call(timers.tick)
    assert "wait, since it has no tests" in past.call(list_alerts)[0].message
    (past.folder / "c/problems/a").rename(past.folder / "c/problems/old")
    past.load(past.folder / "c")
    past.host.judge("AC")
    assert past.verdicts("jury")[number] == "AC"


def test_a_bad_history_lists_its_faults_and_changes_nothing(empty_site):
    files = history_files(("1", "9", "a", 1, None), ("2", "1", "z", 1, None))
    with pytest.raises(PackageError) as raised:
        empty_site.load(empty_site.package(files=files))
    assert raised.value.faults == [
        "submissions.json: '1': the package has no team '9'",
        "submissions.json: '2': the package has no problem 'z'",
    ]
    assert empty_site.api("state").status_code == 404


def test_a_history_cannot_replace_real_submissions(site):
    site.submit("team1", verdict="WA")
    with pytest.raises(PackageError, match="'1': the contest has another with this id"):
        site.load(site.package(files=history_files(("1", "2", "a", 1, verdict("AC")))))


@needs_histories
@pytest.mark.parametrize(
    ("name", "precision"),
    [
        *((it, "minutes") for it in ("nerc2022", "wf47", "cotech2024-r3", "cityudg2025")),
        *((it, "minutes") for it in ("ucup3rdfinals", "ccpc2023preliminary")),
        ("ccpc2024jinan", "seconds"),
        ("ccpc2025harbin", "summed_seconds"),
    ],
)
def test_real_icpc_histories_give_their_published_standings(new_site, tmp_path, name, precision):
    source = SHARED / f"contests/{name}.json"
    history = json.loads(source.read_text())
    subprocess.run(
        [sys.executable, SHARED / "tools/history_to_package.py", source, tmp_path / name],
        check=True,
    )
    site = new_site()
    site.load(tmp_path / name)
    tiebreak = history.get("ranks_follow_icpc_tiebreak", False)
    site.call(set_options, 1, {"time_precision": precision, "last_solve_tiebreak": tiebreak})
    address = f"/api/contests/{name}/scoreboard"
    rows = site.app.test_client().get(address, auth=("admin", "history-admin")).json["rows"]

    def result(rank, score):
        return rank, score["num_solved"], score.get("total_seconds", 60 * score["total_time"])

    assert {row["team_id"]: result(row["rank"], row["score"]) for row in rows} == {
        team: (rank, solved, round(60 * penalty))
        for team, rank, solved, penalty in history["standings"]
    }


@needs_histories
@pytest.mark.parametrize("name", ["ioi2022", "ioi2023"])
def test_real_ioi_histories_give_their_published_scores(new_site, name):
    history = json.loads((SHARED / f"contests/{name}.json").read_text())
    runs = [
        (str(number), team, task, second / 60, verdict("WA", subtask_scores=parts))
        for number, (team, task, second, _, parts) in enumerate(history["submissions"], 1)
    ]
    problems = [{"id": task, "label": task, "max_score": 100} for task in history["problems"]]
    site = new_site()
    # One submission came after the nominal end, and counted.
    folder = site.package(teams=0, scoreboard_type="score", duration=format_span(10**9))
    files = {
        "problems.yaml": json.dumps(problems),
        "teams.json": json.dumps([{"id": team, "name": team} for team in history["teams"]]),
    }
    site.load(write_files(folder, history_files(*runs) | files))
    rows = site.rows("jury")
    for team, raw in history["scores"]:
        # They were added in floating point, and have remnants such as 83.00999999999999.
        published = {task: round(score, 2) for task, score in raw.items()}
        assert {it["problem_id"]: it["score"] for it in rows[team]["problems"]} == published
        assert rows[team]["score"]["score"] == float(
            sum(Decimal(str(it)) for it in published.values())
        )
