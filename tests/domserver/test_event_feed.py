import json
import random
import secrets
import threading
from contextlib import contextmanager, suppress

import msgspec
import pytest
from sqlalchemy import delete

from domserver.actions import action, adjustments, contests, rejudging, review, scheduling, timing
from domserver.actions.accounts import set_password
from domserver.actions.awards import give_award
from domserver.api.contest import collections
from domserver.api.contest.dialects import KINDS
from domserver.api.contest.feed import followers, readers
from domserver.api.contest.feed.steps import Step
from domserver.auth.audience import JURY
from domserver.auth.hashing import hash_password
from domserver.clock import MINUTE
from domserver.errors import RefusedError
from domserver.queries.contests import get_contest
from domserver.queries.feeds import feed_state
from domserver.storage.base import db
from domserver.storage.models.accounts import Secret
from domserver.storage.models.feeds import SECRET_NAME
from domserver.storage.models.teams import TeamStatus
from domserver.storage.selection import Selection
from judgehost.contract.faults import PackageError
from tests.domserver.feeds import Replay, summary, twin_of
from tests.domserver.site import START, instant, judged
from tests.packages import password_of

AUDIENCES = (None, "team1", "team2", "jury", "admin")


def act(site, function, *args, **kwargs):
    return site.call(function, site.call(get_contest, "c", JURY).key, *args, **kwargs)


def write(site, user, **message):
    return site.api("clarifications", user, method="POST", json=message)


def history(first, count):
    """Files for a package, with accepted submissions of team 3 in its first minutes."""
    made = {"team_id": "3", "problem_id": "b", "language_id": "c", "time": instant(1)}
    ids = [f"past{number}" for number in range(first, first + count)]
    verdict = {"judgement_type_id": "AC", "start_time": instant(2)}
    return {
        "submissions.json": json.dumps([{"id": it, **made} for it in ids]),
        "judgements.json": json.dumps([{"id": it, "submission_id": it, **verdict} for it in ids]),
    }


@pytest.fixture
def small_steps(monkeypatch):
    monkeypatch.setattr(collections, "CHUNK", 4)
    monkeypatch.setattr(followers, "_LINES_AT_ONCE", 7)


@contextmanager
def staying_open(site, user=None):
    """Yields a function that gives the next chunk's events, or None once the feed has ended."""
    site.call(site.hub.follow_log)
    site.hub.feeds.open()
    auth = user and (user, password_of(user))
    response = site.app.test_client().get("/api/contests/c/event-feed", auth=auth, buffered=False)
    chunks = filter(None, response.response)

    def read():
        site.call(site.hub.follow_log)
        chunk = next(chunks, None)
        return chunk and [json.loads(line) for line in chunk.splitlines() if line]

    try:
        yield read
    finally:
        response.close()


def test_events_come_in_commit_order(site):
    site.submit("team1", at=1)
    site.submit("team2", at=2)
    first, second = site.host.claim(), site.host.claim()
    site.go_to(3)
    site.host.report(second, "AC")
    write(site, "jury", text="Mind the gap")
    site.submit("team3", at=4)
    site.host.report(first, "WA")
    events = Replay().check(site)
    assert events[0]["type"] == "contest"
    told = summary(events, "submissions", "judgements", "clarifications")
    assert told == ["s1", "s2", "j2=AC", "clarifications", "s3", "j1=WA"]


def test_what_was_withheld_follows_the_start_and_the_thaw(one_site):
    site, replay = one_site, Replay()
    site.load(site.package(start_time=instant(10), scoreboard_thaw_time=instant(400)))
    write(site, "jury", text="Addition is easy", problem_id="a")
    assert "Addition" not in str(replay.check(site))
    site.go_to(10)
    told = summary(replay.check(site), "state", "problems", "clarifications")
    assert told == ["problems", "problems", "state", "clarifications"]
    site.submit("team1", verdict="AC", at=260)
    assert summary(replay.check(site)) == ["s1"]
    site.go_to(400)
    assert summary(replay.check(site)) == ["j1=AC"]
    assert replay.objects["awards"]["winner"]["team_ids"] == ["1"]


def test_an_undone_thaw_is_deleted_and_new_readers_never_hear_of_it(one_site, small_steps):
    site, replay = one_site, Replay()
    for _ in range(5):
        site.submit("team1", verdict="AC", at=250)
    site.go_to(300)
    before = [(it["type"], it["data"]) for it in Replay().check(site)]
    act(site, contests.thaw)
    assert summary(replay.check(site), "judgements") == [f"j{n}=AC" for n in range(1, 6)]
    act(site, contests.undo_thaw)
    after = [(it["type"], it["data"]) for it in Replay().check(site)]
    assert sorted(after, key=str) == sorted(before, key=str)
    assert summary(replay.check(site)) == ["-judgements"] * 5


def test_a_rejudge_replaces_the_judgement_and_moves_the_first_solve(one_site):
    site, replay = one_site, Replay("jury")
    site.submit("team1", verdict="WA", at=10)
    site.submit("team2", verdict="AC", at=20)
    replay.check(site)
    assert replay.objects["awards"]["first-to-solve-a"]["team_ids"] == ["2"]
    site.rejudge("AC", team="1")
    told = summary(replay.check(site), "judgements", "runs")
    assert told == ["-runs", "-judgements", "j1=AC", "runs", "runs"]
    assert replay.objects["awards"]["first-to-solve-a"]["team_ids"] == ["1"]


def test_held_verdicts_are_told_when_holding_ends(one_site):
    site, replay = one_site, Replay()
    site.adjust("jury/review/hold", holds=True)
    for team in ("team1", "team2", "team3"):
        site.submit(team, verdict="AC")
    assert summary(replay.check(site)) == ["s1", "s2", "s3"]
    site.adjust("jury/review/hold", holds=False)
    assert summary(replay.check(site)) == ["j1=AC", "j2=AC", "j3=AC"]


def test_an_override_that_is_taken_back_is_deleted(one_site):
    site, replay = one_site, Replay()
    site.submit("team1")
    act(site, review.override, 1, verdict="AC", reason="Appeal")
    assert summary(replay.check(site)) == ["s1", "j1=AC"]
    act(site, review.undo_override, 1)
    assert summary(replay.check(site)) == ["-judgements"]


def test_the_first_reader_of_a_long_history_need_not_wait_for_all_of_it(new_site, small_steps):
    site = new_site()
    site.load(site.package(files=history(0, 20)))
    with staying_open(site) as read:
        assert read()[0]["type"] == "contest"
        assert site.call(feed_state, 1, "public").swept_to
    assert len(summary(Replay().check(site))) == 40


def test_tests_that_are_run_later_reach_the_jury(one_site):
    site, replay = one_site, Replay("jury")
    site.submit("team1", verdict="WA")
    replay.check(site)
    [judgement_id] = replay.objects["judgements"]
    act(site, rejudging.run_remaining_tests, 1, judgement_id)
    [failed] = judged("WA").tests
    site.host.judge(msgspec.structs.replace(judged("WA"), tests=(failed, judged("AC").tests[1])))
    replay.check(site)
    assert [it["judgement_type_id"] for it in replay.objects["runs"].values()] == ["WA", "AC"]


def test_disqualifying_the_leader_updates_the_team_and_the_awards(one_site):
    site, replay = one_site, Replay()
    site.submit("team1", verdict="AC", at=10)
    site.submit("team2", verdict="AC", at=20)
    replay.check(site)
    act(site, adjustments.set_team_status, "1", TeamStatus.DISQUALIFIED)
    team, *awards = replay.check(site)
    assert (team["type"], team["id"], team["data"]["hidden"]) == ("teams", "1", True)
    assert {it["id"]: it["data"]["team_ids"] for it in awards}["winner"] == ["2"]


def test_the_end_of_updates_is_last_and_told_once(one_site):
    site, replay = one_site, Replay("team1")
    site.submit("team2", verdict="AC", at=250)
    site.go_to(301)
    replay.check(site)
    act(site, contests.finalize)
    act(site, contests.thaw)
    for reader in (replay, Replay(), Replay("admin")):
        endings = [
            it["type"] == "state" and it["data"]["end_of_updates"] for it in reader.check(site)
        ]
        assert endings[-1] and not any(endings[:-1])


def test_frozen_verdicts_change_no_byte_of_a_feed_that_is_followed(
    new_site, monkeypatch, small_steps
):
    def play(verdicts, reads_along):
        chance = random.Random(0)
        monkeypatch.setattr(secrets, "token_hex", lambda size: chance.randbytes(size).hex())
        monkeypatch.setattr(secrets, "token_urlsafe", lambda *_: "fixed")
        site = new_site()
        site.load()
        onlookers = [Replay(), Replay("team2")]
        seen = []
        site.submit("team2", at=239)
        public = site.host.claim()
        site.host.report(public, "AC")
        for verdict in verdicts:
            site.submit("team1", at=250)
            task = site.host.claim()
            seen += [it.read(site) for it in onlookers if reads_along]
            if verdict:
                site.host.report(task, verdict)
                write(site, "team1", text=f"Why {verdict}?")
            seen += [it.read(site) for it in onlookers if reads_along]
        return [*seen, *(it.check(site) for it in onlookers)]

    for reads_along in (True, False):
        assert play(["AC", "WA", "CE", "AC"], reads_along) == play([None] * 4, reads_along)


def test_tokens_of_other_feeds_and_from_before_a_restore_are_refused(one_site):
    site, replay = one_site, Replay("team1")
    replay.read(site)
    seal, *numbers = replay.token.split("-")

    def status(token, user="team1"):
        return site.api("event-feed", user, query_string={"since_token": token}).status_code

    assert status(replay.token) == 200
    assert {status(replay.token, user) for user in (None, "team2", "jury")} == {400}
    ahead = "-".join([seal, "99999", *numbers[1:]])
    for token in ("999999", "xY-99_", seal, ahead, f"{replay.token}-1", f"{replay.token}²"):
        assert status(token) == 400
    site.call(action(lambda tx: tx.session.execute(delete(Secret).filter_by(name=SECRET_NAME))))
    assert status(replay.token) == 400


def test_an_open_feed_is_kept_alive_and_holds_no_connection(site, monkeypatch):
    with staying_open(site) as read:
        assert read()[0]["type"] == "contest"
        assert {it["type"] for it in read()} == {"awards"}
        assert site.call(lambda: db.engine.pool.checkedout()) == 0
        monkeypatch.setattr(readers, "KEEP_ALIVE_S", 0.01)
        assert read() == []
        site.submit("team1")
        while not (events := read()):
            pass
        assert summary(events) == ["s1"]
        site.hub.feeds.close()
        assert read() is None


def test_a_hidden_verdict_does_not_bring_the_keep_alive_forward(one_site, monkeypatch):
    site = one_site
    site.submit("team1", at=250)
    task, waits = site.host.claim(), []

    def wait(_position, timeout_s):
        waits.append(timeout_s)
        if len(waits) > 1:
            return site.hub.feeds.close()
        site.host.report(task, "AC")
        return site.call(site.hub.follow_log)

    with staying_open(site) as read:
        assert read() and read()
        monkeypatch.setattr(site.hub.feeds, "wait", wait)
        assert read() is None
    assert waits[1] < waits[0] <= readers.KEEP_ALIVE_S


@pytest.mark.parametrize(
    ("user", "change"),
    [
        ("jury", lambda site: site.call(set_password, "jury", hash_password("new"))),
        (None, lambda site: act(site, contests.set_options, {"private": True})),
    ],
)
def test_a_feed_ends_with_the_right_to_read_it(one_site, user, change):
    with staying_open(one_site, user) as read:
        assert read()
        change(one_site)
        assert read() is None


def test_two_servers_that_race_tell_each_change_once(new_site, database_url, monkeypatch):
    site = new_site(database_url=database_url)
    site.load()
    other, replay = twin_of(site), Replay()
    replay.check(site)
    site.submit("team1", verdict="AC")
    take = Step.take

    def be_overtaken(step):
        monkeypatch.setattr(Step, "take", take)
        take(step)
        racer = threading.Thread(target=Replay().read, args=[other])
        racer.start()
        racer.join()

    monkeypatch.setattr(Step, "take", be_overtaken)
    assert summary(replay.check(site)) == ["s1", "j1=AC"]
    assert replay.check(other) == []
    other.close()


def test_writers_that_commit_out_of_order_lose_no_event(new_site, postgres):
    site = new_site(database_url=postgres.new_database())
    site.load()
    site.submit("team1", verdict="AC")
    replay = Replay()
    replay.check(site)
    begun, may_commit = threading.Event(), threading.Event()

    @action
    def ignore_slowly(tx, contest_key):
        adjustments.ignore(tx, adjustments.find_submission(tx, contest_key, 1), True)
        tx.session.flush()
        begun.set()
        may_commit.wait()

    first = threading.Thread(target=act, args=(site, ignore_slowly))
    first.start()
    begun.wait()
    try:
        site.submit("team2")
        assert summary(replay.check(site)) == ["s2"]
    finally:
        may_commit.set()
        first.join()
    assert summary(replay.check(site)) == ["-judgements", "-submissions"]


class Chaos:
    """Does something that can happen in a contest."""

    def __init__(self, site, chance):
        self.site, self.chance = site, chance
        self.submitted, self.imported, self.questions = 0, 0, [None]

    def step(self):
        often = [self.submit, self.judge, self.wait] * 4
        rare = [
            self.ignore,
            self.rejudge,
            self.override,
            self.override,
            self.talk,
            self.talk,
            self.adjust,
            self.adjust,
            self.load,
        ]
        with suppress(RefusedError, PackageError):
            self.chance.choice(often + rare)()

    def submit(self):
        team, problem = self.chance.choice(["team1", "team2", "team3"]), self.chance.choice("ab")
        self.submitted += self.site.post_submission(team, problem).status_code == 201

    def judge(self):
        if task := self.site.host.claim():
            self.site.host.report(task, self.chance.choice(["AC", "WA", "MLE", "CE"]))

    def wait(self):
        self.site.now += self.chance.randint(1, 40) * MINUTE

    def ignore(self):
        number = self.chance.randint(0, self.submitted)
        act(self.site, adjustments.set_ignored, number, self.chance.random() < 0.6)

    def rejudge(self):
        started = act(self.site, rejudging.rejudge, Selection(team=self.chance.choice("123")))
        for _ in range(started.queued):
            self.judge()
        if started.key:
            act(self.site, rejudging.apply_rejudging, started.key)

    def override(self):
        number = self.chance.randint(1, self.submitted + 1)
        with suppress(RefusedError):
            return act(self.site, review.undo_override, number)
        return act(self.site, review.override, number, verdict="AC", reason="Appeal")

    def talk(self):
        pick = self.chance.choice
        user, to = pick([("team1", None), ("jury", None), ("jury", "1"), ("jury", "2")])
        about = {"problem_id": pick(["a", None]), "reply_to_id": pick(self.questions)}
        sent = write(self.site, user, text=str(self.chance.random()), to_team_id=to, **about)
        self.questions.append(sent.json.get("id"))

    def adjust(self):
        pick, now = self.chance.choice, self.site.now
        option = pick(
            ["hide_scoreboard", "icpc_verdicts", "compile_error_penalty", "hold_verdicts"]
        )
        changes = [
            (contests.set_options, {option: pick([True, False])}),
            (contests.set_options, {"scoring": pick(["icpc", "points"])}),
            (adjustments.set_team_status, pick("123"), pick(list(TeamStatus))),
            (adjustments.set_voided, pick("ab"), pick([True, False])),
            (scheduling.cut_outage, now - 20 * MINUTE, now - 10 * MINUTE),
            (scheduling.set_window, pick("123"), {"extra_time": 30 * MINUTE}),
            (scheduling.set_window, pick("123"), {"start": now + 20 * MINUTE}),
            (timing.delay_start, pick([-10, 10, 60]) * MINUTE, True),
            (give_award, "costume", "Best costume", [pick("123")]),
        ]
        if now > START + 300 * MINUTE:
            changes += [(contests.thaw,), (contests.undo_thaw,), (contests.finalize,)] * 4
        act(self.site, *pick(changes))

    def load(self):
        pick = self.chance.choice
        group, school = pick(["north", "south"]), pick(["kth", "eth"])
        teams = [
            {"id": it, "name": f"Team {it}", "group_ids": [group], "organization_id": school}
            for it in pick(["123", "1234"])
        ]
        files = history(self.imported, 3) | {
            "teams.json": json.dumps(teams),
            "groups.json": json.dumps([{"id": group, "name": pick("AB")}]),
            "organizations.json": json.dumps([{"id": school, "name": pick("AB")}]),
        }
        self.imported += 3
        self.site.load(self.site.package(files=files))


def play_at_random(site, seed, steps):
    chance = random.Random(seed)
    site.now = START - 30 * MINUTE
    chaos, servers = Chaos(site, chance), [site, twin_of(site)]
    dialects = [{}, {"root": "/api/2026-01"}, {"strict": "true", "types": ",".join(KINDS)}]
    replays = [Replay(user, **chance.choice(dialects)) for user in AUDIENCES]
    for _ in range(steps):
        chaos.step()
        replay, server, luck = chance.choice(replays), chance.choice(servers), chance.random()
        if luck < 0.2:
            replay.check(server)
        elif luck < 0.4:
            replay.read(server, at_most=chance.randint(1, 5))
        elif luck < 0.45:
            replays.append(Replay(chance.choice(AUDIENCES)))
    for replay in replays:
        replay.check(chance.choice(servers))
    servers[1].close()


def test_replaying_equals_the_rest_state(one_site, small_steps):
    play_at_random(one_site, seed=0, steps=80)


@pytest.mark.full
@pytest.mark.parametrize("seed", range(1, 4))
def test_replaying_equals_the_rest_state_in_more_histories(site, small_steps, database_url, seed):
    play_at_random(site, seed + 3 * bool(database_url), steps=130)
