"""Starting a rejudging, its preview, and applying or discarding it."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from domserver.actions import rejudging as actions
from domserver.auth.audience import JURY
from domserver.auth.guards import Access, allow
from domserver.live.hub import current_hub
from domserver.live.previews import moves
from domserver.queries import rejudgings
from domserver.storage.selection import Selection
from domserver.web.context import NUMBER, done, requested_contest, show_refusals_on
from domserver.web.selection import filter_choices, requested_selection

blueprint = Blueprint("rejudging", __name__, url_prefix="/contests/<contest_id>")

MAX_LISTED = 300


@blueprint.get("/jury/rejudgings")
@allow(Access.JURY)
def index(contest_id: str) -> str:
    contest = requested_contest()
    return render_template(
        "review/rejudgings.html",
        contest=contest,
        rejudgings=rejudgings.list_rejudgings(contest),
        choices=lambda: filter_choices(contest),
    )


show_refusals_on(blueprint, lambda: index(""), Access.JURY)


@blueprint.get(f"/jury/rejudgings/{NUMBER}")
@allow(Access.JURY)
def show(contest_id: str, number: int) -> str:
    contest = requested_contest()
    rejudging = rejudgings.get_rejudging(contest, number)
    moved = None
    if rejudging.is_open and not rejudging.waiting:
        attempts = list(rejudgings.previewed_attempts(contest, rejudging))
        with current_hub().scoreboards.read(contest, JURY) as board:
            moved = moves(board, attempts)
    return render_template(
        "review/rejudging.html",
        contest=contest,
        rejudging=rejudging,
        transitions=rejudgings.transitions(rejudging),
        changes=rejudgings.changes(rejudging, MAX_LISTED),
        moves=moved,
        max_listed=MAX_LISTED,
    )


@blueprint.post("/rejudge")
@allow(Access.JURY)
def start(contest_id: str) -> ResponseReturnValue:
    contest = requested_contest()
    started = actions.rejudge(contest.key, requested_selection(contest))
    return done(str(started), ".show" if started.key else ".index", number=started.key)


@blueprint.post(f"/submissions/{NUMBER}/rejudge")
@allow(Access.JURY)
def start_one(contest_id: str, number: int) -> ResponseReturnValue:
    started = actions.rejudge(requested_contest().key, Selection(number=number))
    if started.key:
        return done("", ".show", number=started.key)
    return done(str(started), "review.submission", number=number)


@blueprint.post(f"/jury/rejudgings/{NUMBER}")
@allow(Access.JURY)
def close(contest_id: str, number: int) -> ResponseReturnValue:
    if "apply" in request.form:
        actions.apply_rejudging(requested_contest().key, number)
        return done("The new verdicts count.", ".show", number=number)
    actions.discard_rejudging(requested_contest().key, number)
    return done("It is discarded, and nothing has changed.", ".index")
