import itertools
import secrets

import pytest
from flask_wtf import csrf

from domserver import clock
from domserver.live.timers import Timers
from domserver.storage import events
from domserver.storage.models import EventKind
from tests.domserver.routes import all_routes
from tests.domserver.site import START
from tests.packages import password_of


def cell(site, team, user=None):
    found = site.rows(user)[team]["problems"][0]
    return found["num_judged"], found["num_pending"], found["solved"]


def listen(site, browser):
    server = site.app.extensions["socketio"]
    return server.test_client(site.app, flask_test_client=browser.client, auth={"contest": "c"})


def everything_shown(site, user):
    browser = site.browser(user)
    auth = user and (user, password_of(user))
    return {
        address: (response.status_code, response.data, _headers(response))
        for _, method, address in all_routes(site.app)
        if method == "GET"
        for response in [browser.get(address, auth=auth)]
    }


def _headers(response):
    # These two follow the real clock, not the contest's.
    return [header for header in response.headers if header[0] not in ("Date", "Last-Modified")]


def test_the_freeze_goes_by_submission_time(site):
    site.submit("team1", at=239.999)
    site.submit("team2", at=240)
    site.go_to(250)
    for _ in range(2):
        site.host.judge("AC")
    assert (cell(site, "1"), cell(site, "2")) == ((1, 0, True), (0, 1, False))
    assert cell(site, "2", "team2") == (0, 1, False)
    assert cell(site, "2", "jury") == (1, 0, True)
    assert site.verdicts() == site.verdicts("team1") == {"1": "AC"}
    assert site.verdicts("team2") == site.verdicts("jury") == {"1": "AC", "2": "AC"}


def test_every_frozen_try_is_pending_unless_a_public_one_solved_the_problem(site):
    site.submit("team1", verdict="AC", at=10)
    site.go_to(250)
    for team, verdict in itertools.product(("team1", "team2"), ("CE", "AC", "WA")):
        site.submit(team, verdict=verdict)
    assert (cell(site, "1"), cell(site, "2")) == ((1, 0, True), (0, 3, False))


def test_only_an_admins_thaw_after_the_end_lifts_the_freeze(site):
    site.submit("team1", verdict="AC", at=250)
    admin = site.browser("admin")
    assert admin.post("/contests/c/thaw").status_code == 409
    site.go_to(10_000)
    assert cell(site, "1") == (0, 1, False)
    assert site.browser("jury").post("/contests/c/thaw").status_code == 403
    assert admin.post("/contests/c/thaw").status_code == 303
    assert cell(site, "1") == (1, 0, True)
    assert site.api("state").json["thawed"]


def test_a_scheduled_thaw_follows_the_clock_and_new_times_undo_a_thaw(site):
    site.load(site.package(scoreboard_thaw_time="2030-03-17T23:00:00Z"))
    site.submit("team1", verdict="AC", at=250)
    site.go_to(359)
    assert cell(site, "1") == (0, 1, False)
    site.go_to(360)
    assert cell(site, "1") == (1, 0, True)
    site.load(site.package(duration="5:05:00"))
    assert cell(site, "1") == (0, 1, False)


@pytest.mark.parametrize("user", [None, "team2"])
def test_frozen_verdicts_change_no_byte_for_others(new_site, monkeypatch, user):
    monkeypatch.setattr(secrets, "token_urlsafe", lambda *_: "fixed")
    monkeypatch.setattr(csrf.URLSafeTimedSerializer, "dumps", lambda *_: "fixed")
    monkeypatch.setattr(csrf.CSRFProtect, "protect", lambda *_, **__: None)

    def play(frozen_verdicts):
        counter = itertools.count()
        monkeypatch.setattr(secrets, "token_hex", lambda _size: f"{next(counter):024}")
        site = new_site()
        site.load()
        site.submit("team2", verdict="WA", at=10)
        site.call(site.hub.follow_log)
        socket = listen(site, site.browser(user))
        for verdict in frozen_verdicts:
            site.submit("team1", at=250)
            site.call(site.hub.follow_log)
            task = site.host.claim()
            if verdict:
                site.host.report(task, verdict)
            site.call(site.hub.follow_log)
        shown = everything_shown(site, user)
        for _, _, headers in shown.values():
            headers[:] = [header for header in headers if header[0] != "Set-Cookie"]
        return shown, socket.get_received()

    first, *others = map(play, [("AC", "AC"), ("CE", "TLE"), (None, None)])
    assert first[0]["/contests/c/scoreboard"][0] == 200
    assert len(first[1]) == 2
    assert others == [first, first]


def test_a_team_hears_its_own_frozen_verdict_and_the_jury_hears_all(one_site):
    site = one_site
    site.go_to(250)
    site.call(site.hub.follow_log)
    sockets = [listen(site, site.browser(user)) for user in ("team1", "jury", None)]
    site.submit("team1")
    site.call(site.hub.follow_log)
    task = site.host.claim()
    for socket in sockets:
        socket.get_received()
    site.host.report(task, "AC")
    site.call(site.hub.follow_log)
    team, jury, public = (socket.get_received() for socket in sockets)
    assert [(it["name"], it["args"][0]["verdict"]) for it in team] == [("submission", "AC")]
    assert [it["name"] for it in jury] == ["results"]
    assert public == []


@pytest.mark.parametrize("user", [None, "team1"])
def test_nothing_of_the_problems_shows_before_the_start(one_site, user):
    one_site.now = START - 1
    for address, (_, content, _) in everything_shown(one_site, user).items():
        assert b"Addition" not in content and b"1 2" not in content, address
    assert one_site.api("problems", user).json == []
    assert one_site.rows(user)["1"]["problems"] == []
    assert len(one_site.api("problems", "jury").json) == 2
    one_site.now = START
    assert len(one_site.rows(user)["1"]["problems"]) == 2


def test_each_phase_is_logged_once(site):
    position = site.call(events.last_id)
    for minute in (100, 240, 241, 300, 301):
        site.now = START + minute * clock.MINUTE
        site.call(Timers().tick)
    logged = [change for _, change in site.call(events.read_after, position)]
    assert [it.subject for it in logged if it.kind is EventKind.STATE] == ["frozen", "ended"]
