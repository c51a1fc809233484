import io
import random
import re

import pytest

from domserver.auth.audience import JURY
from domserver.queries import similarity as queries
from domserver.queries.contests import get_contest
from domserver.queries.teams import list_teams
from domserver.storage.base import db
from domserver.storage.models.log import AuditEntry
from tests.domserver.routes import all_routes
from tests.packages import write_problem
from tests.similarity_disguises import disguise
from tests.similarity_programs import function, solution

PAGE = "/contests/c/jury/similarity"
CASE = f"{PAGE}/cases/1"


def copied(source):
    return disguise(source, False, random.Random(0))


def ask(site, query, *arguments):
    return site.call(lambda: query(get_contest("c", JURY), *arguments))


def check(site):
    """The problem and the two parties of each case."""
    assert site.browser("jury").post(f"{PAGE}/check").status_code == 303
    rows = ask(site, queries.list_cases)
    return [(it.problem_label, it.first_name, it.second_name) for it in rows]


def evidence(site, case_id=1):
    return " ".join(ask(site, queries.get_case, case_id).case.evidence)


def plant(site, judged="AC"):
    site.submit("team1", verdict=judged, at=10, source=solution(1))
    site.submit("team3", verdict=judged, at=11, source=solution(3))
    site.submit("team2", verdict=judged, at=14, source=copied(solution(1)))
    assert check(site) == [("A", "Team 1", "Team 2")]


def add_source(site, content, name="leak.c", **form):
    fields = {"kind": "outside", "problem": "a"} | form
    return site.browser("jury").post(f"{PAGE}/sources", files=(io.BytesIO(content), name), **fields)


def test_only_a_confirmed_case_penalises_and_all_of_it_can_be_undone(site):
    site.adjust("team-status", team="2", status="guest")
    plant(site)
    before = site.rows("jury")
    jury, admin = site.browser("jury"), site.browser("admin")

    def penalise(is_given, status):
        answers = (
            jury.post(f"{CASE}/submissions/1", penalised=is_given),
            admin.post(f"{CASE}/disqualify", team="2", penalised=is_given),
        )
        assert [it.status_code for it in answers] == [status] * 2

    penalise("true", 409)
    assert "needs a note" in jury.post(f"{CASE}/decide", decision="confirmed", note=" ").text
    jury.post(f"{CASE}/decide", decision="confirmed", note="Same <b>bug</b>")
    assert site.rows("jury") == before
    assert ask(site, queries.count_open_cases) == 0
    assert jury.post(f"{CASE}/submissions/2", penalised="true").status_code == 400
    assert admin.post(f"{CASE}/disqualify", team="3", penalised="true").status_code == 400
    penalise("false", 409)

    penalise("true", 303)
    assert site.ranking() == [(1, "3"), (2, "1")]
    assert jury.post(f"{CASE}/decide", decision="dismissed", note="No").status_code == 409
    assert check(site) == [("A", "Team 1", "Team 2")]
    exported = jury.get(f"{CASE}/export").text
    assert "Same &lt;b&gt;bug" in exported and "Team 2 was disqualified for this" in exported
    assert not re.search(r'<script|<link| src=|href="[^#]', exported)

    penalise("false", 303)
    assert site.rows("jury") == before
    assert ask(site, list_teams, "2")[0].status == "guest"
    audit = site.call(lambda: [(it.actor, it.text) for it in db.session.query(AuditEntry)])
    assert ("jury", "Confirmed similarity case 1: Same <b>bug</b>") in audit
    assert ("admin", "Lifted the penalty on team 2 for similarity case 1") in audit


def test_the_results_page_mentions_cases_until_they_are_decided(one_site):
    site = one_site
    jury, results = site.browser("jury"), "/contests/c/jury/results"
    assert "Suspected copies" not in jury.get(results).text
    plant(site)
    mention = f'nobody has decided: 1. <a class="alert-link" href="{PAGE}">'
    assert mention in jury.get(results).text
    jury.post(f"{CASE}/decide", decision="dismissed", note="Twins")
    assert "Suspected copies" not in jury.get(results).text


def test_teams_see_none_of_it(one_site):
    site = one_site
    plant(site)
    for browser in (site.browser(), site.browser("team2")):
        for endpoint, method, address in all_routes(site.app):
            if endpoint.startswith("similarity."):
                answer = browser.get(address) if method == "GET" else browser.post(address)
                assert answer.status_code in (302, 401, 403), address


def test_another_check_keeps_decisions_and_withdraws_what_it_no_longer_finds(site):
    plant(site)
    site.browser("jury").post(f"{CASE}/decide", decision="dismissed", note="Twins")
    site.submit("team1", "b", source=solution(5))
    site.submit("team3", "b", source=solution(5))
    for _ in range(2):
        assert len(check(site)) == 2
        assert {(it.id, it.state) for it in ask(site, queries.list_cases)} == {
            (1, "dismissed"),
            (2, "open"),
        }
    for seed in (1, 5):
        add_source(site, solution(seed), kind="given", problem="")
    assert check(site) == [("A", "Team 1", "Team 2")]


@pytest.mark.full
def test_behaviour_is_told_and_orders_the_cases(new_site):
    site = new_site()
    problems = "".join(f"- {{id: {it}, label: {it.upper()}}}\n" for it in "abcd")
    package = site.package(files={"problems.yaml": problems}, teams=4)
    for name in "cd":
        write_problem(package / "problems" / name)
    site.load(package)
    for problem in "cd":
        site.submit("team2", problem, at=1, source=solution(problem).replace(b"    ", b"\t"))
    site.submit("team3", "a", source=solution(3))
    site.submit("team1", "a", source=solution(1))
    site.submit("team2", "a", source=solution(2))
    site.submit("team2", "a", at=4, source=solution(1))
    site.submit("team4", "a", at=100, source=solution(3))
    assert check(site) == [("A", "Team 1", "Team 2"), ("A", "Team 3", "Team 4")]
    close, far = (evidence(site, it.id) for it in ask(site, queries.list_cases))
    assert "99% of the working code of Team 2" in close and "within 3 minutes" in close
    assert "little in common with what Team 2 tried" in close
    assert "Team 2 indents with spaces, and elsewhere it indents with tabs" in close
    assert "Team 4 had not tried" in far and "within" not in far
    assert "127.0.0.1" not in close + far

    site.submit("team3", "b", source=solution(7))
    site.submit("team4", "b", source=solution(7))
    for team in ("team3", "team4"):
        assert site.browser(team, "10.0.0.7").upload("a.c", solution(team)).status_code == 303
    assert [it[1] for it in check(site)] == ["Team 3", "Team 3", "Team 1"]
    assert "flagged on problem B too" in (
        told := evidence(site, ask(site, queries.list_cases)[1].id)
    )
    assert "submitted from 10.0.0.7, and no other team did" in told


@pytest.mark.full
def test_a_change_of_language_is_told(one_site):
    for seed in (8, 9):
        one_site.submit("team2", "b", source=f"print({seed})", name="a.py", language_id="python3")
    one_site.submit("team1", source=solution(1))
    one_site.submit("team2", source=solution(1))
    check(one_site)
    assert "Team 2 used C and C++ for no other problem" in evidence(one_site)


def test_a_teams_library_does_not_count_but_a_copy_sent_twice_does(one_site):
    site = one_site
    site.submit("team1", verdict="AC", source=solution(1, library="flow"))
    site.submit("team2", verdict="AC", source=solution(2, library="flow"))
    assert check(site)
    site.submit("team2", "b", verdict="AC", source=solution(3, library="flow"))
    assert not check(site)
    for problem in "ab":
        site.submit("team3", problem, verdict="AC", source=solution(1, library="flow"))
    assert ("A", "Team 1", "Team 3") in check(site)


@pytest.mark.full
def test_a_problems_attachment_does_not_count(new_site):
    site = new_site()
    site.load(site.package(files={"problems/a/attachments/start.c": function("jury", "f", 40)}))
    for problem in "ab":
        for team in ("team1", "team2"):
            site.submit(team, problem, source=solution(team, library="jury"))
    assert check(site) == [("B", "Team 1", "Team 2")]


@pytest.mark.full
def test_a_leak_is_found_however_many_take_it(new_site):
    site = new_site()
    site.load(site.package(teams=12))
    for team in range(1, 13):
        site.submit(f"team{team}", source=solution(0 if team > 1 else 1))
    assert add_source(site, copied(solution(0))).status_code == 303
    takers = {second for _, first, second in check(site) if first == "leak.c"}
    assert takers == {f"Team {it}" for it in range(2, 13)}
    jury = site.browser("jury")
    assert "11 teams" in jury.get(PAGE).text
    assert "An outside source" in jury.get(CASE).text
    jury.post(f"{CASE}/decide", decision="confirmed", note="Leak")
    assert jury.post(f"{PAGE}/sources/1/remove").status_code == 409
    jury.post(f"{CASE}/decide", decision="open", note="Not sure")
    assert jury.post(f"{PAGE}/sources/1/remove").status_code == 303
    assert all(it.first_team_id for it in ask(site, queries.list_cases))


@pytest.mark.full
def test_a_source_that_would_stall_the_parser_is_left_out(one_site):
    one_site.submit("team3", source="a<" * 50_000, name="A.java", language_id="java")
    plant(one_site, judged=None)
    jury = one_site.browser("jury")
    page = jury.get(jury.post(f"{PAGE}/check").location).text
    assert "Submission 1 is left out: A.java is too tangled to parse." in page


def test_a_bad_source_is_refused(one_site):
    for content, form, cause in (
        (b" ", {}, "is empty"),
        (b"x" * (1 << 20) + b"x", {}, "larger than 1 MiB"),
        ("int a;".encode("utf-16"), {}, "UTF-16"),
        (b"int a;", {"name": "leak"}, "needs an extension"),
        (b"int a;", {"problem": ""}, "Choose the problem"),
        (b"int a;", {"problem": "z"}, "no problem"),
    ):
        assert cause in add_source(one_site, content, **form).text
    assert not ask(one_site, queries.list_sources)
