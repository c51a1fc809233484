"""Who listens over Socket.IO, in rooms of those who may hear the same."""

from typing import Any, Literal

from flask import Flask, request
from flask_socketio import SocketIO, join_room

from domserver.auth.audience import Audience
from domserver.auth.credentials import check_password
from domserver.auth.sessions import session_audience
from domserver.errors import RefusedError
from domserver.queries.contests import ContestView, get_contest
from domserver.queries.teams import own_team

ALL_JURY = "jury"


def room(contest: ContestView, members: Literal["jury", "teams", "public"] | int) -> str:
    """A number is a team's key."""
    return f"{contest.key}/{members}"


def watchers(name: str) -> str:
    """Those of a room who show other teams' results."""
    return f"{name}/results"


def status_room(*, team_id: int | None = None, account_id: int | None = None) -> str:
    """A contest's submission is its team's, and any other its account's."""
    return f"team/{team_id}" if team_id else f"account/{account_id}"


class Rooms:
    def __init__(self, app: Flask, socket_mode: str) -> None:
        # Websockets alone need no sticky sessions. Listeners send no events, only `connect`.
        self._server = SocketIO(
            app, async_mode=socket_mode, transports=["websocket"], max_http_buffer_size=4096
        )
        self._server.on_event("connect", _admit)

    def emit(self, event: str, to: str | list[str], message: Any = None) -> None:
        self._server.emit(event, message or {}, to=to)

    def is_heard(self, name: str) -> bool:
        return self.count(name) > 0

    def count(self, name: str) -> int:
        return len(self._server.server.manager.rooms.get("/", {}).get(name, ()))


def _admit(wanted: Any = None) -> bool:
    wanted = wanted if isinstance(wanted, dict) else {}
    try:
        audience = _listener()
        if contest_id := wanted.get("contest"):
            members = _join_contest(get_contest(str(contest_id), audience), audience)
            if wanted.get("results", True):
                join_room(watchers(members))
    except RefusedError:
        return False
    if audience.account_id and wanted.get("status", _is_script()):
        join_room(status_room(account_id=audience.account_id))
        if audience.team_id:
            join_room(status_room(team_id=audience.team_id))
    if audience.is_jury:
        join_room(ALL_JURY)
    return True


def _is_script() -> bool:
    """A page is known by its cookie, and a script by HTTP Basic."""
    return "Authorization" in request.headers and "Cookie" not in request.headers


def _listener() -> Audience:
    given = request.authorization
    if given is None or not _is_script():
        return session_audience()
    account = check_password(given.username or "", given.password or "", request.remote_addr or "")
    if account is None:
        raise RefusedError("Wrong username or password.")
    return Audience.of(account)


def _join_contest(contest: ContestView, audience: Audience) -> str:
    members = room(contest, "jury" if audience.is_jury else "public")
    if audience.team_id and own_team(contest, audience):
        members = room(contest, "teams")
        join_room(room(contest, audience.team_id))
    join_room(members)
    return members
