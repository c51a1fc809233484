"""Verification on the server, edits of limits, languages, and what each kind of problem shows."""

import io
import re

import pytest

from domserver.actions.languages import discard_trials, start_trials
from domserver.auth.audience import JURY
from domserver.formats.sources import zip_sources
from domserver.live.timers import Timers
from domserver.queries.contests import get_contest
from domserver.queries.judging import list_alerts
from domserver.queries.verification import finished_trials
from judgehost.contract import messages
from judgehost.contract.faults import PackageError
from judgehost.contract.verdicts import Verdict
from judgehost.contract.verification import SolutionCheck, Verification
from tests.domserver.site import Host, judged
from tests.packages import RIGHT_C

WITH_SOLUTION = {"problems/a/submissions/accepted/a.c": RIGHT_C}
PAGE = "/contests/c/jury/prepare/problems/a"
MODERN = "problem_format_version: 2025-09\nname: Addition\nlimits: {time_limit: 1}\n"


def verified(*faults, **more):
    solution = SolutionCheck(
        name="accepted/a.c", verdict=Verdict.AC, cpu_s=(0.1, 0.2), faults=faults
    )
    return messages.Verified(Verification(**{"time_limit_s": 1, "solutions": (solution,)} | more))


def problem_of(site, task):
    return site.app.extensions["store"].blobs.problem(task.problem.sha256)


def modern(more="", **files):
    named = {"problem.yaml": MODERN + more, "problem_statement/problem.en.tex": None, **files}
    return {f"problems/a/{name}": content for name, content in named.items()}


def test_each_new_version_is_verified_and_faults_alert_the_jury(empty_site):
    site = empty_site
    site.load(site.package(files=WITH_SOLUTION))
    jury = site.browser("jury")
    assert "Being verified" in jury.get(PAGE).text
    site.host.judge(verified("secret/1 gives WA"))
    assert site.host.claim() is None
    assert "secret/1 gives WA" in jury.get(PAGE).text
    assert "Problem A of c fails its verification" in site.call(list_alerts)[0].message

    site.load(site.package(files=WITH_SOLUTION | {"problems/a/data/secret/1.ans": "1\n"}))
    assert site.call(list_alerts) == []
    outdated = site.host.claim()
    site.adjust("jury/prepare/problems/a", time_limit="3")
    assert site.host.report(outdated, verified()) == 409
    site.host.judge(verified(time_limit_s=3))
    page = jury.get(PAGE).text
    assert ">Sound<" in page and page.count("<circle class") == 2


def test_submissions_wait_for_a_derived_time_limit_which_then_stays(empty_site):
    site = empty_site
    files = {"problems/a/.timelimit": None}
    with pytest.raises(PackageError, match="no jury solution is there to derive"):
        site.load(site.package(files=files))
    site.load(site.package(files=files | WITH_SOLUTION))
    assert "time_limit" not in site.api("problems/a").json
    site.submit("team1")
    verification = site.host.claim()
    assert site.host.claim() is None
    site.host.report(verification, verified(time_limit_s=2, time_limit_is_derived=True))
    assert problem_of(site, site.host.claim()).limits.time_s == 2
    assert site.load(site.folder / "c").changes == 0
    site.load(site.package(files=files | {"problems/a/data/secret/1.ans": "1\n"}))
    assert site.api("problems/a").json["time_limit"] == 2


def test_verification_makes_way_for_a_team_without_using_a_try(empty_site):
    site, timers = empty_site, Timers()
    site.load(site.package(files=WITH_SOLUTION))
    for _ in range(4):
        verification = site.host.claim()
        assert isinstance(verification, messages.VerifyTask)
        site.submit("team1")
        site.now += 1000
        assert site.host.heartbeat(verification) == []
        site.call(timers.tick)
        assert site.host.heartbeat(verification) == [verification.lease]
        site.host.judge("AC")


def test_a_verification_that_keeps_failing_becomes_a_fault(empty_site):
    empty_site.load(empty_site.package(files=WITH_SOLUTION))
    for outcome in (messages.Failed("no sandbox"), "AC", messages.Failed("no sandbox")):
        empty_site.host.judge(outcome)
    assert "failed 3 times" in empty_site.browser("jury").get(PAGE).text
    empty_site.load(empty_site.package(files={"problems.yaml": "[{id: b, label: B}]"}))
    assert empty_site.call(list_alerts) == []


def test_the_jurys_edits_reach_the_judge_outlive_an_upload_and_can_be_undone(site):
    def judged_with():
        site.submit("team1")
        return problem_of(site, site.host.claim())

    original = judged_with()
    edits = {
        "time_limit": "2",
        "factor_for_java": "1.5",
        "all_tests": "on",
        "small_tests_first": "on",
    }
    site.adjust("jury/prepare/problems/a", **edits)
    assert "Java: 3 s" in site.browser().get("/contests/c/problems/a/").text
    small = {"problems/a/data/secret/2.in": "1 1\n", "problems/a/data/secret/2.ans": "2\n"}
    site.load(site.package(files=small))
    edited = judged_with()
    assert (edited.limits.time_s, edited.limits_for("java").time_s, edited.lazy) == (2, 3, False)
    assert [test.name for test in edited.tests] == ["sample/1", "secret/2", "secret/1"]
    site.adjust("jury/prepare/problems/a")
    assert (judged_with().limits, judged_with().lazy) == (original.limits, True)
    assert "seconds" in site.adjust("jury/prepare/problems/a", 400, time_limit="soon").text


def test_only_hosts_with_the_chosen_libraries_take_the_work(site):
    plain, rich = (Host(site, name, {"cpython3": "3.11"}) for name in ("plain", "rich"))
    plain.libraries, rich.libraries = {"cpython3": ("yaml",)}, {"cpython3": ("numpy", "yaml")}
    site.adjust("jury/prepare/languages/cpython3", libraries="numpy")
    site.submit("team1", name="a.py", language_id="cpython3")
    assert plain.claim() is None
    assert rich.claim().solution.libraries == ("numpy",)


def test_teams_are_offered_the_languages_that_some_host_has(one_site):
    def choices():
        return re.findall(
            r'<option value="(\w+)"', one_site.browser("team1").get("/contests/c/problems/a/").text
        )

    assert len(choices()) >= 20
    one_site.host.heartbeat()
    one_site.go_to(100)
    assert choices() == ["c"]


def test_a_trial_on_another_toolchain_changes_no_verdict(site):
    newer = Host(site, "newer", {"c": "gcc 2"})
    for host in (site.host, newer):
        host.heartbeat()
    assert "Hosts differ" in site.browser("jury").get("/contests/c/jury/prepare").text
    for _ in range(2):
        site.submit("team1", verdict="AC")
    keys = site.call(start_trials, site.call(get_contest, "c", JURY).key, "c", "gcc 2", 5)
    assert site.host.claim() is None
    for verdict in ("AC", "TLE"):
        newer.judge(verdict)
    results = site.call(finished_trials, keys)
    assert sorted((it.old[0], it.new[0]) for it in results) == [("AC", "AC"), ("AC", "TLE")]
    site.call(discard_trials, keys)
    assert site.verdicts() == {"1": "AC", "2": "AC"}
    site.submit("team1")
    assert newer.claim() is None


def test_an_interactive_problem_shows_its_interaction_and_never_its_files(new_site):
    site = new_site()
    files = {
        "output_validator/v.c": "",
        "data/sample/1.in": "hidden number\n",
        "data/sample/1.interaction": "<guess\n>5\n",
        "statement/problem.en.md": "Guess it.",
        "statement/problem.sv.md": "Gissa.",
    }
    site.load(site.package(files=modern("type: interactive\n", **files)))

    def get(rest):
        return site.browser().get(f"/contests/c/problems/a/{rest}")

    assert 'from-team">5<' in get("").text and "hidden number" not in get("").text
    assert get("sample/1.in").status_code == 404
    assert "Guess it." in get("").text and "Gissa." in get("?language=sv").text


def test_an_output_only_problem_takes_named_files_or_a_zip(empty_site):
    site = empty_site
    site.load(site.package(files=modern("type: submit-answer\n")))
    team, host = site.browser("team1"), Host(site, "any", {"output": "1"})
    assert "named like" in team.upload("answer.txt", b"3").text
    answer = messages.SourceFile("secret-1.out", b"5" * (5 << 20))
    for name, content in ((answer.name, answer.content), ("all.zip", zip_sources([answer]))):
        assert team.upload(name, content).status_code == 303
        assert host.claim().solution == messages.Solution("output", (answer,))
    outsider = site.browser().post(
        "/contests/c/problems/a/", files=(io.BytesIO(answer.content), "a")
    )
    assert outsider.status_code == 403


def test_a_problem_may_allow_only_some_languages_and_keeps_its_own_code_secret(new_site):
    site = new_site()
    site.load(site.package(files=modern("languages: [c]\n", **{"include/c/grader.c": "int key;"})))
    assert "It takes c." in site.post_submission("team1", name="a.py", language_id="python3").text
    output = "grader.c:1:5: error: conflicting types\n    1 | int key;\na.c:2:1: note: first here"
    site.submit("team1", verdict=judged("CE", compile_output=output))
    team, jury = (
        site.browser(it).get("/contests/c/submissions/1", follow_redirects=True).text
        for it in ("team1", "jury")
    )
    assert "the types do not fit" in team
    assert "first here" not in team and "int key" not in team
    assert "int key" in jury
