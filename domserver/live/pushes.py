"""Tells browsers what has changed, over Socket.IO. docs/api.md lists the messages."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from flask import Flask
from flask_socketio import SocketIO, join_room

from domserver.auth.audience import PUBLIC, Audience
from domserver.auth.sessions import session_audience
from domserver.errors import NotFoundError
from domserver.formats.standings_text import score_text
from domserver.live.scoreboards import SETUP_KINDS
from domserver.queries import submissions
from domserver.queries.contests import ContestView, contest_with_key, get_contest
from domserver.queries.teams import own_team
from domserver.queries.visibility import sees_problems
from domserver.storage.events import Change
from domserver.storage.models.accounts import Role
from domserver.storage.models.log import EventKind

_JURY_ROOM = "jury"
_CONTEST_KINDS = {*SETUP_KINDS, EventKind.STATE}


class Pushes:
    """Each process serves its own browsers from the log, so no message queue is needed."""

    def __init__(self, app: Flask, socket_mode: str) -> None:
        # Websockets alone need no sticky sessions. Browsers send no events, only `connect`.
        self._server = SocketIO(
            app, async_mode=socket_mode, transports=["websocket"], max_http_buffer_size=4096
        )
        self._server.on_event("connect", _join_rooms)

    def announce(self, changes: Sequence[Change]) -> None:
        by_contest: dict[int | None, list[Change]] = defaultdict(list)
        for change in changes:
            by_contest[change.contest_id].append(change)
        if by_contest.pop(None, None):
            self._server.emit("judging", {}, to=_JURY_ROOM)
        for key, its_changes in by_contest.items():
            assert key is not None
            self._announce_in(contest_with_key(key), its_changes)

    def _announce_in(self, contest: ContestView, changes: list[Change]) -> None:
        def submissions_with(kind: EventKind) -> set[int]:
            return {it.submission_id for it in changes if it.kind is kind and it.submission_id}

        submitted = submissions_with(EventKind.SUBMISSION)
        judged = submissions_with(EventKind.JUDGEMENT)
        self._tell_teams(contest, submitted, judged)
        jury = _room(contest, "jury")
        public = [_room(contest, "teams")] + [_room(contest, "public")] * (
            not contest.options.private
        )
        if any(change.kind is EventKind.REVIEW for change in changes):
            self._server.emit("judging", {}, to=jury)
        if any(change.submission_id or change.kind is EventKind.JOB for change in changes):
            self._server.emit("results", {}, to=jury)
        # Even the moment of a message would tell how long a frozen submission took to judge.
        if (submitted and any(submissions.list_attempts(contest, PUBLIC, submitted))) or (
            judged and submissions.with_visible_results(contest, PUBLIC, judged)
        ):
            self._server.emit("results", {}, to=public)
        if setup := {change.kind for change in changes} & _CONTEST_KINDS:
            is_public = sees_problems(contest, PUBLIC) or setup != {EventKind.PROBLEM}
            self._server.emit("contest", {}, to=[jury, *public] if is_public else jury)

    def _tell_teams(self, contest: ContestView, submitted: set[int], judged: set[int]) -> None:
        if not submitted and not judged:
            return
        for team, keys in submissions.teams_of(submitted | judged).items():
            if not self._is_heard(_room(contest, team)):
                continue
            for view in submissions.list_submissions(
                contest, Audience(Role.TEAM, team_id=team), keys=keys
            ):
                message = {
                    "id": view.id,
                    "problem": view.problem_label,
                    "verdict": view.verdict and view.verdict.id,
                    "verdict_name": view.verdict and view.verdict.name,
                    "score": None if view.score is None else score_text(view.score),
                }
                self._server.emit("submission", message, to=_room(contest, team))

    def _is_heard(self, room: str) -> bool:
        return any(self._server.server.manager.get_participants("/", room))


def _room(contest: ContestView, members: str | int) -> str:
    return f"{contest.key}/{members}"


def _join_rooms(wanted: Any = None) -> bool:
    audience = session_audience()
    if audience.is_jury:
        join_room(_JURY_ROOM)
    if not isinstance(wanted, dict) or not wanted.get("contest"):
        return True
    try:
        contest = get_contest(str(wanted["contest"]).replace("\0", ""), audience)
    except NotFoundError:
        return False
    if audience.team_id and own_team(contest, audience):
        join_room(_room(contest, "teams"))
        join_room(_room(contest, audience.team_id))
    else:
        join_room(_room(contest, "jury" if audience.is_jury else "public"))
    return True
