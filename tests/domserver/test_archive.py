import json

from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from domserver.cli import main
from domserver.queries.percentiles import distribution
from tests.domserver.site import instant
from tests.domserver.workspaces import call, failed, judging, passed, post, send, status
from tests.packages import TEST_NAMES


def archive(site, **fields):
    site.go_to(400)
    site.adjust("thaw")
    site.adjust("jury/archive", **fields)


def solve(site, user, cpu_s, **more):
    sent_id = send(site, user, **{"contest_id": None} | more)
    site.host.judge(judging(*(passed(name, cpu_s=cpu_s) for name in TEST_NAMES)))
    return sent_id


def slugs(site, query=""):
    return [it["slug"] for it in call(site, f"problems{query}", None).json]


def test_a_contest_moves_to_the_archive_only_after_its_thaw(site):
    assert "not over" in site.adjust("jury/archive", 409).text
    site.go_to(400)
    assert "still frozen" in site.adjust("jury/archive", 409).text
    assert slugs(site) == []
    archive(site)
    assert slugs(site) == ["a", "b"]
    assert "Print the sum" in site.browser().get("/archive/a/").text
    assert site.browser().get("/archive/a/secret/1.ans").status_code == 404

    before = site.api("scoreboard", "jury").json["rows"]
    sent_id = send(site, contest_id=None)
    site.host.judge(judging(passed("sample/1"), failed("secret/1")))
    shown = status(site, sent_id)
    assert (shown["summary"], shown["result"]["cases"]) == ("Wrong Answer on test 2 of 2", [])
    assert site.api("scoreboard", "jury").json["rows"] == before
    assert "scanf" in site.browser("team1").get(f"/practice/{sent_id}").text
    assert site.browser("team2").get(f"/practice/{sent_id}").status_code == 404

    site.adjust("jury/archive", feedback="failing_test")
    assert status(site, sent_id)["result"]["cases"][0]["expected"] == "50505\n"
    site.adjust("jury/archive/remove")
    assert slugs(site) == []


def test_search_tags_and_solved_marks(site):
    site.submit("team1", "b", "AC")
    archive(site)
    site.adjust("jury/archive/tags", tags_a="Graphs;  shortest  paths, graphs", tags_b="dp")
    assert slugs(site, "?tag=shortest paths") == slugs(site, "?search=GRAPH addition") == ["a"]
    assert slugs(site, "?search=contest c") == ["a", "b"]
    send(site, contest_id=None)
    site.host.judge("WA")

    def listed(mark, user="team1"):
        page = site.browser(user).get(f"/archive?mark={mark}").text
        return [slug for slug in "ab" if f'href="/archive/{slug}/"' in page]

    assert (listed("solved"), listed("tried"), listed("unsolved")) == (["b"], ["a"], ["a"])
    solve(site, "team1", 0.1)
    assert (listed("solved"), listed("solved", "team2")) == (["a", "b"], [])


def test_a_percentile_counts_each_others_best_practice_and_no_contest(site):
    solve(site, "team3", 0.001, contest_id="c")
    archive(site)
    own = solve(site, "team1", 0.2)
    assert status(site, own)["result"]["comparison"] is None
    for user, cpu_s in (("team2", 0.9), ("team2", 0.1), ("team3", 0.5), ("admin", 0.7)):
        solve(site, user, cpu_s)
    solve(site, "team1", 0.01)
    site.host.languages = {"cpp": "gcc 1"}
    solve(site, "team3", 0.01, language="cpp")
    comparison = status(site, own)["result"]["comparison"]
    assert (comparison["others"], comparison["time_s"]["beats_percent"]) == (3, 66.7)
    assert comparison["memory_kib"]["beats_percent"] == 50
    assert site.browser("team1").get(f"/practice/{own}").text.count('class="histogram"') == 2


def test_a_problem_is_closed_while_another_contest_uses_it(one_site):
    site = one_site
    site.load(site.package(files={"problems/b/data/secret/1.in": "50000 505\n"}))
    archive(site, feedback="failing_test")
    earlier = solve(site, "team1", 0.1)
    site.load(site.package("again", start_time=instant(500), scoreboard_freeze_duration=None))
    assert slugs(site) == ["a", "b"]
    site.go_to(500)
    assert slugs(site) == ["b"]
    assert post(site, contest_id=None).status_code == 404
    assert call(site, f"submissions/{earlier}").status_code == 404
    site.go_to(800)
    assert site.browser("admin").post("/contests/again/jury/archive").status_code == 303
    assert slugs(site) == ["again-a", "again-b", "a", "b"]


def test_a_private_contests_name_stays_out_of_the_archive(one_site):
    one_site.adjust("options", private="true")
    archive(one_site)
    for page in map(one_site.browser().get, ("/archive", "/archive/a/", "/api/problems/a")):
        assert "Addition" in page.text and "Contest c" not in page.text


def test_the_commands(one_site):
    def run(*arguments, exit_code=0):
        environment = {"DOMSERVER_DATA": one_site.settings.data}
        result = CliRunner().invoke(main, ["archive", *arguments], env=environment)
        assert result.exit_code == exit_code, result.output
        return result

    assert "not over" in run("add", "c", "--yes", exit_code=1).stderr
    one_site.go_to(400)
    one_site.adjust("thaw")
    run("add", "c", "--yes")
    run("tag", "b", "dp", "number theory")
    assert "no problem 'z'" in run("tag", "z", exit_code=1).stderr
    listed = json.loads(run("list", "--json").stdout)
    assert [it["tags"] for it in listed] == [[], ["dp", "number theory"]]
    run("remove", "c", "--yes")
    assert slugs(one_site) == []


@given(st.integers(0, 50), st.lists(st.integers(0, 50), min_size=1))
def test_a_histogram_holds_everyone_and_faster_is_never_worse(own, others):
    found = distribution(own, others)
    assert sum(found.bars) == len(others) + 1 and found.bars[found.own_bar] > 0
    assert 100 >= found.beats_percent >= distribution(own + 1, others).beats_percent >= 0
