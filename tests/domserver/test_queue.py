import re
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from domserver.actions.claiming import Claimant, claim
from domserver.actions.judgehosts import revoke_judgehost
from domserver.live.timers import Timers
from domserver.queries.judging import list_alerts
from judgehost.contract import messages
from judgehost.contract.problem import Blob, Problem
from tests.domserver.site import Host, judged
from tests.packages import RIGHT_C


def wait(site, timers, seconds, each_second=lambda: None):
    for _ in range(seconds):
        site.now += 1000
        each_second()
        site.call(timers.tick)


def alerts(site):
    return [alert.message for alert in site.call(list_alerts)]


def test_a_task_has_all_that_a_host_needs(site):
    site.submit("team1")
    task = site.host.claim()
    assert task.solution == messages.Solution("c", (messages.SourceFile("a.c", RIGHT_C.encode()),))

    def fetch(blob):
        address = f"{messages.API_PATH}/blobs/{blob.sha256}"
        content = site.app.test_client().get(address, headers=site.host.headers).data
        assert Blob.of_bytes(content) == blob
        return content

    problem = msgspec.json.decode(fetch(task.problem), type=Problem)
    assert [fetch(test.answer) for test in problem.tests] == [b"3\n", b"50505\n"]
    assert site.host.claim() is None


def test_hosts_that_race_never_share_a_job(site):
    submitted = {site.submit("team1") for _ in range(20)}
    hosts = [Host(site, f"host{n}") for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        claimed = pool.map(lambda host: [task.title for task in iter(host.claim, None)], hosts)
    assert sorted(title.split()[-1] for titles in claimed for title in titles) == sorted(submitted)


def test_report_10_a_silent_hosts_work_goes_to_another_and_its_late_report_changes_nothing(site):
    timers, other = Timers(), Host(site, "other")
    number = site.submit("team1")
    lost = site.host.claim()
    wait(site, timers, 9)
    assert other.claim() is None
    wait(site, timers, 2)
    taken = other.claim()
    assert site.host.heartbeat(lost) == [lost.lease]
    assert site.host.report(lost, "WA") == 409
    assert other.report(taken, "AC") == 204
    assert site.verdicts() == {number: "AC"}
    assert alerts(site) == []


def test_a_host_that_may_be_gone_cannot_use_up_a_jobs_tries(site):
    def claim_after_waiting():
        return site.call(
            claim, Claimant(1, messages.Claim(site.host.languages), True), site.hub.rota
        )

    site.host.heartbeat()
    site.submit("team1", at=1)
    assert claim_after_waiting() is None
    site.host.heartbeat()
    site.host.report(claim_after_waiting(), messages.Failed("gone"))
    assert claim_after_waiting() is None
    assert site.host.claim()


def test_heartbeats_keep_a_lease(site):
    site.submit("team1")
    task = site.host.claim()
    wait(site, Timers(), 30, lambda: site.host.heartbeat(task))
    assert site.host.report(task, "AC") == 204


def test_a_repeated_report_and_another_hosts_report_change_nothing(site):
    number = site.submit("team1")
    task = site.host.claim()
    assert Host(site, "other").report(task, "TLE") == 409
    assert [site.host.report(task, verdict) for verdict in ("WA", "AC")] == [204, 409]
    assert site.verdicts() == {number: "WA"}


def test_three_failures_make_a_judging_error_without_penalty_which_the_jury_can_retry(site):
    number = site.submit("team1", at=10)
    for _ in range(3):
        assert site.verdicts() == {}
        site.host.judge(messages.Failed("the validator exited with 3\0"))
    assert site.host.claim() is None
    assert site.verdicts() == {number: "JE"}
    assert alerts(site) == [
        r"Judging failed 3 times, last on host: the validator exited with 3\x00"
    ]
    cell = site.rows()["1"]["problems"][0]
    assert (cell["num_judged"], cell["num_pending"]) == (0, 1)
    assert "validator" not in site.browser("team1").get(f"/contests/c/submissions/{number}").text

    jury = site.browser("jury")
    assert "1 alert<" in jury.get("/jury").text
    retry = re.search(r"/jury/alerts/\d+/retry", jury.get("/jury").text)[0]
    assert [jury.post(retry).status_code for _ in range(2)] == [303, 404]
    site.host.judge("AC")
    assert site.host.claim() is None
    assert site.verdicts() == {number: "AC"}
    assert site.rows()["1"]["score"]["total_time"] == 10
    assert alerts(site) == []


def test_work_that_kills_every_host_is_tried_only_three_times(site):
    timers = Timers()
    number = site.submit("team1")
    for _ in range(3):
        assert site.host.claim()
        wait(site, timers, 11)
    assert site.verdicts() == {number: "JE"}


@pytest.mark.parametrize("restarted", [True, False], ids=["server restarts", "database returns"])
def test_the_servers_own_downtime_uses_no_try(site, restarted):
    timers = Timers()
    number = site.submit("team1")
    for _ in range(4):
        assert site.host.claim()
        site.now += 60_000
        timers = Timers() if restarted else timers
        wait(site, timers, 12)
    site.host.judge("AC")
    assert site.verdicts() == {number: "AC"}


def test_a_host_that_judged_through_a_restart_keeps_its_lease(site):
    site.submit("team1")
    task = site.host.claim()
    site.now += 600_000
    wait(site, Timers(), 5)
    assert site.host.report(task, "AC") == 204


def test_a_stopping_host_uses_no_try(site):
    number = site.submit("team1")
    for outcome in [messages.Released()] * 5 + ["AC"]:
        site.host.judge(outcome)
    assert site.verdicts() == {number: "AC"}


def test_a_report_that_skips_a_test_is_never_accepted(site):
    site.submit("team1")
    whole = judged("AC")
    site.host.judge(msgspec.structs.replace(whole, tests=whole.tests[:1]))
    assert site.verdicts() == {}
    assert "secret/1 has no result" in alerts(site)[0]


def test_nul_bytes_in_messages_are_stored(site):
    number = site.submit("team1")
    site.host.judge(judged("WA", message="validator a\0b", compile_output="compiler a\0b"))
    page = site.browser("jury").get(f"/contests/c/jury/submissions/{number}").text
    assert r"compiler a\x00b" in page
    assert "validator a" in page


def test_a_contest_keeps_to_one_toolchain_until_an_admin_chooses_another(site):
    timers, newer = Timers(), Host(site, "newer", {"c": "gcc 2"})
    site.submit("team1", verdict="WA")
    site.submit("team1")
    assert newer.claim() is None
    wait(site, timers, 17, newer.heartbeat)
    assert "no judgehost offers c in the contest's version, gcc 1" in alerts(site)[0]
    site.browser("admin").post("/contests/c/jury/prepare/languages/c", toolchain="gcc 2")
    assert newer.claim()
    wait(site, timers, 1)
    assert alerts(site) == []


def test_a_host_takes_only_its_languages(site):
    site.submit("team1", source="print(3)", name="a.py", language_id="python3")
    assert site.host.claim() is None
    assert Host(site, "snake", {"python3": "PyPy 1"}).claim()


def test_a_withdrawal_alerts_the_jury_until_the_host_returns(site):
    for _ in range(2):
        site.host.heartbeat(withdrawn={"cpp": "the disk is full"})
    assert alerts(site) == ["host has stopped judging cpp: the disk is full"]
    site.host.heartbeat()
    assert alerts(site) == []


def test_a_dismissed_alert_stays_away(site):
    site.host.heartbeat(withdrawn={"cpp": "the disk is full"})
    site.browser("jury").post(f"/jury/alerts/{site.call(list_alerts)[0].key}/dismiss")
    site.host.heartbeat(withdrawn={"cpp": "the disk is still full"})
    assert alerts(site) == []


def test_a_revoked_token_and_another_protocol_are_refused(one_site):
    host, claim = one_site.host, messages.Claim({})
    for version, older in ((0, "judgehost"), (99, "domserver")):
        host.headers[messages.PROTOCOL_HEADER] = str(version)
        answer = host.post("/claim", claim)
        assert (answer.status_code, answer.json["message"].split()[-1]) == (426, f"{older}.")
    one_site.call(revoke_judgehost, "host")
    assert host.post("/claim", claim).status_code == 401


def test_report_9_work_whose_answer_was_lost_comes_back_soon_and_uses_no_try(site):
    def post(path, message):
        return site.host.post(path, msgspec.structs.replace(message, process="ab"))

    beat = messages.Heartbeat(sandbox="test", slots=1, languages=site.host.languages)
    number = site.submit("team1")
    for _ in range(4):
        assert post("/claim", messages.Claim(site.host.languages)).status_code == 200
        post("/heartbeat", beat)
        site.now += 5000
        site.host.heartbeat()  # of a process that started since, perhaps killed by this very job
        assert site.host.claim() is None
        post("/heartbeat", beat)
    site.host.judge("AC")
    assert (site.verdicts(), alerts(site)) == ({number: "AC"}, [])


def test_a_host_that_failed_leaves_the_job_to_a_busy_one_for_a_while(site):
    other = Host(site, "other")
    other.heartbeat()
    site.submit("team1")
    site.host.judge(messages.Failed("the disk is too small for this problem"))
    assert site.host.claim() is None
    other.judge(messages.Failed("so is this one"))
    site.now += 16_000
    assert other.claim()
