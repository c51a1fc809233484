"""One client's way through the stored feeds. It holds a position, and at most a page of lines."""

import hashlib
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import msgspec

from domserver.actions.feeds import make_feed_secret
from domserver.api.contest.dialects import KINDS, Dialect
from domserver.api.contest.feed.followers import Follower
from domserver.api.contest.feed.steps import Scope
from domserver.auth.audience import JURY, PUBLIC, Audience
from domserver.errors import NotFoundError, RefusedError
from domserver.live.feeds import ACCESS
from domserver.live.hub import current_hub
from domserver.queries.contests import ContestView, get_contest
from domserver.queries.feeds import credentials_of, feed_secret
from domserver.queries.teams import own_team
from domserver.storage.base import release_connection
from domserver.storage.memory import look_again
from domserver.storage.models.feeds import FeedState, Line

KEEP_ALIVE_S = 15

_SHARED_KINDS = frozenset(KINDS) - {"accounts"}
# A team sees these differently from the public, and so takes them from its own feed alone.
_TEAMS_KINDS = frozenset({"accounts", "problems", "clarifications"})


@dataclass
class _Place:
    """In one stored feed."""

    follower: Follower
    joined: int = 0  # what was deleted before this position, the client has never had
    setup: int = 0
    live: int = 0
    drained: int = -1  # the feed's head when it last had nothing more

    def pending(self) -> list[Line]:
        head = self.follower.state.head
        lines = [] if self.drained == head else self.follower.lines(self.setup, self.live)
        if not lines:
            self.drained = head
        return lines


class Reader:
    def __init__(
        self, contest: ContestView, audience: Audience, dialect: Dialect, kinds: Collection[str]
    ) -> None:
        self._contest, self._audience, self._dialect, self._kinds = (
            contest,
            audience,
            dialect,
            kinds,
        )
        self._connected = time.monotonic()
        self._admitted = current_hub().feeds.position
        self._credentials = credentials_of(audience)
        self._team = self._own_team(contest)
        self._places = [_Place(Follower.of(contest.key, it)) for it in self._scopes()]
        salts = [feed_secret() or make_feed_secret()]
        salts += (it.follower.state.salt for it in self._places)
        self._seal = hashlib.sha256(" ".join(salts).encode()).hexdigest()[:8]
        # Whoever sees a feed begin has missed nothing, and need not wait until it is whole.
        self._first_basis = "" if self._places[0].follower.state.head == 0 else None
        self._has_joined = False
        self._owes_ending = "state" in kinds

    def resume(self, token: str) -> None:
        seal, *written = token.split("-")
        numbers = [int(it) for it in written if it.isascii() and it.isdecimal() and len(it) < 20]
        refusal = RefusedError("The token is not of this feed. Read the feed from its beginning.")
        if seal != self._seal or not len(numbers) == len(written) == 3 * len(self._places):
            raise refusal
        for place in self._places:
            place.joined, place.setup, place.live, *numbers = numbers
            if max(place.joined, place.setup, place.live) > place.follower.stored().head:
                raise refusal
        self._has_joined = True

    def chunks(self, stays_open: bool) -> Iterator[bytes]:
        """Holds no database connection while it waits, or while the client makes it wait."""
        feeds = current_hub().feeds
        has_hub, sent = feeds.is_open, time.monotonic()
        if stays_open and has_hub:
            release_connection()
            yield b""  # sends the headers
        while feeds.is_open or not has_hub:
            position = feeds.position
            try:
                self._require_access()
                chunk = self._next_chunk()
            except NotFoundError:
                return
            finally:
                release_connection()
            if chunk or time.monotonic() >= sent + KEEP_ALIVE_S:
                yield chunk or b"\n"
                sent = time.monotonic()
            if chunk is not None:
                time.sleep(0)  # lets other requests in
            elif stays_open and has_hub:
                feeds.wait(position, sent + KEEP_ALIVE_S - time.monotonic())
            else:
                return
        if not stays_open:  # or the client would take the part for the whole
            raise ConnectionAbortedError("The server stops.")

    def _next_chunk(self) -> bytes | None:
        """None when the client has everything."""
        shared, *personal = (it.follower for it in self._places)
        is_whole = shared.advance(self._connected)
        if self._first_basis == "":
            self._first_basis = shared.state.basis
        # What the shared feed has since the start or the thaw can refer to the personal one.
        if not (is_whole or self._only_grows(shared.state)) or not all(
            it.advance(max(self._connected, shared.phase_noticed)) for it in personal
        ):
            return b""
        if not self._has_joined:
            for place in self._places[self._first_basis is not None :]:
                place.joined = place.follower.state.head
            self._has_joined = True
        pending = [(place, lines) for place in self._places if (lines := place.pending())]
        if pending:
            place, lines = max(pending, key=lambda it: it[1][0].is_setup)
            return b"".join(self._spell(place, lines))
        if not is_whole:
            return b""
        # The state that sets `end_of_updates` follows whatever else is sent.
        if self._owes_ending and (ending := shared.ending):
            self._owes_ending = False
            return _event("state", None, ending, self._token())
        return None

    def _only_grows(self, state: FeedState) -> bool:
        return state.basis == self._first_basis and state.live_event == state.setup_event

    def _spell(self, place: _Place, lines: list[Line]) -> Iterator[bytes]:
        own_team = self._team if place is self._places[0] else None
        for position, is_setup, _, kind, name, team, data in lines:
            if is_setup:
                place.setup = position
            else:
                place.live = position
            if kind not in self._kinds or (own_team and (team == own_team or kind in _TEAMS_KINDS)):
                continue
            if data is None:
                data = b"null" if position > place.joined else None
            elif kind == "state":
                data = msgspec.json.encode(msgspec.json.decode(data) | {"end_of_updates": None})
            else:
                data = self._dialect.spell_json(kind, data)
            if data:
                self._owes_ending = "state" in self._kinds
                yield _event(kind, name, data, self._token())

    def _token(self) -> str:
        return self._seal + "".join([f"-{it.joined}-{it.setup}-{it.live}" for it in self._places])

    def _scopes(self) -> Iterator[Scope]:
        audience = self._audience
        name, shared = ("jury", JURY) if audience.is_jury else ("public", PUBLIC)
        yield Scope(name, shared, _SHARED_KINDS)
        if audience.account_id:
            kinds = _TEAMS_KINDS | {"submissions"} if self._team else frozenset({"accounts"})
            name = f"{audience.account_id} {audience.role} {audience.team_id} {self._team}"
            yield Scope(name, audience, kinds, is_personal=True)

    def _own_team(self, contest: ContestView) -> str | None:
        team = None if self._audience.is_jury else own_team(contest, self._audience)
        return team and team.id

    def _require_access(self) -> None:
        """A connection lasts for hours, and must not outlast the right to open it."""
        news = current_hub().feeds.latest(self._contest.key, ACCESS)
        if news > self._admitted:
            look_again()
            contest = get_contest(self._contest.id, self._audience)
            now = (contest.key, credentials_of(self._audience), self._own_team(contest))
            if now != (self._contest.key, self._credentials, self._team):
                raise NotFoundError("The account has changed.")
            self._admitted = news


def _event(kind: str, name: str | None, data: bytes, token: str) -> bytes:
    return b'{"type":"%b","id":%b,"data":%b,"token":"%b"}\n' % (
        kind.encode(),
        msgspec.json.encode(name),
        data,
        token.encode(),
    )
