import heapq
import json
import random
import re
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families

from domserver.cli import main
from domserver.queries.capacity import slots_for
from domserver.queries.judging import list_judgehosts
from judgehost.contract import messages
from tests.packages import password_of

RULES = Path(__file__).parents[2] / "etc/prometheus-rules.yaml"


def scrape(site, user="jury"):
    return site.app.test_client().get("/api/metrics", auth=user and (user, password_of(user)))


def metrics(site):
    families = text_string_to_metric_families(scrape(site).text)
    samples = (sample for family in families for sample in family.samples)
    return {(it.name.removeprefix("juryroom_"), *it.labels.values()): it.value for it in samples}


def command(site, *arguments, status=0):
    result = CliRunner().invoke(main, arguments, env={"DOMSERVER_DATA": site.settings.data})
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.output


def test_metrics_tell_of_the_queue_verdicts_and_hosts_but_not_to_the_public(site):
    site.submit("team1", at=1)
    site.submit("team2")
    site.go_to(1.5)
    site.host.judge("AC")
    site.host.heartbeat(withdrawn={"cpp": "broken"})
    expected = {
        ("jobs_waiting", "contest"): 1,
        ("oldest_job_seconds", "contest"): 30,
        ("oldest_job_seconds", "practice"): 0,
        ("time_to_verdict_seconds", "contest", "95"): 30,
        ("judgehosts", "online"): 1,
        ("slots", "contest"): 1,
        ("judgehost_withdrawn_languages", "host"): 1,
        ("alerts",): 1,
    }
    assert expected.items() <= metrics(site).items()
    site.go_to(10)
    later = metrics(site)
    assert later["judgehost_up", "host"] == 0
    assert ("time_to_verdict_seconds", "contest", "95") not in later
    assert [scrape(site, user).status_code for user in (None, "team1")] == [401, 403]


@pytest.mark.full
def test_promtool_accepts_the_metrics_and_the_rules_which_name_only_those(one_site):
    one_site.submit("team1", verdict="AC")
    text = scrape(one_site).text
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
    subprocess.run(["promtool", "check", "rules", "--lint-fatal", RULES], check=True)
    assert set(re.findall(r"juryroom_\w+", RULES.read_text())) <= set(text.split())


def test_wanted_slots_rise_before_the_start_and_fall_after_the_end(one_site):
    def wanted(minute):
        one_site.go_to(minute)
        return metrics(one_site)["wanted_slots",]

    assert [wanted(minute) for minute in (-31, -29, 100, 301)] == [0, 1, 1, 0]


@pytest.mark.parametrize(("per_second", "cost_s", "wait_s"), [(0.5, 8, 10), (4, 5, 1)])
def test_the_estimate_is_the_fewest_slots_with_which_a_simulated_queue_keeps_up(
    per_second, cost_s, wait_s
):
    def share_late(slots):
        chance, free_at, now, late = random.Random(1), [0.0] * slots, 0.0, 0
        for _ in range(50_000):
            now += chance.expovariate(per_second)
            start = max(free_at[0], now)
            heapq.heapreplace(free_at, start + chance.expovariate(1 / cost_s))
            late += start - now > wait_s
        return late / 50_000

    slots = slots_for(per_second, cost_s, wait_s)
    assert share_late(slots) <= 0.05 < share_late(slots - 1)


def test_capacity_takes_measured_costs_and_a_past_contests_peak(one_site):
    site = one_site
    assert "no submissions" in command(site, "capacity", "c", "--like", "c", status=1)
    for number in range(12):
        site.submit(f"team{1 + number % 2}", at=number / 6)
        task = site.host.claim()
        site.now += 4000
        site.host.report(task, "WA")
    found = command(site, "capacity", "c", "--like", "c", "--teams", "200", "--json")
    assert [it["seconds"] for it in found["problems"]] == [4, 1.5]
    assert (found["peak_per_minute"], found["slots"]) == (600, slots_for(10, 2.75, 10))
    assert "by assumption" in command(site, "capacity", "c")


def test_the_queue_and_its_hosts_are_managed_from_a_terminal(one_site):
    site = one_site
    number = site.submit("team1")
    for _ in range(3):
        site.host.judge(messages.Failed("no luck"))
    assert command(site, "queue", "errors", "--json")[0]["submission"] == int(number)
    assert "9 of c has no" in command(site, "queue", "retry", "c", "9", status=1)
    assert "Queued 1" in command(site, "queue", "retry", "c", number)
    site.host.heartbeat()
    command(site, "judgehosts", "drain", "host", "--wait")
    (row,) = command(site, "queue", "list", "--json")
    assert (row["lane"], row["jobs"], row["held_up"]) == ("contest", 1, "no judgehost takes it")
    command(site, "judgehosts", "enable", "host")
    command(site, "judgehosts", "lanes", "host", "Contest,run")
    assert "at least one" in command(site, "judgehosts", "lanes", "host", "fast", status=1)
    assert "no judgehost" in command(site, "judgehosts", "drain", "ghost", status=1)
    (host,) = command(site, "judgehosts", "list", "--json")
    assert (host["state"], host["kept_for"]) == ("online", ["contest", "run"])
    site.host.judge("AC")
    assert site.verdicts() == {number: "AC"}


def test_the_page_shows_a_new_token_once_and_a_hosts_state(one_site):
    site, admin = one_site, one_site.browser("admin")
    page = admin.post("/jury/judgehosts", name="new").text
    token = re.search(r"judgehost join http://localhost (\w+)<", page)[1]
    site.host.headers["Authorization"] = f"Bearer {token}"
    state = {"clock_ms": site.now + 2500, "free_disk_mib": 2048, "untuned": ("swap",)}
    site.host.post("/heartbeat", messages.Heartbeat(sandbox="x", slots=1, languages={}, **state))
    assert site.call(list_judgehosts)[1].clock_offset == 2500
    page = admin.get("/jury/judgehosts/new").text
    assert all(it in page for it in ("+2.50 s", "2.0 GiB", "swap")) and token not in page
    assert admin.post("/jury/judgehosts", name="new").status_code == 409
