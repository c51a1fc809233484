"""The balloon queue, for a runner's phone."""

import secrets

from flask import Blueprint, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from domserver.actions import balloons as actions
from domserver.auth.audience import JURY, PUBLIC
from domserver.auth.guards import Access, allow
from domserver.live.hub import current_hub
from domserver.queries import balloons as queries
from domserver.queries.contests import ContestView
from domserver.queries.visibility import sees_standings
from domserver.web.context import requested_contest, show_refusals_on

blueprint = Blueprint("balloons", __name__, url_prefix="/contests/<contest_id>/balloons")

PAGE_SIZE = 50
RECENT = 20


@blueprint.get("")
@allow(Access.BALLOON_RUNNERS)
def queue(contest_id: str) -> str:
    return _page()


@blueprint.post("/<any(take, deliver, undo):step>")
@allow(Access.BALLOON_RUNNERS)
def move(contest_id: str, step: str) -> ResponseReturnValue:
    contest = requested_contest()
    team, problem = request.args.get("team", ""), request.args.get("problem", "")
    device = session.setdefault("runner", secrets.token_hex(8))
    if step == "undo":
        actions.undo(contest.key, team, problem, was_delivered="delivered" in request.args)
    else:
        queries.require_balloon(contest, team, problem)
        actions.carry(contest.key, team, problem, device, is_delivered=step == "deliver")
    return redirect(url_for(".queue", contest_id=contest_id, seats=_seats() or None), 303)


def _seats() -> str:
    return request.args.get("seats", "").strip()


def _page() -> str:
    contest = requested_contest()
    waiting = queries.waiting(contest, PAGE_SIZE + 1, _seats())
    return render_template(
        "balloons.html",
        contest=contest,
        waiting=waiting[:PAGE_SIZE],
        has_more=len(waiting) > PAGE_SIZE,
        taken=queries.handled(contest, is_delivered=False, limit=10 * PAGE_SIZE),
        delivered=queries.handled(contest, is_delivered=True, limit=RECENT),
        firsts=_first_solves(contest),
        device=session.get("runner"),
        seats=_seats(),
    )


def _first_solves(contest: ContestView) -> set[int]:
    """Submission numbers. The jury's board tells only of tries before one that is public."""
    audience = PUBLIC if sees_standings(contest, PUBLIC) else JURY
    with current_hub().scoreboards.read(contest, audience) as board:
        return {
            attempt.number
            for ranking in board.rankings.values()
            for attempt in ranking.standings.first_to_solve().values()
        }


show_refusals_on(blueprint, _page, Access.BALLOON_RUNNERS)
