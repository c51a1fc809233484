import json
import re
import shutil
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from domserver import clock
from domserver.actions.contests import set_options
from domserver.auth.audience import JURY
from domserver.cli import main
from domserver.live.readiness import check_contest, check_server, problems, server
from domserver.queries.contests import get_contest
from domserver.queries.verification import ProblemStatus
from judgehost.contract import messages
from judgehost.contract.checks import Checks
from judgehost.contract.timing import narrow_margins
from judgehost.contract.verification import Margins, SolutionCheck, TimedRun, Verification
from tests.domserver.rosters import key_of, merge, text_of
from tests.domserver.site import Host

PAGE = "/contests/c/jury/readiness"
WIDE = Margins(TimedRun("accepted/a.c", "secret/1", 0.1, False), None)


def beat(host, **said):
    usual = {"sandbox": "isolate", "slots": 1, "languages": {"c": "gcc 1"}, "clock_ms": clock.now()}
    assert host.post("/heartbeat", messages.Heartbeat(**usual | said)).status_code == 200


def concerns(site):
    checked = site.call(lambda: [*check_contest(get_contest("c", JURY)), *check_server()])
    return [
        f"{it.level} {topic}: {it.text}"
        for topic, findings in checked
        for it in findings
        if it.level != "ok"
    ]


def verified_as(monkeypatch, site, *found):
    keys = site.call(lambda: list(problems.problem_statuses(get_contest("c", JURY))))
    statuses = [ProblemStatus("sound", it, "host", 1, None) for it in found]
    monkeypatch.setattr(
        problems, "problem_statuses", lambda _: dict(zip(keys, statuses, strict=True))
    )


def free_space(monkeypatch, mib):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=mib << 20))


def check(site, *arguments):
    return CliRunner().invoke(main, ["--data", site.settings.data, "check", *arguments])


@pytest.fixture
def ready(new_site, monkeypatch):
    site = new_site()
    site.load(site.package(files={"languages.json": '[{"id": "c"}]'}))
    site.spare = Host(site, "spare")
    beat(site.host)
    beat(site.spare)
    verified_as(monkeypatch, site, *[Verification(time_limit_s=1, margins=WIDE)] * 2)
    free_space(monkeypatch, 50_000)
    monkeypatch.setattr(server, "last_backup_time", lambda made=site.now: made)
    return site


def test_a_ready_contest(ready):
    assert concerns(ready) == []
    assert text_of(ready.browser("jury").get(PAGE)).startswith("Readiness Ready.")
    assert check(ready).exit_code == 0


def test_every_finding_leads_to_a_fix(empty_site):
    site = empty_site
    site.load(site.package(start_time=None))
    merge(site, {"a.csv": "Team,Login,Role\nFour,,\n,runner,balloons\n"})
    (site.settings.data_folder / server.DEMO_ACCOUNTS).touch()
    found = "\n".join(concerns(site))
    for expected in (
        "fault Settings: The contest has no start time",
        "warning Problems: A (Addition) has no solution",
        "No accepted solution has been timed on A, B.",
        "No balloon colour of its own: B.",
        "fault Teams: No account with a password: 1 of 4",
        "No seat to bring balloons",
        "fault Judgehosts: No judgehost is online",
        "No password: runner",
        "The demo's passwords",
        "No backup has been made",
    ):
        assert expected in found
    admin = site.browser("admin")
    items = re.findall(r'<li class="finding.*?</li>', admin.get(PAGE).text, re.S)
    assert all("<a " in it or "<code" in it or ">OK<" in it for it in items)
    for address in set(re.findall('href="(.*?)"', "".join(items))):
        assert admin.get(address).status_code == 200, address


def test_the_command_fails_on_a_fault(one_site):
    result = check(one_site, "c", "--json")
    assert result.exit_code == 1
    faults = [it for it in json.loads(result.stdout) if it["level"] == "fault"]
    assert "domserver judgehosts add NAME" in [it["fix"] for it in faults]
    assert all(it["fix"] for it in faults)


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ({"untuned": ("turbo",)}, "Judgehosts: Not tuned (turbo): spare"),
        ({"sandbox": "gvisor"}, "Judgehosts: They use different sandboxes"),
        ({"languages": {"c": "gcc 2"}}, "Languages: C differs (gcc 1, gcc 2)"),
        ({"clock_ms": 1000}, "s behind the server"),
        ({"free_disk_mib": 10}, "Disks: spare has 10 MiB free"),
        (
            {"calibration": messages.Calibration(program="p", first_s=1, recent_s=1.5)},
            "spare takes 50% more time",
        ),
    ],
)
def test_an_odd_judgehost(ready, said, expected):
    beat(ready.spare, **said)
    [found] = [it for it in concerns(ready) if "Alerts" not in it]
    assert expected in found


def test_a_language_that_no_host_judges_now(ready):
    for host in (ready.host, ready.spare):
        beat(host, languages={}, withdrawn={"c": "it is broken"})
    assert concerns(ready)[0].startswith("fault Languages: No judgehost online has the toolchain")


def test_faults_and_narrow_margins_of_problems(ready, monkeypatch):
    margins = Margins(TimedRun("accepted/a.c", "secret/1", 0.9, False), None)
    narrow = (*narrow_margins(Checks().timing, margins, 1), "there is no input validator")
    wrong = SolutionCheck(name="accepted/b.c", faults=("got WA",))
    verified_as(
        monkeypatch,
        ready,
        Verification(time_limit_s=1, margins=margins, warnings=narrow),
        Verification(time_limit_s=1, margins=WIDE, solutions=(wrong,)),
    )
    first, second, third = concerns(ready)
    assert first == "fault Problems: B (Addition): accepted/b.c: got WA."
    assert second == "warning Problems: A (Addition): there is no input validator."
    assert third.startswith("warning Time limits: A (Addition): accepted/a.c takes 0.900 s")


def test_a_full_disk_an_old_backup_and_a_hidden_proxy(ready, monkeypatch):
    free_space(monkeypatch, 100)
    ready.go_to(25 * 60)
    assert "fault Disks: The server has 100 MiB free." in concerns(ready)
    assert "warning Backup: The last backup is 25 hours old." in concerns(ready)
    page = ready.browser("admin").get(PAGE, headers={"X-Forwarded-For": "10.0.0.1"})
    assert "trusted_proxies is 0" in page.text


def test_addresses_that_log_nobody_in(ready):
    merge(ready, {"a.csv": "Id,Login,IP\n1,team1,10.0.0.1\n2,team2,10.0.0.1\n"})
    ready.call(set_options, key_of(ready), {"login_by_address": True})
    assert concerns(ready) == [
        "warning Teams: No IP address to log in from: 1 of 3 teams.",
        "warning Teams: Shared or loopback, so they log nobody in: 10.0.0.1.",
    ]
