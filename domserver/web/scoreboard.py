"""The scoreboard page."""

from flask import Blueprint, get_template_attribute, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from domserver.auth.audience import JURY, PUBLIC, Audience
from domserver.auth.guards import Access, allow, audience
from domserver.live.hub import current_hub
from domserver.queries.contests import get_contest
from domserver.queries.teams import own_team
from domserver.queries.visibility import is_frozen_for

blueprint = Blueprint("scoreboard", __name__)

PAGE_SIZE = 200


@blueprint.get("/contests/<contest_id>")
@allow(Access.EVERYONE)
def contest_home(contest_id: str) -> ResponseReturnValue:
    if audience().is_jury:
        page = "submissions.index"
    else:
        page = "problems.index" if own_team(get_contest(contest_id), audience()) else ".public"
    return redirect(url_for(page, contest_id=contest_id))


@blueprint.get("/contests/<contest_id>/scoreboard")
@allow(Access.EVERYONE)
def public(contest_id: str) -> str:
    """The same for the jury as for anyone, since it may be their browser on the projector."""
    return _page(contest_id, PUBLIC)


@blueprint.get("/contests/<contest_id>/jury/scoreboard")
@allow(Access.JURY)
def unfrozen(contest_id: str) -> str:
    return _page(contest_id, JURY)


def _page(contest_id: str, shown_as: Audience) -> str:
    contest = get_contest(contest_id)
    team = own_team(contest, audience())
    render_rows = get_template_attribute("scoreboard_rows.html", "rows")
    with current_hub().scoreboards.read(contest, shown_as) as board:
        pages = max(1, -(-len(board.standings) // PAGE_SIZE))
        page = min(max(request.args.get("page", 1, type=int), 1), pages)
        shown = board.standings.rows((page - 1) * PAGE_SIZE, page * PAGE_SIZE)
        rows = board.derived(("page", page), lambda: render_rows(board, shown))
        own_row = team and board.standings.row_of(team.key)
        own_row = own_row and render_rows(board, [own_row])
        solve_counts = board.standings.solve_counts.copy()
    return render_template(
        "scoreboard.html",
        contest=contest,
        problems=board.problems,
        rows=rows,
        own_row=own_row,
        solve_counts=solve_counts,
        page=page,
        pages=pages,
        for_jury=shown_as.is_jury,
        frozen=is_frozen_for(contest, PUBLIC),
    )
