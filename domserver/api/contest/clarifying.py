"""Asking and answering through the Contest API."""

from dataclasses import replace

from flask import Blueprint, Response
from msgspec import Struct

from domserver.actions.clarifications import Message, ask, send
from domserver.api.contest.given import given_time, require_id
from domserver.api.contest.routes import spelt
from domserver.api.responses import created, json_body
from domserver.auth.guards import Access, allow, audience
from domserver.errors import ForbiddenError, RefusedError
from domserver.live import api_objects as objects
from domserver.queries.clarifications import list_clarifications, require_askable
from domserver.queries.contests import ContestView, get_contest
from domserver.storage.models.accounts import Role

blueprint = Blueprint("clarifying_api", __name__)


class _Posted(Struct, kw_only=True):
    text: str
    id: str | None = None
    from_team_id: str | None = None
    to_team_id: str | None = None
    to_team_ids: list[str] | None = None
    to_group_ids: list[str] | None = None
    reply_to_id: str | None = None
    problem_id: str | None = None
    time: str | None = None


@blueprint.post("/contests/<contest_id>/clarifications")
@allow(Access.ACCOUNTS)
def post_clarification(contest_id: str) -> Response:
    contest, role = get_contest(contest_id, audience()), audience().role
    if role not in (Role.TEAM, *Access.JURY.value):
        raise ForbiddenError(f"This is not for accounts with the role {role}.")
    message = _message(None)
    if role is Role.TEAM:
        team = require_askable(contest, audience(), message.problem, message.reply_to)
        if message.to_team or message.from_team not in (None, team):
            raise ForbiddenError("A team can write only as itself, and only to the jury.")
        return _answer(contest, ask(contest.key, replace(message, from_team=team)))
    if message.from_team and role is not Role.ADMIN:
        raise ForbiddenError("Only an admin may write in a team's name.")
    return _answer(contest, send(contest.key, message))


@blueprint.put("/contests/<contest_id>/clarifications/<item_id>")
@allow(Access.ADMINS)
def put_clarification(contest_id: str, item_id: str) -> Response:
    contest = get_contest(contest_id, audience())
    return _answer(contest, send(contest.key, _message(item_id)))


def _message(item_id: str | None) -> Message:
    posted: _Posted = json_body(_Posted)
    require_id(posted.id, item_id)
    recipients = {posted.to_team_id, *(posted.to_team_ids or ())} - {None}
    # An empty list may be a program's slip, and must not reach every team.
    if len(recipients) > 1 or posted.to_group_ids or (posted.to_team_ids == [] and not recipients):
        raise RefusedError("A clarification goes to one team or, with no recipient, to all.")
    return Message(
        text=posted.text,
        problem=posted.problem_id,
        from_team=posted.from_team_id,
        to_team=next(iter(recipients), None),
        reply_to=posted.reply_to_id,
        id=posted.id,
        time=given_time(posted.time),
    )


def _answer(contest: ContestView, name: str) -> Response:
    [view] = list_clarifications(contest, audience(), ids=[name])
    shown = spelt("clarifications", objects.clarification(view))
    return created(shown, f"contests/{contest.id}/clarifications/{name}")
