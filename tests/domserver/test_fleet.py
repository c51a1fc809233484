import pytest

from domserver.live.fleet import speed_concerns
from domserver.live.timers import Timers
from domserver.queries.judging import list_alerts
from judgehost.contract.messages import Calibration, Claim, Heartbeat
from tests.domserver.site import Host


def beat(recent_s, first_s=None, program="1"):
    calibration = Calibration(program=program, first_s=first_s or recent_s, recent_s=recent_s)
    return Heartbeat(sandbox="test", slots=1, languages={}, calibration=calibration)


@pytest.mark.parametrize(
    ("hosts", "causes"),
    [
        ([beat(1.09, first_s=1)], set()),
        ([beat(1.11, first_s=1)], {"drift/0"}),
        ([beat(0.89, first_s=1)], {"drift/0"}),
        ([beat(1), beat(1.05), beat(1.2)], {"fleet/2"}),
        ([beat(1), beat(1.15)], {"fleet/0", "fleet/1"}),
        ([beat(1), beat(2, program="2")], set()),
    ],
)
def test_a_host_that_drifts_or_differs_is_flagged(hosts, causes):
    assert set(speed_concerns({str(n): host for n, host in enumerate(hosts)})) == causes


def test_the_jury_is_alerted_for_as_long_as_it_lasts(one_site):
    timers = Timers()
    for recent_s, expected in ((1.25, 1), (1.0, 0)):
        for _ in range(12):
            one_site.now += 1000
            one_site.host.post("/heartbeat", beat(recent_s, first_s=1))
            one_site.call(timers.tick)
        assert len(one_site.call(list_alerts)) == expected
        assert (
            one_site.browser("jury").get("/jury").text.count("host takes 25% more time") == expected
        )


def test_only_a_host_with_the_counter_takes_work_that_is_limited_by_instructions(empty_site):
    site = empty_site
    site.load(
        site.package(files={"problems/a/problem.yaml": "limits: {instructions_per_second: 3e9}"})
    )
    site.submit("team1")
    assert site.host.claim() is None
    counting = Claim({"c": "gcc 1"}, counts_instructions=True)
    assert Host(site, "counting").post("/claim", counting).status_code == 200
