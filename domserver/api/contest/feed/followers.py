"""Keeps a stored feed up to date for as long as it has readers in this process."""

import threading
import time

import msgspec
from cachetools import LRUCache

from domserver import clock
from domserver.actions.feeds import begin_feed, extend_feed
from domserver.api.contest.feed.steps import Scope, Step, is_whole, phase_of
from domserver.errors import NotFoundError
from domserver.live import api_objects as objects
from domserver.live.feeds import RESULTS, SETUP
from domserver.live.hub import current_hub
from domserver.queries.contests import contest_with_key
from domserver.queries.feeds import feed_state, lines_after
from domserver.storage import events
from domserver.storage.base import release_connection
from domserver.storage.memory import look_again
from domserver.storage.models.feeds import FeedState, Line

# A team's window opens with no event, and is noticed this late.
RECHECK_S = 10
# Servers whose clocks differ by less do not undo each other's start or thaw.
MAX_CLOCK_SKEW = 2 * clock.SECOND
_LINES_AT_ONCE = 1000


class Follower:
    def __init__(self, contest_key: int, scope: Scope) -> None:
        self._contest_key, self.scope = contest_key, scope
        self._lock = threading.Lock()
        self._checked = self.phase_noticed = float("-inf")
        self.ending: bytes | None = None  # the contest's state, once it has `end_of_updates`
        self._read: LRUCache[tuple[int, int, int], list[Line]] = LRUCache(4)
        self._topics: tuple[str | int, ...] = (SETUP, RESULTS)
        if scope.is_personal:
            self._topics = (SETUP, scope.audience.team_id or 0)
        if feed_state(contest_key, scope.name) is None:
            begin_feed(contest_key, scope.name)
        # Steps that find nothing new are not stored, so this can be ahead of the database.
        self.state = self.stored()

    @classmethod
    def of(cls, contest_key: int, scope: Scope) -> "Follower":
        followers = current_hub().feeds.followers
        key = (contest_key, scope)
        follower: Follower = followers.get(key) or followers.setdefault(key, cls(*key))
        return follower

    def advance(self, checked_after: float) -> bool:
        """Takes a step if one is due. True if the feed then holds all that was known before."""
        news = current_hub().feeds.latest(self._contest_key, *self._topics)
        checked_after = max(checked_after, time.monotonic() - RECHECK_S)

        def is_due() -> bool:
            is_old = self._checked < checked_after or self.state.setup_event < news
            return is_old or not is_whole(self.state)

        if not is_due():
            return True
        release_connection()
        with self._lock:
            return (not is_due() or self._step()) and is_whole(self.state)

    def lines(self, setup: int, live: int) -> list[Line]:
        """The next after these positions. Readers that keep up ask the same, and share the work."""
        key = (self.state.head, setup, live)
        release_connection()
        with self._lock:
            if key not in self._read:
                # In this order, so that what the live lines refer to cannot be missed.
                later = lines_after(self.state.id, False, live, _LINES_AT_ONCE)
                self._read[key] = lines_after(self.state.id, True, setup, _LINES_AT_ONCE) or later
            return self._read[key]

    def stored(self) -> FeedState:
        state = feed_state(self._contest_key, self.scope.name)
        if state is None:
            raise NotFoundError("The contest was deleted.")
        return state

    def _store(self, step: Step) -> bool:
        """A large roster goes in pieces. Whoever finds it unfinished compares everything anew."""
        lines, head = step.ledger.added, self.state.head
        for first in range(0, len(lines), _LINES_AT_ONCE):
            piece = lines[first : first + _LINES_AT_ONCE]
            state = self.state._replace(head=piece[-1].position, phase="", basis="")
            if piece[-1] is lines[-1]:
                state = step.state._replace(written=clock.now())
            if not extend_feed(head, state, piece, step.ledger.replaced_by(piece)):
                return False
            head = state.head
        return True

    def _step(self) -> bool:
        """False if it came to nothing, and must be taken again."""
        began, stored = time.monotonic(), self.stored()
        phase = self.state.phase
        if stored.head != self.state.head:
            self.state = stored
        last = events.last_id()
        look_again()  # or a remembered query could be older than that event
        contest = contest_with_key(self._contest_key)
        passed = contest.state
        lag = stored.written - clock.now()
        if 0 < lag < MAX_CLOCK_SKEW and phase_of(contest, self.scope.audience) != stored.phase:
            release_connection()
            time.sleep(lag / clock.SECOND)
        step = Step(self.scope, contest, self.state, last)
        step.take()
        release_connection()
        if contest.state != passed:  # the queries disagreed on what may be seen
            return False
        if not self._store(step):
            return False
        self.state, self._checked = step.state, began
        if self.state.phase != phase:
            self.phase_noticed = time.monotonic()
        told = objects.state(contest)
        self.ending = msgspec.json.encode(told) if told["end_of_updates"] else None
        return True
