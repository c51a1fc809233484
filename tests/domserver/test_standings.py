"""What the jury's decisions do to the standings, through the real forms and the API."""

import csv
import io
import json
import random
import re

import pytest

from domserver.auth.audience import JURY, PUBLIC
from domserver.live.boards import Board
from domserver.queries.contests import get_contest
from judgehost.contract import messages
from tests.domserver.site import instant, passing
from tests.packages import SCORED_TESTS, scored_problem

LARGE, SMALL = SCORED_TESTS


def penalties(site, user=None):
    return {team: row["score"]["total_time"] for team, row in site.rows(user).items()}


def marked_first(site, user=None):
    page = site.browser(user).get("/contests/c/scoreboard").text
    return re.findall(r'data-team="(\w+)".*cell first', page)


def test_a_rejudge_leaves_one_team_first(site):
    site.submit("team1", verdict="WA", at=10)
    site.submit("team2", verdict="AC", at=20)
    assert marked_first(site) == ["2"]
    site.rejudge("AC", "AC", problem="a")
    assert marked_first(site) == site.awards()["first-to-solve-a"] == ["1"]


def test_first_to_solve_waits_for_an_earlier_submission(site):
    site.submit("team1", at=1)
    earlier = site.host.claim()
    site.submit("team2", verdict="AC", at=2)
    assert marked_first(site) == []
    assert "first-to-solve-a" not in site.awards()
    site.host.report(earlier, "TLE")
    assert marked_first(site) == site.awards()["first-to-solve-a"] == ["2"]


def test_an_early_submission_that_becomes_right_drops_the_later_penalties(site):
    for minute, verdict in ((10, "TLE"), (20, "TLE"), (30, "AC")):
        site.submit("team1", verdict=verdict, at=minute)
    assert (site.rows()["1"]["problems"][0]["num_judged"], penalties(site)["1"]) == (3, 70)
    site.rejudge("AC", until="0:15:00")
    assert (site.rows()["1"]["problems"][0]["num_judged"], penalties(site)["1"]) == (1, 10)


def test_rejudging_reports_overlaps_yields_to_new_work_and_uses_the_newest_version(site):
    site.submit("team1", verdict="WA")
    site.submit("team2")
    outdated = site.host.claim()
    site.load(site.package(files={"problems/a/data/secret/1.ans": "0\n"}))
    for queued, overlap in ((1, 1), (0, 2)):
        page = site.adjust("rejudge").text
        assert f"Queued {queued} to be judged again. {overlap} were in the queue" in page
    assert site.host.report(outdated, "WA") == 409
    site.submit("team3")
    tasks = list(iter(site.host.claim, None))
    assert [task.title[-1] for task in tasks] == ["2", "3", "1"]
    assert outdated.problem not in [task.problem for task in tasks]


def test_a_frozen_first_solve_shows_in_no_summary_and_gives_its_team_no_mark(site):
    site.submit("team1", verdict="AC", at=250)
    for user in (None, "team1"):
        footer = re.search(r"(?s)<tfoot>.*", site.browser(user).get("/contests/c/scoreboard").text)[
            0
        ]
        assert re.findall(r'"problem">(.*?)<', footer)[::2] == ["0", "0", "1", "–"]
        assert marked_first(site, user) == []
        assert site.awards(user) == {}
    own = site.browser("team1").get("/contests/c/problems").text
    assert "cell solved" in own and "cell first" not in own


@pytest.mark.parametrize("extension", ["tsv", "csv", "html"])
def test_the_jurys_export_has_every_verdict_and_the_publics_no_frozen_one(one_site, extension):
    one_site.submit("team1", verdict="AC", at=257)
    jury = one_site.browser("jury")
    public, whole = (
        re.sub(
            r"(?s)<style>.*?</style>", "", jury.get(f"/contests/c/{part}results.{extension}").text
        )
        for part in ("", "jury/")
    )
    assert "257" in whole and "257" not in public
    assert '<div class="cell pending' not in whole
    assert not re.search(r"<script|<link|src=", whole)


def test_results_tsv_ranks_by_solved_below_the_medals_and_not_below_the_median(new_site):
    site = new_site()
    site.load(site.package(teams=6, gold_medals=1, silver_medals=0, bronze_medals=0))
    for minute, (team, problem) in enumerate(["1a", "1b", "2a", "2b", "3a", "3b", "4a"], 1):
        site.submit(f"team{team}", problem, "AC", at=minute)
    assert site.browser().get("/contests/c/results.tsv").text.split("\n") == [
        "results\t1",
        "1\t1\tGold Medal\t2\t3\t2\t",
        "2\t2\tRanked\t2\t7\t4\t",
        "3\t2\tRanked\t2\t11\t6\t",
        "4\t\tHonorable\t1\t7\t7\t",
        "5\t\tHonorable\t0\t0\t0\t",
        "6\t\tHonorable\t0\t0\t0\t",
        "",
    ]


def test_names_stay_text_in_the_spreadsheet(new_site):
    site = new_site()
    names = ["=1+1", '@x,"y"', "Łódź"]
    teams = [{"id": str(n), "name": name} for n, name in enumerate(names, 1)]
    site.load(site.package(files={"teams.json": json.dumps(teams)}))
    content = site.browser().get("/contests/c/results.csv").data.decode("utf-8-sig")
    shown = {row["Team"] for row in csv.DictReader(io.StringIO(content))}
    assert shown == {"'=1+1", '\'@x,"y"', "Łódź"}


@pytest.mark.parametrize("status", ["disqualified", "hidden", "guest"])
def test_the_board_the_awards_and_the_teams_agree_on_a_status_and_its_undoing(site, status):
    site.submit("team1", verdict="AC", at=1)
    site.submit("team2", verdict="AC", at=2)
    before = site.ranking(), site.awards(), site.api("teams").json
    site.adjust("team-status", team="1", status=status)
    site.load()
    assert site.ranking() == [(1, "2"), (2, "3")]
    assert {team for teams in site.awards().values() for team in teams} == {"2"}
    assert site.api("teams/1").json["hidden"]
    assert ("Team 1" in site.browser().get("/contests/c/scoreboard").text) == (status == "guest")
    site.adjust("team-status", team="1", status="active")
    assert (site.ranking(), site.awards(), site.api("teams").json) == before


def test_categories_have_rankings_first_solves_and_medals_of_their_own(empty_site):
    site = empty_site
    groups = [
        {"id": "pro", "name": "Companies", "sortorder": 1},
        {"id": "old", "name": "Alumni", "medals": False},
    ]
    teams = [
        {"id": str(n), "name": f"Team {n}", "group_ids": it}
        for n, it in enumerate([["pro"], ["old"], []], 1)
    ]
    site.load(
        site.package(files={"groups.json": json.dumps(groups), "teams.json": json.dumps(teams)})
    )
    for team in (1, 2, 3):
        site.submit(f"team{team}", verdict="AC", at=team)
    assert site.ranking() == [(1, "2"), (2, "3")]
    assert site.ranking(query="?sortorder=1") == [(1, "1")]
    awards = site.awards()
    assert (awards["first-to-solve-a"], awards["first-to-solve-a-ranking-1"]) == (["2"], ["1"])
    assert (awards["winner"], awards["gold-medal"]) == (["2"], ["3"])
    assert marked_first(site, "team1") == ["1"]


def test_a_voided_problem_counts_for_nobody_until_that_is_undone(site):
    site.submit("team2", "a", "AC", at=5)
    site.submit("team3", "b", "AC", at=9)
    site.adjust("void", problem="a", voided="true")
    assert site.ranking() == [(1, "3"), (2, "1"), (2, "2")]
    assert "first-to-solve-a" not in site.awards()
    site.adjust("void", problem="a", voided="false")
    assert site.ranking()[0] == (1, "2")


def test_an_outage_shifts_times_the_freeze_and_the_end_and_can_be_undone(site):
    for team, minute in (("team2", 110), ("team1", 120), ("team3", 310)):
        site.submit(team, verdict="AC", at=minute)
    site.submit("team1", "b", "AC", at=260)
    site.go_to(311)
    before = site.rows(), site.rows("jury"), site.api("state").json
    site.adjust("outages", begin=instant(100), end=instant(130))
    assert penalties(site, "jury") == {"1": 330, "2": 100, "3": 280}
    assert penalties(site) == {"1": 100, "2": 100, "3": 0}
    site.adjust("release-freeze")
    assert penalties(site) == {"1": 330, "2": 100, "3": 0}
    assert site.awards()["first-to-solve-a"] == ["2"]
    assert site.api("state").json["ended"] is None
    assert "overlaps" in site.adjust("outages", 400, begin=instant(129), end=instant(140)).text
    site.adjust("outages/restore", begin=site.call(get_contest, "c", JURY).schedule.outages[0][0])
    assert (site.rows(), site.rows("jury"), site.api("state").json) == before


def test_extra_time_counts_stays_frozen_and_holds_the_thaw_back(site):
    site.load(site.package(scoreboard_thaw_time=instant(300)))
    site.adjust("team-window", team="1", extra_time="0:30:00")
    site.submit("team1", "b", "AC", at=241)
    for team in ("team1", "team2"):
        site.submit(team, verdict="AC", at=320)
    assert penalties(site, "jury") == {"1": 561, "2": 0, "3": 0}
    assert site.verdicts() == {}
    site.adjust("thaw", 409)
    assert site.browser().get("/contests/c/problems/a/").status_code == 200
    site.go_to(330)
    assert penalties(site)["1"] == 561
    site.adjust("team-window", team="1", undo="1")
    assert penalties(site)["1"] == 241


def test_more_time_after_a_thaw_freezes_again(site):
    site.submit("team1", verdict="AC", at=250)
    site.go_to(301)
    site.adjust("thaw")
    site.adjust("team-window", team="2", extra_time="1:00:00")
    site.go_to(400)
    assert site.verdicts() == {}


def test_statements_show_only_inside_ones_own_window(site):
    site.adjust("team-window", team="1", start=instant(400), duration="2:00:00")

    def readers(minute):
        site.go_to(minute)
        users = (None, "team1", "team2")
        found = [
            it for it in users if site.browser(it).get("/contests/c/problems/a/").status_code == 200
        ]
        assert found == [it for it in users if "Addition" in site.api("problems", it).text]
        return found

    assert readers(399) == []
    assert site.post_submission("team1").status_code == 403
    assert [readers(minute) for minute in (0, 400, 520)] == [
        ["team2"],
        ["team1"],
        [None, "team1", "team2"],
    ]
    site.submit("team1", verdict="AC", at=415)
    assert penalties(site, "jury")["1"] == 15
    assert site.api("submissions/1").json["contest_time"] == "0:15:00.000"


def test_a_window_keeps_what_is_not_changed_and_cannot_drop_submissions(site):
    site.submit("team1", verdict="WA", at=8)
    assert "submission 1 before" in site.adjust("team-window", 400, team="1", start=instant(9)).text
    site.adjust("team-window", team="2", start=instant(100))
    assert "has 5:10:00" in site.adjust("team-window", team="2", extra_time="0:10:00").text
    site.submit("team2", verdict="AC", at=405)
    assert penalties(site, "jury")["2"] == 305


def test_the_last_hour_of_an_early_window_is_frozen_too(site):
    site.adjust("team-window", team="1", duration="2:00:00")
    site.submit("team1", "a", "AC", at=59)
    site.submit("team1", "b", "AC", at=60)
    assert site.verdicts() == {"1": "AC"}
    site.adjust("outages", begin=instant(10), end=instant(30))
    assert site.verdicts() == {"1": "AC"}


def test_finalizing_says_what_blocks_it_and_then_locks_the_results(site):
    site.submit("team1")
    for _ in range(3):
        site.host.judge(messages.Failed("broken"))
    site.submit("team2")
    refusal = site.adjust("finalize", 409).text
    for blocker in ("time is over", "Not yet judged: submission 2", "judging error: submission 1"):
        assert blocker in refusal
    site.adjust("rejudge", verdict="JE")
    for _ in range(2):
        site.host.judge("AC")
    site.submit("team3", at=300)
    site.adjust("finalize")
    state = site.api("state").json
    assert state["finalized"] and not state["thawed"] and not state["end_of_updates"]
    for form, fields in {
        "rejudge": {},
        "void": {"problem": "a", "voided": 1},
        "options": {"penalty_time": 1},
    }.items():
        assert "is finalized" in site.adjust(form, 409, **fields).text
    assert site.post_submission("admin", team_id="1", time=instant(5)).status_code == 409
    site.adjust("thaw")
    assert site.api("state").json["end_of_updates"]
    site.adjust("unfinalize")
    site.adjust("void", problem="a", voided=1)


def test_options_apply_to_what_is_already_judged(site):
    for verdict in ("CE", "MLE", "AC"):
        site.submit("team1", verdict=verdict, at=10)
    assert penalties(site)["1"] == 30
    site.adjust("options", compile_error_penalty="true", penalty_time="7", icpc_verdicts="true")
    assert penalties(site)["1"] == 24
    assert (site.verdicts("team1")["2"], site.verdicts("jury")["2"]) == ("RTE", "MLE")
    assert "expected icpc or ioi or points" in site.adjust("options", 400, scoring="golf").text


def test_a_scored_contest_shows_the_same_score_everywhere(empty_site):
    site = empty_site
    site.load(
        site.package(files=scored_problem(large=70), scoreboard_type="score", ioi_score="best")
    )
    for outcome in (passing(SMALL), passing(LARGE), "CE"):
        site.submit("team1", verdict=outcome, at=5)
    assert [it["score"] for it in site.api("judgements").json] == [40, 70, 0]
    assert [it["max_score"] for it in site.api("problems").json] == [110, 100]
    assert site.rows()["1"]["score"] == {"score": 70, "time": 5}
    for page in ("problems", "scoreboard"):
        assert "◐</span> <span>70" in site.browser("team1").get(f"/contests/c/{page}").text
    assert "70 of 70" in site.browser("team1").get("/contests/c/submissions/2").text
    site.adjust("options", ioi_score="subtasks")
    assert marked_first(site) == ["1"]


def test_the_page_filters_searches_and_pages_with_the_own_team_in_view(new_site):
    site = new_site()
    teams = [
        {
            "id": str(n),
            "name": f"Café {250 - n:03}",
            "organization_id": "uv"[n % 2],
            "group_ids": ["g"] * (n < 5),
        }
        for n in range(1, 251)
    ]
    files = {
        "teams.json": json.dumps(teams),
        "groups.json": '[{"id": "g", "name": "G"}]',
        "organizations.json": '[{"id": "u", "name": "U"}, {"id": "v", "name": "V"}]',
    }
    site.load(site.package(files=files))

    def shown(query, user=None):
        page = site.browser(user).get(f"/contests/c/scoreboard?{query}").text
        return list(map(int, re.findall(r'<tr data-team="(\d+)"', page)))

    assert shown("") == list(range(250, 150, -1))
    assert shown("page=9") == list(range(50, 0, -1))
    assert shown("page=2", "team1") == [*range(150, 50, -1), 1]
    assert shown("group=g&organization=u") == [4, 2]
    assert shown("search=CAFE+01") == list(range(240, 230, -1))
    assert shown("group=nowhere") == []


@pytest.mark.parametrize("scoring", ["icpc", "ioi", "points"])
def test_after_any_course_of_events_the_live_boards_equal_a_rebuild(empty_site, scoring):
    site, chance = empty_site, random.Random(scoring)
    problems = {"problems.yaml": "[{id: a, label: A}]"}
    site.load(site.package(files=scored_problem() | problems, scoring=scoring))
    site.submit("team1", at=200)
    leases = []

    def report():
        outcome = chance.choice(
            ["CE", passing(), passing(SMALL), passing(LARGE), passing(SMALL, LARGE)]
        )
        site.host.report(leases.pop(chance.randrange(len(leases))), outcome)

    def team():
        return chance.choice("123")

    jury = site.browser("jury")

    def on_submission(form, **fields):
        jury.post(f"/contests/c/jury/submissions/{chance.randint(1, 8)}/{form}", **fields)

    events = [
        *[lambda: site.submit(f"team{team()}")] * 4,
        *[lambda: leases.extend(filter(None, [site.host.claim()]))] * 6,
        *[lambda: leases and report()] * 5,
        lambda: site.adjust("rejudge"),
        *[lambda: jury.post(f"/contests/c/jury/rejudgings/{chance.randint(1, 3)}", apply=1)] * 2,
        lambda: jury.get(f"/contests/c/jury/rejudgings/{chance.randint(1, 3)}"),
        lambda: on_submission("ignore", ignored=chance.random() < 0.5),
        lambda: on_submission("override", verdict=chance.choice(["AC", "WA"]), reason="why"),
        lambda: on_submission("override", undo=1),
        lambda: site.adjust("jury/review/hold", holds=chance.random() < 0.3),
        lambda: site.adjust(
            "team-status", team=team(), status=chance.choice(["active", "guest", "hidden"])
        ),
        lambda: site.adjust(
            "team-window", team=team(), extra_time=chance.choice(["0:00:00", "0:20:00"])
        ),
    ]

    def compare():
        contest = get_contest("c", JURY)
        for audience in (PUBLIC, JURY):
            rebuilt = Board(contest, audience)
            with site.hub.scoreboards.read(contest, audience) as live:
                assert list(live.ranking().standings.rows()) == list(
                    rebuilt.ranking().standings.rows()
                )
                assert (
                    +live.ranking().standings.timeline() == rebuilt.ranking().standings.timeline()
                )
                assert live.awards(live.ranking()) == rebuilt.awards(rebuilt.ranking())

    for step in range(120):
        site.go_to(200 + step)
        chance.choice(events)()
        site.call(compare)
    assert len(site.verdicts("jury")) > 5
