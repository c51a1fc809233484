import itertools
import json
import os
import random
import secrets
import subprocess
import sys

import msgspec
import pytest
from flask_wtf import csrf

from domserver import clock
from domserver.live.timers import Timers
from domserver.storage import events
from domserver.storage.models.log import EventKind
from judgehost.contract import messages
from tests.domserver.routes import all_routes
from tests.domserver.site import START, instant
from tests.packages import (
    RIGHT_C,
    WRONG_C,
    account,
    password_of,
    scored_problem,
    write_contest,
    write_files,
)


@pytest.fixture
def fixed_tokens(monkeypatch):
    monkeypatch.setattr(secrets, "token_urlsafe", lambda *_: "fixed")
    monkeypatch.setattr(csrf.URLSafeTimedSerializer, "dumps", lambda *_: "fixed")
    monkeypatch.setattr(csrf.CSRFProtect, "protect", lambda *_, **__: None)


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
    """Without what follows the real clock, or a session's random key."""
    unfixed = ("Date", "Set-Cookie", *(["Last-Modified"] if "ETag" in response.headers else []))
    return [(name, name in unfixed or value) for name, value in response.headers]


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


@pytest.mark.parametrize(
    "change",
    [
        {"duration": "6:00:00"},
        {"scoreboard_freeze_duration": "0:10:00"},
        {"scoreboard_freeze_duration": None},
    ],
)
def test_new_times_never_lift_a_freeze_that_has_begun(one_site, change):
    site = one_site
    site.submit("team1", verdict="AC", at=250)
    for _ in range(2):
        assert "stays where it is" in site.load(site.package(**change)).notes[-1]
        assert cell(site, "1") == (0, 1, False)
    site.adjust("release-freeze")
    assert cell(site, "1") == (1, 0, True)


def test_a_contest_that_starts_anew_is_not_frozen(one_site):
    one_site.submit("team1", verdict="WA", at=250)
    one_site.load(one_site.package(start_time=instant(400)), force=True)
    one_site.submit("team1", verdict="AC", at=410)
    assert cell(one_site, "1") == (1, 0, True)


def test_a_scheduled_thaw_follows_the_clock_and_new_times_undo_a_thaw(site):
    site.load(site.package(scoreboard_thaw_time="2030-03-17T23:00:00Z"))
    site.submit("team1", verdict="AC", at=250)
    site.go_to(359)
    assert cell(site, "1") == (0, 1, False)
    site.go_to(360)
    assert cell(site, "1") == (1, 0, True)
    site.load(site.package(duration="5:05:00"))
    assert cell(site, "1") == (0, 1, False)


@pytest.fixture(scope="module")
def real_judgings(tmp_path_factory):
    """What the judge really reports, lazily, by source and then by problem."""
    folder = write_contest(tmp_path_factory.mktemp("real"), scored_problem())
    sources = {
        "right.c": RIGHT_C,
        "wrong.c": WRONG_C,
        "small.c": RIGHT_C.replace("a+b", "(a+b)%100"),
        "crash.c": "int main(){return 1;}",
        "broken.c": "int main(",
    }
    write_files(folder, sources)
    judgings = {name: {} for name in sources}
    for problem in "ab":
        command = [
            sys.executable,
            "-m",
            "judgehost",
            "judge",
            "--json",
            f"problems/{problem}",
            *sources,
        ]
        environment = os.environ | {"JUDGEHOST_DIR": str(folder / "judgehost")}
        done = subprocess.run(
            command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True
        )
        for line in map(json.loads, done.stdout.splitlines()):
            report = {**line, "toolchain": "gcc 1", "compiled": line["verdict"] != "CE"}
            judgings[line["source"]][problem] = msgspec.convert(report, messages.Judged)
    return judgings


@pytest.mark.parametrize(
    "options",
    [
        {"scoring": "icpc"},
        {"scoring": "points"},
        *({"scoring": "ioi", "ioi_score": it} for it in ("subtasks", "best", "last")),
    ],
    ids=lambda options: "-".join(options.values()),
)
def test_frozen_verdicts_change_no_byte_for_others(
    new_site, monkeypatch, fixed_tokens, real_judgings, options
):
    onlookers = (None, "team2")

    def play(*frozen_sources):
        chance = random.Random(0)
        monkeypatch.setattr(secrets, "token_hex", lambda size: chance.randbytes(size).hex())
        site = new_site()
        site.load(site.package(files=scored_problem(), **options))
        site.submit("team1", "a", real_judgings["small.c"]["a"], at=10)
        site.submit("team2", "b", real_judgings["wrong.c"]["b"], at=250)
        site.call(site.hub.follow_log)
        sockets = [listen(site, site.browser(user)) for user in onlookers]
        for problem, source in zip("aabb", frozen_sources, strict=True):
            site.submit("team1", problem)
            site.call(site.hub.follow_log)
            task = site.host.claim()
            if source:
                assert site.host.report(task, real_judgings[source][problem]) == 204
            site.call(site.hub.follow_log)
        shown = [everything_shown(site, user) for user in onlookers]
        site.go_to(400)
        shown += [everything_shown(site, user) for user in onlookers]
        return shown, [socket.get_received() for socket in sockets], site.rows("jury")

    *first, truth = play("right.c", "right.c", "right.c", "broken.c")
    assert first[0][0]["/contests/c/results.html"][0] == 200
    assert [len(received) for received in first[1]] == [4, 4]
    for sources in (("broken.c", "wrong.c", "small.c", "crash.c"), (None,) * 4):
        *other, other_truth = play(*sources)
        assert other_truth != truth
        assert other[1] == first[1]
        for seen, expected in zip(other[0], first[0], strict=True):
            for address in expected:
                assert seen[address] == expected[address], address


def test_a_private_contest_is_not_there_for_outsiders(site):
    site.load(
        site.package("other", {"accounts.yaml": str([account("guest", "team", team_id="1")])})
    )
    watching = listen(site, site.browser())
    site.adjust("options", private="true")
    site.submit("team1", verdict="AC")
    site.call(site.hub.follow_log)
    assert watching.get_received() == []
    assert not listen(site, site.browser("guest")).is_connected()
    for user in (None, "guest"):
        for address, (status, content, _) in everything_shown(site, user).items():
            assert b"Contest c" not in content, address
            assert status in (302, 401, 403, 404) or "/contests/c" not in address, address
    assert site.ranking("team2")[0] == (1, "1")


def test_a_hidden_scoreboard_hides_all_that_other_teams_do(new_site, fixed_tokens):
    site = new_site()
    site.load(site.package(hide_scoreboard=True))
    site.call(site.hub.follow_log)
    site.api("event-feed")  # a feed's very first reader gets other tokens than later ones
    before = [everything_shown(site, user) for user in (None, "team2")]
    socket = listen(site, site.browser("team2"))
    site.submit("team1", verdict="AC")
    site.call(site.hub.follow_log)
    for user, expected in zip((None, "team2"), before, strict=True):
        for address, seen in everything_shown(site, user).items():
            assert seen == expected[address], address
    assert socket.get_received() == []
    assert site.verdicts("team1") == {"1": "AC"}
    assert site.ranking("jury")[0] == (1, "1")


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
