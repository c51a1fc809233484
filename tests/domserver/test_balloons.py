import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from domserver.actions.adjustments import set_ignored
from domserver.actions.contests import set_options
from domserver.auth.audience import JURY
from domserver.queries import balloons
from domserver.queries.contests import get_contest
from tests.domserver.desk import hall, queries_for, words_of
from tests.domserver.site import passing
from tests.packages import SCORED_TESTS, scored_problem

PAGE = "/contests/c/balloons"


@pytest.fixture
def site(empty_site):
    empty_site.load(empty_site.package(files=hall()))
    empty_site.key = empty_site.call(get_contest, "c", JURY).key
    return empty_site


def waiting(site):
    found = site.call(lambda: balloons.waiting(get_contest("c", JURY)))
    return [f"{it.seat}{it.problem.id}" for it in found]


def move(browser, step, team="1", more=""):
    return browser.post(f"{PAGE}/{step}?team={team}&problem=a{more}").status_code


def test_each_solve_earns_one_balloon_and_the_first_is_marked(site, monkeypatch):
    monkeypatch.setattr(balloons, "_BATCH", 2)
    site.submit("team2", at=1)
    earlier = site.host.claim()
    for team, problem, verdict in ("1", "a", "AC"), ("1", "a", "AC"), ("3", "a", "WA"):
        site.submit(f"team{team}", problem, verdict, at=2)
    runner = site.browser("runner")
    assert "A1 Team 1 0:02:00 Take" in words_of(runner.get(PAGE))
    site.host.report(earlier, "WA")
    site.submit("team3", "b", "AC")
    site.submit("team2", "a", "AC")
    assert waiting(site) == ["A1a", "B3b", "A2a"]
    page = runner.get(PAGE)
    assert re.findall(r"Team (\d) \S+ First to solve", words_of(page)) == ["1", "3"]
    assert re.search('fill="#f+0+"', page.text)
    assert re.findall(r"Team \d", words_of(runner.get(f"{PAGE}?seats=b"))) == ["Team 3"]


def test_of_runners_who_share_an_account_only_one_gets_a_balloon(site):
    site.submit("team1", verdict="AC")
    both = [site.browser("runner"), site.browser("runner")]
    with ThreadPoolExecutor() as pool:
        statuses = list(pool.map(lambda it: move(it, "take"), both))
    assert sorted(statuses) == [303, 409] and waiting(site) == []
    mine, other = both if statuses[0] == 303 else both[::-1]
    assert "With you" in mine.get(PAGE).text and "With other runners" in other.get(PAGE).text
    assert [move(mine, it) for it in ("take", "deliver", "deliver", "take")] == [303] * 3 + [409]
    assert move(other, "undo") == 409 and "Delivered last" in other.get(PAGE).text
    assert move(other, "undo", more="&delivered=1") == 303 and waiting(site) == ["A1a"]


def test_nothing_on_the_page_tells_of_a_frozen_solve(site):
    site.submit("team3", "b", "AC", at=239)
    site.submit("team1", verdict="AC", at=240)
    site.submit("team2", verdict="WA")
    assert waiting(site) == ["B3b"]
    for user in ("runner", "jury"):
        assert "A1" not in words_of(site.browser(user).get(PAGE))
        solved, unsolved = (
            site.browser(user).post(f"{PAGE}/take?team={team}&problem=a") for team in "12"
        )
        assert (solved.status_code, words_of(solved)) == (409, words_of(unsolved))
    site.go_to(300)
    site.adjust("thaw")
    assert waiting(site) == ["B3b", "A1a"]


def test_balloons_follow_what_counts(site):
    for team in "123":
        site.submit(f"team{team}", verdict="AC")
    runner = site.browser("runner")
    move(runner, "take", "3")
    for number in (1, 3):
        site.call(set_ignored, site.key, number, True)
    assert waiting(site) == ["A2a"] and "No longer solved" in runner.get(PAGE).text
    site.call(set_ignored, site.key, 1, False)
    site.adjust("team-status", team="2", status="disqualified")
    site.call(set_options, site.key, {"hide_scoreboard": True})
    assert waiting(site) == ["A1a"] and "First to solve" in runner.get(PAGE).text
    site.adjust("void", problem="a", voided="true")
    assert waiting(site) == []


def test_balloons_wait_for_held_verdicts_and_follow_a_rejudge(site):
    site.adjust("jury/review/hold", holds=True)
    for team in "123":
        site.submit(f"team{team}", verdict="AC")
    assert waiting(site) == []
    site.adjust("jury/review/hold", holds=False)
    assert waiting(site) == ["A1a", "A2a", "B3a"]
    site.rejudge("WA", team="1")
    assert waiting(site) == ["A2a", "B3a"]
    assert re.search(r"Team 2 \S+ First", words_of(site.browser("runner").get(PAGE)))


def test_a_partial_score_earns_no_balloon(new_site):
    site = new_site()
    site.load(site.package(files=hall() | scored_problem(), scoring="ioi"))
    site.submit("team1", verdict=passing(SCORED_TESTS[0]))
    site.submit("team2", verdict=passing(*SCORED_TESTS))
    assert waiting(site) == ["A2a"]


def test_more_balloons_take_no_more_queries(new_site):
    site = new_site()
    site.load(site.package(files=hall()))
    runner, counts = site.browser("runner"), []
    for team in "123":
        for problem in "ab":
            site.submit(f"team{team}", problem, "AC")
        move(runner, "take", team)
        counts.append(queries_for(site, runner, PAGE))
    assert len(set(counts)) == 1
