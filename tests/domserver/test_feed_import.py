import json

import pytest

from domserver.actions.importing import history
from domserver.formats.contest_package import open_contest_package
from judgehost.contract.faults import PackageError
from tests.domserver.setting_up import command
from tests.domserver.site import instant
from tests.domserver.test_history import history_files, verdict
from tests.packages import PROBLEM, password_of, write_files

CONTEST = {"id": "c", "name": "Past", "start_time": instant(0), "duration": "5:00:00"}


def attempt(name, team, minute, *verdicts, **more):
    made = {"id": name, "team_id": team, "problem_id": "a", "time": instant(minute)}
    yield "submissions", made | {"language_id": "C++--1"} | more
    for place, given in enumerate(verdicts):
        judging = {"id": f"{name}-{place}", "submission_id": name, "start_time": instant(minute)}
        yield "judgements", judging
        yield "runs", {"id": name, "judgement_id": judging["id"], "ordinal": 1} | verdict("AC")
        yield "judgements", judging | given


def feed(version):
    """Team 3 is deleted, and team 4 is not on the scoreboard."""
    is_newest = version == "2026-01"
    settings = {"penalty_time": "0:10:00" if is_newest else 10}
    settings |= {"main_scoreboard_group_id": "main"} if is_newest else {}
    stale = {"current" if is_newest else "valid": False}
    to_team = {"to_team_ids": ["1"]} if is_newest else {"to_team_id": "1"}
    objects = [
        ("contest", CONTEST | settings | {"scoreboard_freeze_duration": "01:00:00"}),
        ("languages", {"id": "C++--1", "name": "C++"}),
        ("problems", {"id": "a", "label": "A", "name": "Lost", "time_limit": 0}),
        ("groups", {"id": "main", "name": "All"}),
        *(("teams", {"id": n, "name": n, "group_ids": ["main", "gone"]}) for n in "123"),
        ("teams", {"id": "4", "name": "Jury"} | ({} if is_newest else {"hidden": True})),
        ("commentary", {"id": "1", "message": "Wow"}),
        *attempt("1", "1", 10, verdict("WA")),
        *attempt("2", "1", 20, verdict("WA"), verdict("AC"), verdict("TLE", **stale)),
        *attempt("3", "2", 250, verdict("AC"), language_id=None),
        *attempt("4", "3", 5, verdict("AC")),
        *attempt("5", "4", 1, verdict("AC")),
        ("clarifications", {"id": "q", "from_team_id": "1", "text": "?", "time": instant(1)}),
        (
            "clarifications",
            {"id": "r", "reply_to_id": "q", "text": "!", "time": instant(2)} | to_team,
        ),
        ("state", {"started": instant(0), "finalized": instant(310)}),
    ]
    if version == "2020-03":
        events = [
            {"type": kind.replace("contest", "contests"), "id": f"e{n}", "op": "update", "data": it}
            for n, (kind, it) in enumerate(objects)
        ]
        events.append({"type": "teams", "id": "e", "op": "delete", "data": {"id": "3"}})
    else:
        events = [{"type": kind, "id": it.get("id"), "data": it} for kind, it in objects]
        events.append({"type": "teams", "id": "3", "data": None})
        events.insert(0, {"type": "problems", "data": [{"id": "old", "label": "Z"}]})
        events.insert(1, {"type": "problems", "id": None, "data": []})
    return "".join(f"{json.dumps(event)}\n\n" for event in events)


def load(site, path):
    site.go_to(400)
    imported = site.load(path)
    site.load(site.package("other", teams=0))
    return imported


@pytest.mark.parametrize("version", ["2020-03", "2023-06", "2026-01"])
def test_a_feed_gives_its_contest_still_frozen_and_ready_for_the_ceremony(
    new_site, tmp_path, version
):
    site = new_site()
    text = "\ufeff" + feed(version).replace("\n", "\r\n") + '{"type": "submis'
    notes = "\n".join(load(site, write_files(tmp_path, {"feed": text}) / "feed").notes)
    assert "1 submissions refer to something that it lacks" in notes
    assert "is cut short" in notes
    assert {team: it["score"]["total_time"] for team, it in site.rows().items()} == {
        "1": 30,
        "2": 0,
    }
    assert site.rows("jury")["2"]["score"]["total_time"] == 250
    assert site.api("state").json["finalized"] == instant(310)
    assert site.api("clarifications").json == []
    assert [it["to_team_id"] for it in site.api("clarifications", "jury").json] == [None, "1"]
    assert site.browser("jury").get("/contests/c/jury/ceremony").status_code == 200
    assert site.load(tmp_path / "feed").changes == 0


def test_a_feed_in_a_package_takes_its_problems_accounts_and_options(new_site, tmp_path):
    site = new_site()
    team = {"username": "team1", "password": password_of("team1"), "type": "team", "team_id": "1"}
    files = {
        "event-feed.ndjson": feed("2023-06"),
        "config/contest.yaml": "name: Planned\nduration: 1:00:00\npenalty-time: 1",
        "config/accounts.json": json.dumps([team]),
    } | {f"config/a/{name}": it for name, it in PROBLEM.items()}
    load(site, write_files(tmp_path / "past", files))
    assert site.api("problems/a", "team1").json["test_data_count"] == 2
    assert site.rows()["1"]["score"]["total_time"] == 21


@pytest.mark.parametrize("root", ["/api", "/api/2026-01"])
def test_our_own_feed_gives_the_same_standings(one_site, new_site, tmp_path, root):
    for minute, given in enumerate(["WA", "AC", "CE", "AC", "TLE", "AC"]):
        one_site.submit(f"team{minute // 2 + 1}", verdict=given, at=minute * 50)
    one_site.adjust("team-status", team="2", status="hidden")
    one_site.go_to(400)
    address, auth = f"{root}/contests/c/event-feed?stream=false", ("admin", password_of("admin"))
    (tmp_path / "feed").write_bytes(one_site.app.test_client().get(address, auth=auth).data)
    expected = one_site.rows(), one_site.rows("jury")
    other = new_site()
    load(other, tmp_path / "feed")
    assert (other.rows(), other.rows("jury")) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "describes no contest"),
        ("<contest>\n", "line 1: is not an event"),
        (feed("2023-06").replace("\n\n", "\n{\n", 1), "line 2: is not an event"),
        (feed("2023-06").replace('"TLE"', '"WAT"'), "no judgement type 'WAT'"),
        (feed("2023-06").replace('"5:00:00"', "[]"), "duration: expected text"),
    ],
    ids=range(5),
)
def test_what_is_not_a_feed_is_refused(tmp_path, text, cause):
    with pytest.raises(PackageError, match=cause):
        open_contest_package(write_files(tmp_path, {"feed": text}) / "feed").__enter__()


def test_others_write_while_a_history_is_stored_and_nobody_sees_half_of_it(site, monkeypatch):
    monkeypatch.setattr(history, "BATCH_ROWS", 2)
    runs = [(str(n), "1", "a", n, verdict("WA")) for n in range(1, 6)]
    package = site.package("past", history_files(*runs))

    def meanwhile(steps, _total, title):
        for place, step in enumerate(steps):
            if title == "Storing submissions" and place == 3:
                site.submit("team1", verdict="AC")
                assert site.api("state", "admin", "past").status_code == 404
                raise KeyboardInterrupt
            yield step

    with pytest.raises(KeyboardInterrupt):
        site.load(package, progress=meanwhile)
    assert site.verdicts() == {"1": "AC"}
    assert "cut short" in command(site, "contests", "create", "past", "Past", status=1)
    site.load(package)
    assert site.verdicts("jury", "past") == dict.fromkeys("12345", "WA")


def test_the_lists_of_pc2_and_bapctools_are_read(tmp_path):
    files = {
        "config/contest.yaml": "name: Sample\nshort-name: Local Cup 9\nlength: 5:00:00\n"
        "start-time: 2030-06-01 18:30:00 PDT\n"
        "scoreboard-freeze: 01:00:00\nscoreboard-freeze-length: 1:00:00\n"
        "languages:\n- name: GNU C\nproblemset:\n- letter: A\n  short-name: a\n  rgb: #ff0000\n",
        "config/languages.yaml": "cpp:\n  name: C++\n  compile: g++\n",
    } | {f"config/a/{name}": it for name, it in PROBLEM.items()}
    for more in ({}, {"config/problemset.yaml": "problems:\n- {letter: Z, short-name: a}"}):
        with open_contest_package(write_files(tmp_path, files | more)) as package:
            assert package.contest.id == "Local-Cup-9"
            assert package.contest.schedule.freeze - package.contest.schedule.start == 4 * 3600_000
            assert [it.label for it in package.problems] == ["Z" if more else "A"]
