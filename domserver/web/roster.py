"""A contest's teams, groups and organisations. The jury reads them, and admins change them."""

from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from domserver.actions import roster as actions
from domserver.actions import team_parts
from domserver.auth.audience import JURY
from domserver.auth.guards import Access, allow
from domserver.errors import NotFoundError
from domserver.formats.listings import identifier
from domserver.formats.roster import parse_ranking
from domserver.queries import roster as queries
from domserver.queries.teams import list_groups, list_persons
from domserver.storage.models.teams import TeamStatus
from domserver.web.context import (
    done,
    form_field,
    requested_contest,
    required_field,
    show_refusals_on,
)
from judgehost.contract import values

blueprint = Blueprint("roster", __name__, url_prefix="/contests/<contest_id>/jury/teams")

_PARTS = "/<any(group, organization):kind>s"
_MAX_SUGGESTED = 500


@blueprint.get("")
@allow(Access.JURY)
def teams(contest_id: str) -> str:
    contest = requested_contest()
    group, locked_out = request.args.get("group", ""), "locked_out" in request.args
    return render_template(
        "teams.html",
        contest=contest,
        page=queries.search_teams(contest, *_search(), group, locked_out),
        groups=list_groups(contest),
        locked_out=queries.count_teams(contest.key).locked_out,
        waiting=queries.count_waiting(),
    )


@blueprint.get("/new", endpoint="new_team")
@blueprint.get("/id/<team_id>")
@allow(Access.JURY)
def team(contest_id: str, team_id: str | None = None) -> str:
    contest = requested_contest()
    listed = queries.find_team(contest, team_id) if team_id else None
    if team_id and not listed:
        raise NotFoundError(f"The contest has no team {team_id!r}.")
    return render_template(
        "team.html",
        contest=contest,
        listed=listed,
        groups=list_groups(contest),
        organizations=queries.organization_names(contest, _MAX_SUGGESTED),
        persons=list_persons(contest, JURY, team_id=team_id) if team_id else [],
        statuses=[(it, it.capitalize()) for it in TeamStatus],
    )


@blueprint.get(_PARTS)
@allow(Access.JURY)
def parts(contest_id: str, kind: str) -> str:
    contest = requested_contest()
    search = queries.search_groups if kind == "group" else queries.search_organizations
    return render_template(
        "team_parts.html", contest=contest, kind=kind, page=search(contest, *_search())
    )


def _search() -> tuple[str, int]:
    return request.args.get("q", "").strip(), request.args.get("page", 1, int)


def _same_page() -> str:
    given = request.view_args or {}
    if "kind" in given:
        return parts(given["contest_id"], given["kind"])
    return team(given["contest_id"], given.get("team_id"))


show_refusals_on(blueprint, _same_page, Access.ADMINS)


@blueprint.post("/new", endpoint="add_team")
@blueprint.post("/id/<team_id>")
@allow(Access.ADMINS)
def save_team(contest_id: str, team_id: str | None = None) -> ResponseReturnValue:
    contest = requested_contest()
    texts = ("label", "display_name", "icpc_id", "location", "organization")
    said: dict[str, Any] = {name: form_field(name, values.text) for name in texts}
    said["name"] = required_field("name", values.text)
    said["status"] = required_field("status", values.one_of(*TeamStatus))
    said["groups"] = tuple(
        it.id for it in list_groups(contest) if it.id in request.form.getlist("groups")
    )
    if team_id is None:
        team_id = actions.add_team(contest.key, form_field("id", identifier), said)
        return done(f"Added {said['name']}.", ".team", team_id=team_id)
    # Two organisations may have one name, so one that was not touched stays.
    if (listed := queries.find_team(contest, team_id)) and (
        listed.team.organization_name == said["organization"]
    ):
        del said["organization"]
    actions.edit_team(contest.key, team_id, said)
    return done(f"Saved {said['name']}.", ".teams")


@blueprint.post("/id/<team_id>/remove")
@allow(Access.ADMINS)
def remove_team(contest_id: str, team_id: str) -> ResponseReturnValue:
    actions.remove_team(requested_contest().key, team_id)
    return done(f"Removed team {team_id}.", ".teams")


@blueprint.post(_PARTS, endpoint="add_part")
@blueprint.post(f"{_PARTS}/<part_id>")
@allow(Access.ADMINS)
def save_part(contest_id: str, kind: str, part_id: str | None = None) -> ResponseReturnValue:
    contest = requested_contest()
    said: dict[str, Any] = {"name": required_field("name", values.text)}
    if kind == "group":
        said["ranking"] = form_field("ranking", parse_ranking) or 0
        said |= {name: name in request.form for name in ("hidden", "wins_medals")}
    else:
        said |= {name: form_field(name, values.text) for name in ("formal_name", "country")}
    if part_id is None:
        team_parts.add_part(contest.key, kind, form_field("id", identifier), said)
    else:
        team_parts.edit_part(contest.key, kind, part_id, said)
    words, page = _search()
    return done(f"Saved {said['name']}.", ".parts", kind=kind, q=words or None, page=page)


@blueprint.post(f"{_PARTS}/<part_id>/remove")
@allow(Access.ADMINS)
def remove_part(contest_id: str, kind: str, part_id: str) -> ResponseReturnValue:
    team_parts.remove_part(requested_contest().key, kind, part_id)
    return done(f"Removed {part_id}.", ".parts", kind=kind)
