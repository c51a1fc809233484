"""Changing what counts: options, teams, problems, outages, and rejudging."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from domserver.actions import adjustments, scheduling
from domserver.actions.contests import set_options
from domserver.actions.rejudging import Selection, rejudge
from domserver.auth.audience import JURY
from domserver.auth.guards import Access, allow
from domserver.errors import RefusedError
from domserver.formats.times import parse_instant, parse_span
from domserver.options import OPTION_FIELDS, choices_of, description_of, parse_option
from domserver.queries.contests import list_languages
from domserver.queries.problems import list_problems
from domserver.queries.teams import adjusted_teams
from domserver.schedule import Window
from domserver.storage.models import TeamStatus
from domserver.web.context import requested_contest
from domserver.web.submissions import NUMBER
from judgehost.contract import values

blueprint = Blueprint("adjustments", __name__, url_prefix="/contests/<contest_id>")

T = TypeVar("T")


@blueprint.get("/jury/adjust")
@allow(Access.JURY)
def overview(contest_id: str) -> str:
    contest = requested_contest()
    return render_template(
        "adjustments.html",
        contest=contest,
        options=[(name, choices_of(name), description_of(name)) for name in OPTION_FIELDS],
        problems=list_problems(contest, JURY),
        languages=list_languages(contest),
        teams=adjusted_teams(contest),
        statuses=list(TeamStatus),
    )


@blueprint.post("/options")
@allow(Access.ADMINS)
def options(contest_id: str) -> ResponseReturnValue:
    given = {
        name: _field(name, partial(parse_option, name))
        for name, field in OPTION_FIELDS.items()
        if request.form.get(name) or (name in request.form and field.default is None)
    }
    set_options(requested_contest().key, given)
    return _done("The options are saved.")


@blueprint.post("/team-status")
@allow(Access.ADMINS)
def team_status(contest_id: str) -> ResponseReturnValue:
    team, status = _required("team", values.text), _required("status", TeamStatus)
    adjustments.set_team_status(requested_contest().key, team, status)
    return _done(f"Team {team} is {status}.")


@blueprint.post("/team-window")
@allow(Access.ADMINS)
def team_window(contest_id: str) -> ResponseReturnValue:
    team = _required("team", values.text)
    window = Window(
        _field("start", parse_instant),
        _field("duration", parse_span),
        _field("extra_time", parse_span) or 0,
    )
    scheduling.set_window(requested_contest().key, team, window)
    return _done(f"The times of team {team} are saved.")


@blueprint.post("/void")
@allow(Access.ADMINS)
def void(contest_id: str) -> ResponseReturnValue:
    problem, voided = _required("problem", values.text), _required("voided", values.boolean)
    adjustments.set_voided(requested_contest().key, problem, voided)
    return _done(f"Problem {problem} {'no longer counts' if voided else 'counts again'}.")


@blueprint.post("/outages")
@allow(Access.ADMINS)
def cut_outage(contest_id: str) -> ResponseReturnValue:
    begin, end = _required("begin", parse_instant), _required("end", parse_instant)
    scheduling.cut_outage(requested_contest().key, begin, end)
    return _done("The outage is cut out of contest time.")


@blueprint.post("/outages/restore")
@allow(Access.ADMINS)
def restore_outage(contest_id: str) -> ResponseReturnValue:
    scheduling.restore_outage(requested_contest().key, _required("begin", int))
    return _done("That time counts again.")


@blueprint.post("/rejudge")
@allow(Access.JURY)
def rejudge_many(contest_id: str) -> ResponseReturnValue:
    given: dict[str, Any] = {
        name: _field(name, values.text) for name in ("problem", "team", "language", "verdict")
    }
    return _done(str(rejudge(requested_contest().key, Selection(**given))))


@blueprint.post(f"/submissions/{NUMBER}/rejudge")
@allow(Access.JURY)
def rejudge_one(contest_id: str, number: int) -> ResponseReturnValue:
    rejudge(requested_contest().key, Selection(number=number))
    return redirect(url_for("submissions.show", contest_id=contest_id, number=number), 303)


def _field(name: str, parse: Callable[[str], T]) -> T | None:
    written = request.form.get(name, "").strip()
    try:
        return parse(written) if written else None
    except ValueError as error:
        raise RefusedError(f"{name.replace('_', ' ').capitalize()}: {error}.") from None


def _required(name: str, parse: Callable[[str], T]) -> T:
    if (value := _field(name, parse)) is None:
        raise RefusedError(f"The {name} is missing.")
    return value


def _done(message: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".overview", **(request.view_args or {})), 303)
