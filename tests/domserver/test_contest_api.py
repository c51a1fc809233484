import json
import re
from itertools import product

from domserver.api.contest import collections
from tests.domserver.site import START
from tests.packages import password_of


def test_the_api_is_at_both_addresses(one_site):
    client = one_site.app.test_client()
    for root in ("/api", "/api/", "/api/v4", "/api/v4/"):
        assert client.get(root).json["version"] == "2023-06"
        assert client.get(f"{root.rstrip('/')}/contests").json == [
            {
                "id": "c",
                "name": "Contest c",
                "shortname": "c",
                "formal_name": "Contest c",
                "start_time": "2030-03-17T17:00:00.000+00:00",
                "duration": "5:00:00.000",
                "scoreboard_freeze_duration": "1:00:00.000",
                "scoreboard_type": "pass-fail",
                "penalty_time": 20,
            }
        ]


def test_the_state_follows_the_clock(site):
    def passed():
        return {name: at[11:16] for name, at in site.api("state").json.items() if at}

    site.now = START - 1
    assert passed() == {}
    site.go_to(240)
    assert passed() == {"started": "17:00", "frozen": "21:00"}
    site.go_to(300)
    assert passed() == {"started": "17:00", "frozen": "21:00", "ended": "22:00"}


def test_each_element_of_a_collection_has_its_own_address(site):
    site.submit("team1", verdict="WA")
    kinds = ("judgement-types", "languages", "problems", "teams", "submissions", "judgements")
    for kind in kinds:
        items = site.api(kind).json
        assert items
        assert [site.api(f"{kind}/{item['id']}").json for item in items] == items
        for missing in ("zz", "9" * 30, "²", "%00"):
            assert site.api(f"{kind}/{missing}").json["code"] == 404


def test_problems_and_judgement_types(one_site):
    assert one_site.api("problems/a").json == {
        "id": "a",
        "label": "A",
        "name": "Addition",
        "ordinal": 0,
        "rgb": "#f00",
        "time_limit": 1,
        "test_data_count": 2,
    }
    types = one_site.api("judgement-types").json
    assert {it["id"] for it in types if it["penalty"]} == {"WA", "TLE", "MLE", "OLE", "RTE"}
    assert [it["id"] for it in types if it["solved"]] == ["AC"]


def test_collections_filter_by_ids(site):
    for team, problem in (("team1", "a"), ("team2", "a"), ("team2", "b")):
        site.submit(team, problem, "WA")
    assert [it["id"] for it in site.api("submissions?team_id=2&problem_id=a").json] == ["2"]
    assert [it["submission_id"] for it in site.api("judgements?submission_id=3").json] == ["3"]
    assert len(site.api("teams?organization_id=").json) == 3


def test_the_scoreboard(site):
    site.submit("team2", "a", "WA", at=5)
    site.submit("team2", "a", "AC", at=12.9)
    site.submit("team2", "b", at=13)
    rows = site.api("scoreboard").json["rows"]
    assert [(row["rank"], row["team_id"]) for row in rows] == [(1, "2"), (2, "1"), (2, "3")]
    assert rows[0]["score"] == {"num_solved": 1, "total_time": 32, "time": 12}
    assert rows[0]["problems"] == [
        {"problem_id": "a", "num_judged": 2, "num_pending": 0, "solved": True, "time": 12},
        {"problem_id": "b", "num_judged": 0, "num_pending": 1, "solved": False},
    ]


def test_ties_are_in_alphabetical_order_and_groups_rank_alone(empty_site):
    site = empty_site
    teams = [
        {"id": "1", "name": "Zebra", "group_ids": ["north"]},
        {"id": "2", "name": "Älg", "group_ids": ["north"]},
        {"id": "3", "name": "bee"},
        {"id": "4", "name": "Observer", "hidden": True},
        {"id": "5", "name": "Jury", "group_ids": ["staff"]},
    ]
    groups = [{"id": "north", "name": "North"}, {"id": "staff", "name": "Staff", "hidden": True}]
    site.load(
        site.package(files={"teams.json": json.dumps(teams), "groups.json": json.dumps(groups)})
    )
    assert list(site.rows()) == ["2", "3", "1"]
    assert [it["id"] for it in site.api("teams").json if it["hidden"]] == ["4", "5"]
    site.submit("team3", verdict="AC")
    north = site.api("scoreboard?group_id=north").json["rows"]
    assert [(row["rank"], row["team_id"]) for row in north] == [(1, "2"), (1, "1")]
    assert site.api("scoreboard?group_id=south").status_code == 404


def test_two_contests_with_the_same_ids_run_side_by_side(site):
    site.load(site.package("d", {"problems/a/data/secret/1.ans": "7\n"}, penalty_time=7))
    assert site.submit("team1", verdict="AC", at=10) == "1"
    assert site.submit("team1", verdict="WA", contest="d") == "1"
    assert site.submit("team2", verdict="WA", contest="d") == "2"
    assert site.submit("team2", verdict="AC", contest="d") == "3"
    assert site.verdicts() == {"1": "AC"}
    assert site.verdicts(contest="d") == {"1": "WA", "2": "WA", "3": "AC"}
    penalties = [
        {team: row["score"]["total_time"] for team, row in site.rows(contest=it).items()}
        for it in "cd"
    ]
    assert penalties == [{"1": 10, "2": 0, "3": 0}, {"1": 0, "2": 17, "3": 0}]
    for contest in "cd":
        site.submit("team3", contest=contest)
    assert site.host.claim().problem != site.host.claim().problem


def get(site, address, user=None):
    return site.app.test_client().get(address, auth=user and (user, password_of(user)))


def test_version_2026_01_spells_times_and_the_scoreboards_teams_anew(one_site):
    def newer(path):
        return get(one_site, f"/api/2026-01/contests/c/{path}").json

    one_site.submit("team2", "a", "WA", at=5)
    one_site.submit("team2", "a", "AC", at=72.9)
    one_site.adjust("team-status", team="3", status="guest")
    assert get(one_site, "/api/2026-01/").json["version"] == "2026-01"
    contest = newer("")
    assert contest["penalty_time"] == "0:20:00.000" and "shortname" not in contest
    main = contest["main_scoreboard_group_id"]
    assert [it["id"] for it in newer("groups")] == [main] and one_site.api("groups").json == []
    assert [it["group_ids"] for it in newer("teams")] == [[main], [main], []]
    first, second = newer(f"scoreboard?group_id={main}")["rows"]
    assert first["score"] == {"num_solved": 1, "total_time": "1:32:00.000", "time": "1:12:00.000"}
    assert (first["problems"][0]["time"], second["score"]["time"]) == ("1:12:00.000", None)
    assert [it["current"] for it in newer("judgements")] == [True, True]
    assert newer("problems/a")["memory_limit"] == 2048


def test_access_names_every_property_and_every_file_can_be_had(new_site):
    site = new_site()
    person = {"id": "p", "name": "Pat", "role": "coach", "team_ids": ["1"], "email": "p@a.example"}
    files = {
        "persons.json": json.dumps([person]),
        "problems/b/problem_statement/problem.en.pdf": "%PDF-1.4",
        "problems/b/attachments/a tool.py": "pass",
    }
    site.load(site.package(files=files))
    site.submit("team1", verdict="AC")
    hrefs = set()
    for root, user, strict in product(("/api", "/api/2026-01"), (None, "team1", "admin"), "01"):
        access = get(site, f"{root}/contests/c/access?strict={strict}", user).json
        named = {it["type"]: set(it["properties"]) for it in access["endpoints"]}
        assert ("runs" in named, "persons" in named) == (user == "admin",) * 2
        assert ("team_submit" in access["capabilities"]) == (user == "team1")
        assert ("shortname" in named["contest"]) == ((root, strict) == ("/api", "0"))
        feed = get(site, f"{root}/contests/c/event-feed?strict={strict}", user).text
        assert ('"accounts"' in feed) == bool(user and strict == "0")
        for event in map(json.loads, feed.splitlines()):
            assert event["data"].keys() <= named[event["type"]], event
        hrefs |= {(user, it) for it in re.findall(r'"href":"(.*?)"', feed)}
    assert len({href for _, href in hrefs}) == 3
    assert {get(site, f"/api/{href}", user).status_code for user, href in hrefs} == {200}


def test_accounts_are_seen_by_admins_and_their_owners(one_site):
    def usernames(user):
        return [it["username"] for it in one_site.api("accounts", user).json]

    assert usernames("admin") == ["admin", "jury", "team1", "team2", "team3"]
    assert [usernames(user) for user in (None, "jury", "team2")] == [[], ["jury"], ["team2"]]
    own = {"id": "team2", "username": "team2", "type": "team", "team_id": "2"}
    assert one_site.api("account", "team2").json == own
    assert one_site.api("account").status_code == 404


def test_long_lists_come_in_parts_and_runs_page_by_id(site, monkeypatch):
    for verdict in ("AC", "WA", "CE", "AC", "AC"):
        site.submit("team1", verdict=verdict)
    paths = ("submissions", "judgements", "runs", "languages", "submissions?team_id=2")
    whole = [site.api(path, "jury").json for path in paths]
    monkeypatch.setattr(collections, "CHUNK", 1)
    assert [site.api(path, "jury").json for path in paths] == whole
    runs, paged = whole[2], []
    assert [it["ordinal"] for it in runs] == [1, 2, 1, 1, 2, 1, 2]
    first = 0
    while page := site.api(f"runs?limit=2&first_id={first}", "jury").json:
        paged, first = paged + page, int(page[-1]["id"]) + 1
    assert paged == runs == [site.api(f"runs/{it['id']}", "jury").json for it in runs]
    assert site.api(f"runs?judgement_id={runs[2]['judgement_id']}", "jury").json == [runs[2]]
    assert site.api("runs", "team1").json == []
    assert site.api(f"runs/{runs[0]['id']}", "team1").status_code == 404
    assert site.api("runs?limit=x", "jury").status_code == 400


def test_the_jury_can_ask_for_what_the_public_sees(one_site):
    one_site.submit("team1", verdict="AC", at=250)
    for path in ("scoreboard", "awards"):
        public = one_site.api(path).json
        assert one_site.api(f"{path}?public=true", "jury").json == public
        assert one_site.api(path, "jury").json != public
