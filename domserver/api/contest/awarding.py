"""Giving awards through the Contest API."""

import secrets
from typing import Annotated

from flask import Blueprint, Response, request
from msgspec import UNSET, Meta, Struct, UnsetType

from domserver.actions.awards import give_award, withdraw_award
from domserver.api.contest.given import require_id
from domserver.api.contest.routes import find
from domserver.api.responses import created, json_body, json_response
from domserver.auth.guards import Access, allow, audience
from domserver.errors import RefusedError
from domserver.queries.contests import get_contest

blueprint = Blueprint("awarding_api", __name__)

_AWARD = "/contests/<contest_id>/awards/<item_id>"


class _Given(Struct, kw_only=True, forbid_unknown_fields=True):
    id: str | None = None
    citation: Annotated[str, Meta(pattern=r"\A[^\x00]{1,1000}\Z")] | UnsetType = UNSET
    team_ids: list[str] | UnsetType = UNSET


@blueprint.post("/contests/<contest_id>/awards")
@blueprint.put(_AWARD)
@allow(Access.ADMINS)
def give(contest_id: str, item_id: str | None = None) -> Response:
    contest, given = get_contest(contest_id, audience()), json_body(_Given)
    require_id(given.id, item_id)
    if UNSET in (given.citation, given.team_ids):
        raise RefusedError("An award needs both citation and team_ids.")
    name = item_id or f"award-{secrets.token_hex(6)}"
    give_award(contest.key, name, given.citation, given.team_ids)
    award = find(contest, "awards", name)
    if request.method == "PUT":
        return json_response(award)
    return created(award, f"contests/{contest.id}/awards/{name}")


@blueprint.patch(_AWARD)
@allow(Access.ADMINS)
def change(contest_id: str, item_id: str) -> Response:
    contest, given = get_contest(contest_id, audience()), json_body(_Given)
    award = find(contest, "awards", item_id)
    if given.id is not None:
        require_id(given.id, item_id)
    teams = award["team_ids"] if given.team_ids is UNSET else given.team_ids
    give_award(contest.key, item_id, given.citation or award["citation"], teams)
    return json_response(find(contest, "awards", item_id))


@blueprint.delete(_AWARD)
@allow(Access.ADMINS)
def withdraw(contest_id: str, item_id: str) -> Response:
    withdraw_award(get_contest(contest_id, audience()).key, item_id)
    return Response(status=204)
