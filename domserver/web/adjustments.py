"""Changing what counts: options, teams, problems, and outages."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from domserver.actions import adjustments, scheduling
from domserver.actions.contests import set_options
from domserver.auth.audience import JURY
from domserver.auth.guards import Access, allow
from domserver.formats.times import parse_instant, parse_span
from domserver.options import OPTION_FIELDS, choices_of, description_of
from domserver.queries.problems import list_problems
from domserver.queries.teams import adjusted_teams, list_teams
from domserver.storage.models.teams import TeamStatus
from domserver.web.context import (
    done,
    form_field,
    requested_contest,
    required_field,
    show_refusals_on,
)
from domserver.web.selection import MAX_SUGGESTED_TEAMS
from domserver.web.setup_forms import given_options
from judgehost.contract import values

blueprint = Blueprint("adjustments", __name__, url_prefix="/contests/<contest_id>")


@blueprint.get("/jury/adjust")
@allow(Access.JURY)
def overview(contest_id: str) -> str:
    return _page()


def _page() -> str:
    contest = requested_contest()
    return render_template(
        "adjustments.html",
        contest=contest,
        options=[(name, choices_of(name), description_of(name)) for name in OPTION_FIELDS],
        problems=list_problems(contest, JURY),
        teams=adjusted_teams(contest),
        some_teams=list_teams(contest, limit=MAX_SUGGESTED_TEAMS),
        statuses=list(TeamStatus),
    )


show_refusals_on(blueprint, _page, Access.JURY)


@blueprint.post("/options")
@allow(Access.ADMINS)
def options(contest_id: str) -> ResponseReturnValue:
    set_options(requested_contest().key, given_options())
    return _done("The options are saved.")


@blueprint.post("/team-status")
@allow(Access.ADMINS)
def team_status(contest_id: str) -> ResponseReturnValue:
    team, status = required_field("team", values.text), required_field("status", TeamStatus)
    adjustments.set_team_status(requested_contest().key, team, status)
    return _done(f"Team {team} is {status}.")


@blueprint.post("/team-window")
@allow(Access.ADMINS)
def team_window(contest_id: str) -> ResponseReturnValue:
    team = required_field("team", values.text)
    parsers = {"start": parse_instant, "duration": parse_span, "extra_time": parse_span}
    given = {name: form_field(name, parse) for name, parse in parsers.items()}
    changes = {name: value for name, value in given.items() if value is not None}
    scheduling.set_window(
        requested_contest().key, team, None if "undo" in request.form else changes
    )
    return _done(f"The times of team {team} are saved.")


@blueprint.post("/void")
@allow(Access.ADMINS)
def void(contest_id: str) -> ResponseReturnValue:
    problem, voided = (
        required_field("problem", values.text),
        required_field("voided", values.boolean),
    )
    adjustments.set_voided(requested_contest().key, problem, voided)
    return _done(f"Problem {problem} {'no longer counts' if voided else 'counts again'}.")


@blueprint.post("/outages")
@allow(Access.ADMINS)
def cut_outage(contest_id: str) -> ResponseReturnValue:
    begin, end = required_field("begin", parse_instant), required_field("end", parse_instant)
    scheduling.cut_outage(requested_contest().key, begin, end)
    return _done("The outage is cut out of contest time.")


@blueprint.post("/outages/restore")
@allow(Access.ADMINS)
def restore_outage(contest_id: str) -> ResponseReturnValue:
    scheduling.restore_outage(requested_contest().key, required_field("begin", int))
    return _done("That time counts again.")


@blueprint.post("/release-freeze")
@allow(Access.ADMINS)
def release_freeze(contest_id: str) -> ResponseReturnValue:
    scheduling.release_freeze(requested_contest().key)
    return _done("The freeze is where the contest's times put it.")


def _done(message: str) -> ResponseReturnValue:
    return done(message, ".overview")
