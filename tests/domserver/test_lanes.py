"""Who goes first, and the kinds of job."""

from collections import Counter
from contextlib import ExitStack

import pytest
from msgspec.structs import replace

from domserver.actions import judgehosts
from domserver.actions.review import set_paused
from domserver.actions.rota import CONTEST_STREAK, Rota
from domserver.auth.audience import JURY
from domserver.live.polls import Poll
from domserver.live.timers import Timers
from domserver.queries.contests import get_contest
from domserver.queries.judging import list_judgehosts, waiting_work
from domserver.queries.progress import progress_of
from domserver.queries.runs import run_results
from domserver.storage.models.queue import Lane
from domserver.storage.models.submissions import Mode
from judgehost.contract import messages
from judgehost.contract.messages import Scope
from tests.domserver.jobs import in_bulk, outside_the_contest
from tests.domserver.site import Host, judged
from tests.domserver.test_queue import alerts, wait


def order(host):
    return [task.title.split()[-1] for task in iter(host.claim, None)]


def pause(site, problem, is_paused):
    site.call(set_paused, site.call(get_contest, "c", JURY).key, problem, is_paused)


def test_contest_work_goes_before_all_that_waited_longer(site):
    for lane in (Lane.REJUDGE, Lane.PRACTICE):
        site.call(in_bulk, lane, 2)
    site.go_to(30)
    numbers = [site.submit(team) for team in ("team1", "team2")]
    assert order(site.host) == [*numbers, "practice", "rejudge", "practice", "rejudge"]


def test_no_lane_starves():
    rota = Rota()
    shares = Counter(rota.next_lane(set(Lane)) for _ in range(7 * (CONTEST_STREAK + 1)))
    assert shares == {
        Lane.CONTEST: 7 * CONTEST_STREAK,
        Lane.RUN: 4,
        Lane.PRACTICE: 2,
        Lane.REJUDGE: 1,
    }
    others = set(Lane) - {Lane.CONTEST}
    assert {rota.next_lane(others) for _ in range(8)} == others


def test_a_team_with_work_waiting_yields_to_others_but_not_for_ever(site):
    eager = [site.submit("team1") for _ in range(3)]
    soon, later = site.submit("team2", at=0.5), site.submit("team3", at=1.5)
    site.go_to(0)  # no backlog
    assert order(site.host) == [eager[0], soon, eager[1], later, eager[2]]


def test_a_host_is_kept_for_lanes_drained_and_enabled(one_site):
    site, admin = one_site, one_site.browser("admin")
    site.call(in_bulk, Lane.PRACTICE, 1)
    site.submit("team1")
    assert admin.post("/jury/judgehosts/host/lanes").status_code == 400
    admin.post("/jury/judgehosts/host/lanes", lane=["practice", "run"])
    task = site.host.claim()
    assert (task.title, site.host.claim()) == ("practice practice", None)
    wait(site, Timers(), 17, lambda: site.host.heartbeat(task))
    assert "drained or kept for other lanes" in alerts(site)[0]

    admin.post("/jury/judgehosts/host/lanes", lane=[it.word for it in Lane])
    admin.post("/jury/judgehosts/host/drain")
    assert (site.host.claim(), site.call(list_judgehosts)[0].shown_state) == (None, "draining")
    assert site.host.report(task, "AC") == 204
    assert ">drained<" in admin.get("/jury/judgehosts/host").text
    admin.post("/jury/judgehosts/host/enable")
    assert site.host.claim()


def test_a_revoked_hosts_work_is_free_at_once(one_site):
    one_site.submit("team1")
    one_site.host.claim()
    one_site.call(judgehosts.revoke_judgehost, "host")
    assert Host(one_site, "other").claim()


def test_work_is_found_behind_any_amount_that_a_host_cannot_take(site):
    site.call(in_bulk, Lane.CONTEST, 30, "b")
    site.call(in_bulk, Lane.CONTEST, 20, "a", "java")
    pause(site, "b", True)
    number = site.submit("team1")
    counts = [(it.problem_id, it.language, it.jobs) for it in site.call(waiting_work, 25)]
    assert counts == [("b", "c", 25), ("a", "java", 20), ("a", "c", 1)]
    assert order(site.host) == [number]


def test_report_11_a_paused_problem_waits_without_an_alert_and_is_judged_after(one_site):
    site = one_site
    pause(site, "a", True)
    number = site.submit("team1", at=10)
    wait(site, Timers(), 17, site.host.heartbeat)
    assert (site.host.claim(), alerts(site)) == (None, [])
    site.go_to(40)
    pause(site, "a", False)
    site.host.judge("AC")
    assert (site.verdicts(), site.rows()["1"]["score"]["total_time"]) == ({number: "AC"}, 10)


@pytest.mark.parametrize(("later_s", "passes"), [(1, True), (6, False)])
def test_a_host_prefers_what_it_has_cached_within_bounds(new_site, later_s, passes):
    site = new_site()
    site.load(site.package(files={"problems/b/data/secret/1.in": "50505 0\n"}))
    first = site.submit("team1", "a")
    second = site.submit("team2", "b", at=later_s / 60)
    cached = frozenset({site.call(waiting_work)[1].manifest})
    claim = messages.Claim(site.host.languages, cached=cached)
    assert site.host.post("/claim", claim).json["title"].split()[-1] == (
        second if passes else first
    )


def test_only_a_host_that_can_take_it_is_woken_and_first_one_with_the_data(one_site):
    site, plain = one_site, messages.Claim({"c": "gcc 1"})
    site.submit("team1")
    has_data = replace(plain, cached=frozenset({site.call(waiting_work)[0].manifest}))
    polls = Poll(1, has_data), Poll(2, plain), Poll(3, has_data, lanes=set())
    hub = site.hub.polls
    with hub.open(polls[0]), hub.open(polls[1]), hub.open(polls[2]):
        site.call(hub.wake_for_waiting_work)
    assert [it.woken.is_set() for it in polls] == [True, False, False]


def test_hosts_are_told_to_preload_from_a_day_before_the_start_to_the_end(one_site):
    def told(minute):
        one_site.go_to(minute)
        client = one_site.app.test_client()
        return len(client.get(f"{messages.API_PATH}/preload", headers=one_site.host.headers).json)

    assert [told(minute) for minute in (-25 * 60, -60, 100, 301)] == [0, 2, 2, 0]


def test_under_a_backlog_new_work_gets_its_samples_early_and_keeps_its_place(site):
    site.call(in_bulk, Lane.CONTEST, 12)
    wrong, right = site.submit("team1", at=1), site.submit("team2")
    tasks = [site.host.claim() for _ in range(4)]
    assert [it.scope for it in tasks] == [Scope.SCREENING, Scope.NEEDED] * 2
    site.host.report(tasks[0], "WA")
    site.host.report(tasks[2], messages.Screened())
    assert site.verdicts() == {wrong: "WA"}
    assert order(site.host) == ["contest"] * 10 + [right]


def test_a_long_job_of_another_lane_makes_way_but_not_for_ever(one_site):
    site, timers, interrupted = one_site, Timers(), []
    site.call(in_bulk, Lane.REJUDGE, 1)
    for _ in range(4):
        task = site.host.claim()
        site.submit("team1")
        wait(site, timers, 4, lambda task=task: site.host.heartbeat(task))
        interrupted.append(site.host.heartbeat(task) == [task.lease])
        site.host.judge("WA")
    assert (interrupted, alerts(site)) == ([True, True, True, False], [])


def test_a_test_run_is_stored_with_its_output_and_counts_for_nothing(site):
    key = site.call(outside_the_contest, "team1", Mode.RUN, b"4 5")
    task = site.host.claim()
    assert (task.scope, task.own_input, site.call(run_results, key)) == (
        Scope.TEST_RUN,
        b"4 5",
        None,
    )
    site.host.report(task, "AC")  # of the problem's tests, which a run must not have touched
    assert site.call(run_results, key) is None
    test = replace(judged("AC").tests[0], name="own input", output="9\n")
    site.host.judge(replace(judged("AC"), tests=(test,)))
    results = site.call(run_results, key)
    assert (results.verdict, results.tests, results.unchecked) == ("AC", [test], {"own input"})
    assert (site.verdicts("jury"), alerts(site)) == ({}, [])


def test_failures_outside_a_contest_reach_the_jury_and_practice_can_be_retried(site):
    run = site.call(outside_the_contest, "team1", Mode.RUN)
    site.call(outside_the_contest, "team1")
    for _ in range(6):
        site.host.judge(messages.Failed("no luck"))
    assert site.call(run_results, run).verdict == "JE"
    jury = site.browser("jury")
    page = jury.get("/jury").text
    assert "A test run of Addition" in page and "Addition, outside a contest" in page
    assert jury.post("/jury/retry").status_code == 303
    assert [it.title.split()[0] for it in iter(site.host.claim, None)] == ["practice"]


def test_progress_gives_the_place_then_the_stage_and_each_change_is_heard_once(site):
    def stages():
        site.call(site.hub.progress.tick)
        found = site.call(progress_of, keys)
        return [found[key][-3:] for key in keys if key in found]

    heard = []
    site.hub.progress.listeners.append(lambda changed: heard.append(len(changed)))
    keys = [site.call(outside_the_contest, user) for user in ("team1", "team2")]
    assert stages() == stages() == [("waiting", 1, 0), ("waiting", 2, 0)]
    task = site.host.claim()
    assert stages() == [("compiling", None, 0), ("waiting", 1, 0)]
    beat = messages.Heartbeat(
        sandbox="test", slots=1, languages={}, leases=(task.lease,), tests_done={task.lease: 1}
    )
    site.host.post("/heartbeat", beat)
    assert stages()[0] == ("running", None, 1)
    site.host.report(task, "AC")
    assert (stages(), heard) == ([("waiting", 1, 0)], [2, 2, 1])


def test_as_many_polls_are_woken_as_there_are_jobs(site):
    site.call(in_bulk, Lane.REJUDGE, 9)
    polls = [Poll(number % 3, messages.Claim({"c": "gcc 1"})) for number in range(12)]
    with ExitStack() as held:
        for poll in polls:
            held.enter_context(site.hub.polls.open(poll))
        site.call(site.hub.polls.wake_for_waiting_work)
    assert sum(it.woken.is_set() for it in polls) == 9


def test_the_remaining_tests_are_all_those_of_the_judgements_own_version(one_site):
    site = one_site
    site.submit("team1")
    first = site.host.claim()
    site.host.report(first, "WA")
    site.load(site.package(files={"problems/a/data/secret/1.in": "50505 0\n"}))
    judgement = site.api("judgements", "jury").json[0]["id"]
    site.adjust("jury/submissions/1/remaining-tests", judgement=judgement)
    again = site.host.claim()
    assert (again.scope, again.problem) == (Scope.ALL, first.problem)


def test_a_run_beside_hidden_code_stores_only_its_verdicts(new_site):
    site = new_site()
    site.load(site.package(files={"problems/a/include/c/secret.h": "// swordfish\n"}))
    key = site.call(outside_the_contest, "team1", Mode.RUN)
    sample = replace(judged("RTE", message="swordfish").tests[0], output="swordfish")
    site.host.judge(replace(judged("RTE"), tests=(sample,)))
    results = site.call(run_results, key)
    assert (results.verdict, results.is_sealed) == ("RTE", True)
    assert "swordfish" not in str(results.tests)
