import re

import msgspec
import pytest
from sqlalchemy import event

from domserver.actions.accounts import add_account
from domserver.auth.hashing import hash_password
from domserver.storage import events
from domserver.storage.base import db
from domserver.storage.models.accounts import Role
from domserver.storage.models.log import EventKind
from judgehost.contract import messages
from tests.domserver.setting_up import command
from tests.domserver.site import judged, passing
from tests.packages import RIGHT_C, SCORED_TESTS, WRONG_C, password_of, scored_problem

FIXED_TEST = {"problems/a/data/secret/1.ans": "0\n"}


def text_of(response):
    main = response.text.partition("<main")[2]
    return " ".join(re.sub(r"<[^>]*>", " ", main).split())


def jury_page(site, address):
    response = site.browser("jury").get(f"/contests/c/jury/{address}")
    assert response.status_code == 200
    return response


def judgement_on(response):
    return re.search(r'name="judgement" value="(\w+)"', response.text)[1]


def published_since(site, position):
    logged = site.call(events.read_after, position)
    return [change for _, change in logged if change.kind is EventKind.JUDGEMENT]


def test_report_11_a_paused_problems_submissions_are_judged_later_with_their_own_time(site):
    site.adjust("jury/pause", problem="a", paused=True)
    site.submit("team1", at=10)
    assert site.host.claim() is None
    site.submit("team2", "b", verdict="AC", at=11)
    site.go_to(50)
    site.adjust("jury/pause", problem="a", paused=False)
    site.host.judge("AC")
    assert site.rows()["1"]["score"]["total_time"] == 10


def test_report_13_the_same_rejudge_twice_ends_in_one_current_judgement_each(site):
    for team in ("team1", "team2"):
        site.submit(team, verdict="WA")
    site.submit("team3")
    assert "Queued 2 to be judged again. 1 were in" in site.adjust("rejudge").text
    for _ in range(2):
        site.host.judge("AC")
    assert "Queued 0 to be judged again. 2 were in" in site.adjust("rejudge", verdict="WA").text
    assert "still being judged" in site.adjust("jury/rejudgings/1", 409, apply=1).text
    site.host.judge("AC")
    site.adjust("jury/rejudgings/1", apply=1)
    assert "applied already" in site.adjust("jury/rejudgings/1", 409, apply=1).text
    assert site.host.claim() is None
    assert [it["judgement_type_id"] for it in site.api("judgements").json] == ["AC"] * 3


def test_report_23_ceasing_to_hold_publishes_the_verdicts_that_waited(site):
    site.adjust("jury/review/hold", holds=True)
    position = site.call(events.last_id)
    for team in "123":
        site.submit(f"team{team}", verdict="AC")
    assert published_since(site, position) == []
    assert site.verdicts("team1") == site.verdicts("admin") == {}
    assert site.rows()["1"]["problems"][0]["num_pending"] == 1
    assert "Accepted" not in text_of(site.browser("team1").get("/contests/c/submissions/1"))
    site.adjust("options", hold_verdicts="false")
    assert len(published_since(site, position)) == 3
    assert site.verdicts() == dict.fromkeys("123", "AC")
    assert site.awards()["first-to-solve-a"] == ["1"]


def test_one_problems_verdicts_are_held_claimed_and_verified(site):
    site.call(add_account, "second", Role.JURY, hash_password(password_of("second")))
    site.adjust("jury/review/hold", holds=True, problem="a")
    for team, problem in (("team1", "a"), ("team2", "b"), ("team3", "a")):
        site.submit(team, problem, "AC")
    assert site.verdicts() == {"2": "AC"}
    first, second = site.browser("jury"), site.browser("second")
    pages = [it.post("/contests/c/jury/review/next").location for it in (first, second)]
    assert [page[-1] for page in pages] == ["1", "3"]

    held = judgement_on(first.get(pages[0]))
    assert "jury has claimed it" in second.post(f"{pages[0]}/verify", judgement=held).text
    second.post(f"{pages[0]}/claim", judgement=held, claims=True, take_over=1)
    assert second.post(f"{pages[0]}/verify", judgement=held, next=1).location == pages[1]
    assert site.verdicts() == {"1": "AC", "2": "AC"}
    site.go_to(400)
    assert "Not yet verified: submission 3." in site.adjust("finalize", 409).text


def test_nobody_verifies_a_verdict_that_they_have_not_seen(site):
    site.adjust("jury/review/hold", holds=True)
    site.submit("team1", verdict="WA")
    seen = judgement_on(jury_page(site, "review"))
    site.adjust("submissions/1/rejudge")
    site.host.judge("AC")
    site.adjust("jury/review/verify", 409, judgement=seen)
    site.adjust("jury/review/verify", judgement=judgement_on(jury_page(site, "review")))
    assert site.verdicts() == {"1": "AC"}


def test_a_preview_shows_the_changes_and_moves_and_teams_see_nothing_of_it(site):
    site.submit("team1", verdict="WA", at=10)
    site.submit("team2", verdict="AC", at=20)
    site.submit("team3", verdict="WA", at=30)
    site.load(site.package(files=FIXED_TEST))
    before = site.api("judgements", "team1").json, site.rows("jury")
    position = site.call(events.last_id)
    site.adjust("rejudge", mark="outdated")
    for verdict in ("AC", "AC", "WA"):
        site.host.judge(verdict)
    preview = text_of(jury_page(site, "rejudgings/1"))
    assert "1 of 3 would change" in preview
    assert "1 Wrong answer → Accepted".lower() in preview.lower()
    assert "2 → 1 ▲ Team 1 0 → 1 0 → 10 1 → 2 ▼ Team 2 1 20 2 → 3 ▼ Team 3" in preview
    assert (site.api("judgements", "team1").json, site.rows("jury")) == before
    assert published_since(site, position) == []
    site.go_to(400)
    assert "Neither applied nor discarded: rejudging 1." in site.adjust("finalize", 409).text
    assert "older version of the problem: submissions 1, 2, 3" in jury_page(site, "results").text

    site.adjust("jury/rejudgings/1", apply=1)
    assert site.ranking() == [(1, "1"), (2, "2"), (3, "3")]
    assert "older version" not in jury_page(site, "results").text
    assert "→" in text_of(jury_page(site, "rejudgings/1"))


def test_a_discarded_rejudging_stops_and_changes_nothing(site):
    for team in "123":
        site.submit(f"team{team}", verdict="WA")
    site.adjust("rejudge")
    site.host.judge("AC")
    running = site.host.claim()
    site.adjust("jury/rejudgings/1")
    assert site.host.report(running, "AC") == 409
    assert site.host.claim() is None
    assert set(site.verdicts().values()) == {"WA"}
    site.rejudge("TLE", team="1")
    assert site.verdicts()["1"] == "TLE"


def test_a_verdict_that_cannot_be_judged_again_stands(site):
    site.submit("team1", verdict="AC")
    site.rejudge(*[messages.Failed("broken")] * 3)
    assert site.verdicts() == {"1": "AC"}


def test_an_override_needs_a_reason_survives_a_rejudge_and_can_be_taken_back(site):
    site.submit("team1", verdict="TLE", at=10)
    form = "jury/submissions/1/override"
    assert "needs a reason" in site.adjust(form, 400, verdict="AC", reason=" ").text
    site.adjust(form, verdict="AC", reason="The host was overloaded")
    assert site.rows()["1"]["score"]["total_time"] == 10
    assert "overloaded" not in site.browser("team1").get("/contests/c/submissions/1").text
    site.rejudge("WA")
    assert site.verdicts() == {"1": "AC"}
    assert "the override stays" in jury_page(site, "rejudgings/1").text
    site.adjust(form, undo=1)
    assert site.verdicts() == {"1": "WA"}
    log = text_of(site.browser("jury").get("/jury/audit?search=OVERLOADED"))
    assert "admin 127.0.0.1 c Overrode the verdict of submission 1 with AC: The host was" in log
    assert "Took back" not in log


def test_an_override_stands_against_a_verdict_that_was_on_its_way(site):
    site.submit("team1")
    running = site.host.claim()
    site.adjust("jury/submissions/1/override", verdict="AC", reason="Seen on paper")
    assert site.host.report(running, "WA") == 204
    assert site.verdicts() == {"1": "AC"}


def test_an_override_gives_subtasks_their_scores(new_site):
    site = new_site()
    site.load(site.package(files=scored_problem(), scoring="ioi"))
    site.submit("team1", verdict=passing(SCORED_TESTS[0]))
    form = "jury/submissions/1/override"
    for scores, expected in (("", 0), ("12.5 40", 52.5)):
        site.adjust(form, verdict="WA", reason="r", scores=scores)
        assert site.rows()["1"]["score"]["score"] == expected
    for scores, why in (("61 0", "between 0 and 60"), ("1", "takes 2 scores"), ("1,5 2", "number")):
        assert why in site.adjust(form, 400, verdict="WA", reason="r", scores=scores).text
    site.adjust(form, verdict="AC", reason="r")
    assert site.rows()["1"]["score"]["score"] == 100


def test_an_ignored_submission_is_as_if_it_had_not_been_made(site):
    site.submit("team1", verdict="WA", at=10)
    site.submit("team1", verdict="AC", at=20)
    for ignored, time, listed in ((False, 40, 2), (True, 20, 1), (False, 40, 2)):
        site.adjust("jury/submissions/1/ignore", ignored=ignored)
        assert site.rows()["1"]["score"]["total_time"] == time
        assert len(site.api("submissions").json) == listed


def test_the_remaining_tests_are_added_and_the_verdict_stays(site):
    site.submit("team1", verdict="WA")
    page = jury_page(site, "submissions/1")
    assert "1 of 2 run" in page.text
    site.load(site.package(files=FIXED_TEST))
    site.adjust("jury/submissions/1/remaining-tests", judgement=judgement_on(page))
    site.host.judge("AC")
    page = jury_page(site, "submissions/1")
    assert "2 of 2 run" in page.text and "Run the remaining" not in page.text
    assert "1. sample/1 Wrong" in text_of(page)
    assert site.verdicts() == {"1": "WA"}
    answer = re.findall(r'href="([^"]*/2\.ans)"', page.text)[0]
    assert site.browser("jury").get(answer).text == "50505\n"


def test_a_submissions_page_shows_what_changed_since_the_last_try(one_site):
    one_site.submit("team1", source=WRONG_C.replace("\n", "\r\n"), name="old.c", verdict="WA")
    one_site.submit("team2", source="int other;")
    one_site.submit("team1", source=RIGHT_C)
    page = jury_page(one_site, "submissions/3").text
    assert re.findall(r'class="(added|removed)">.*?(a[+-]b)', page) == [
        ("removed", "a-b"),
        ("added", "a+b"),
    ]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", "4321"),
        ("problem=a&team=1", "31"),
        ("verdict=rejected", "21"),
        ("verdict=PENDING", "4"),
        ("since=0:20:00&until=0:40:00", "32"),
        ("judgehost=host&language=c", "321"),
        ("problem=B", "2"),
        ("language=java", ""),
    ],
)
def test_the_list_is_filtered(one_site, query, expected):
    made = (("1", "a", "WA"), ("1", "b", "TLE"), ("1", "a", "AC"), ("2", "a", None))
    for place, (team, problem, verdict) in enumerate(made, 1):
        one_site.submit(f"team{team}", problem, verdict, at=10 * place)
    page = jury_page(one_site, f"submissions?{query}").text
    assert "".join(re.findall(r'stretched-link" href="[^"]*/(\d+)"', page)) == expected


def test_a_slip_in_a_filter_is_named_and_not_taken_for_an_empty_list(one_site):
    one_site.submit("team1", verdict="WA")
    jury = one_site.browser("jury")
    for name in ("problem", "team", "language", "verdict", "judgehost"):
        page = jury.get(f"/contests/c/jury/submissions?{name}=SLIP")
        assert page.status_code in (400, 404) and 'role="search"' in page.text
        refused = jury.post("/contests/c/rejudge", **{name: "SLIP"})
        printed = command(one_site, "submissions", "list", "c", f"--{name}", "SLIP", status=1)
        for text in (text_of(page), text_of(refused), printed):
            assert re.search(f"no {name} [^.]*SLIP", text) and "There are none" not in text


def test_commands_take_a_problems_label_and_an_id_comes_first(one_site):
    def paused():
        return re.findall(r"(\w+) : Its judging", text_of(jury_page(one_site, "dashboard")))

    command(one_site, "problems", "order", "c", "B", "--relabel")
    command(one_site, "submissions", "pause", "c", "a")
    assert paused() == ["B"]
    command(one_site, "submissions", "pause", "c", "A")
    assert paused() == ["A", "B"]
    assert "It has A, B" in command(one_site, "tests", "list", "c", "C", status=1)


def timed(verdict, cpu_s, **more):
    report = judged("AC")
    last = msgspec.structs.replace(report.tests[-1], verdict=verdict, cpu_s=cpu_s, **more)
    first = msgspec.structs.replace(report.tests[0], cpu_s=0)
    return msgspec.structs.replace(report, tests=(first, last))


def test_the_dashboard_warns_of_a_failing_test_a_fast_run_and_close_calls(new_site):
    site = new_site()
    site.load(site.package(teams=5))

    def warnings():
        return text_of(jury_page(site, "dashboard")).partition("Verdicts over time")[0]

    for team in range(1, 6):
        assert "fail it" not in warnings()
        site.submit(f"team{team}", "a", timed("WA", 0.1))
        site.submit(f"team{team}", "b", timed("AC", 0.5))
    assert "A : 5 of the 5 teams that reach test secret/1 fail it" in warnings()
    assert "B :" not in warnings()
    for report in (
        timed("AC", 0.01),
        timed("AC", 0.95),
        timed("TLE", 1.05),
        timed("TLE", 1.05, was_stopped=True),
    ):
        site.submit("team1", "b", report)
    assert "The tests may be weak. See 11 " in warnings()
    assert "on either side. See 12 , 13 N" in warnings()
    site.load(site.package(files=FIXED_TEST, teams=5))
    assert "fail it" not in warnings()


def test_no_list_asks_more_of_the_database_for_more_rows(one_site):
    site = one_site
    jury = site.browser("jury")
    pages = ["dashboard", "submissions", "review", "rejudgings", "rejudgings/1", "results"]
    statements = []
    event.listen(
        site.call(lambda: db.engine), "before_cursor_execute", lambda *it: statements.append(it)
    )

    def count(address):
        jury.get(address)
        statements.clear()
        assert jury.get(address).status_code == 200
        return len(statements)

    def counts_after(rounds):
        site.adjust("jury/review/hold", holds=True, problem="b")
        for team in "123" * rounds:
            site.submit(f"team{team}", "a", "WA")
            site.submit(f"team{team}", "b", "WA")
        site.adjust("rejudge", problem="a")
        for task in list(iter(site.host.claim, None)):
            site.host.report(task, "AC")
        return [*(count(f"/contests/c/jury/{it}") for it in pages), count("/jury/audit")]

    assert counts_after(1) == counts_after(2)


def test_pages_outside_their_tabs_address_still_mark_it(one_site):
    one_site.submit("team1", verdict="WA")
    jury = one_site.browser("jury")
    one_site.browser("team1").post("/contests/c/clarifications", about="General", text="Why?")
    listed = jury.get("/contests/c/clarifications").text
    [question] = set(re.findall(r"/contests/c/jury/clarifications/[0-9a-f]{8,}", listed))
    tabs = {question: "Clarifications", "/jury/judgehosts/host": "Judging", "/jury/audit": "Audit"}
    for address, tab in tabs.items():
        assert re.findall(r'aria-current="page"\s*>\s*(\w+)', jury.get(address).text) == [tab]
