"""The scoreboard page."""

from bisect import bisect
from collections.abc import Mapping
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from domserver.auth.audience import JURY, PUBLIC, Audience
from domserver.auth.guards import Access, allow, audience
from domserver.live.boards import Board, Ranking
from domserver.live.hub import current_hub
from domserver.queries.teams import own_team
from domserver.queries.visibility import sees_standings
from domserver.scoring.standings import Standings
from domserver.storage.models.accounts import Role
from domserver.web.context import requested_contest
from domserver.web.tables import table_of, with_rows

blueprint = Blueprint("scoreboard", __name__)

PAGE_SIZE = 100
_FILTERS = ("group", "organization", "search")
_STAFF_PAGES: dict[Role | None, str] = {
    Role.BALLOONS: "balloons.queue",
    Role.PRINTING: "printing.queue",
}


@blueprint.get("/contests/<contest_id>")
@allow(Access.EVERYONE)
def contest_home(contest_id: str) -> ResponseReturnValue:
    contest = requested_contest()
    if audience().is_jury:
        page = "dashboard.show"
    elif audience().role in _STAFF_PAGES:
        page = _STAFF_PAGES[audience().role]
    elif own_team(contest, audience()) or not sees_standings(contest, PUBLIC):
        page = "problems.index"
    else:
        page = ".public"
    return redirect(url_for(page, contest_id=contest_id))


@blueprint.get("/contests/<contest_id>/scoreboard")
@allow(Access.EVERYONE)
def public(contest_id: str) -> ResponseReturnValue:
    """The same for the jury as for anyone, since it may be their browser on the projector."""
    return _page(PUBLIC)


@blueprint.get("/contests/<contest_id>/jury/scoreboard")
@allow(Access.JURY)
def unfrozen(contest_id: str) -> ResponseReturnValue:
    return _page(JURY)


def _page(shown_as: Audience) -> ResponseReturnValue:
    contest = requested_contest()
    if not sees_standings(contest, shown_as):
        return render_template("scoreboard_hidden.html", contest=contest)
    wants_only_results = request.headers.get("Juryroom-Refresh") == "results"
    projector = "projector" in request.args
    own = None if projector else own_team(contest, audience())
    filters = {name: text for name in _FILTERS if (text := request.args.get(name, "").strip())}
    with current_hub().scoreboards.read(contest, shown_as) as board:
        ranking = _ranking(board, own.key if own else None, filters)
        standings = ranking.standings
        found = _filtered(board, ranking, filters) if filters else None
        count = len(standings if found is None else found)
        pages = max(1, -(-count // PAGE_SIZE))
        page = min(max(request.args.get("page", 1, type=int), 1), pages)
        span = ((page - 1) * PAGE_SIZE, page * PAGE_SIZE)
        ranks = standings.ranks(*span) if found is None else _ranks(standings, found[slice(*span)])
        own_page = None
        if own and own.key in standings and own.key not in [team for _, team in ranks]:
            place = standings.place_of(own.key)
            row = bisect(ranks, place, key=lambda it: standings.place_of(it[1]))
            ranks.insert(row, *_ranks(standings, [own.key]))
            own_page = place // PAGE_SIZE + 1
        table = table_of(board, ranking, ranks, own.key if own else None)
    html = render_template(
        "scoreboard_results.html" if wants_only_results else "scoreboard.html",
        contest=contest,
        board=board,
        ranking=ranking,
        table=table,
        filters=filters,
        count=count,
        page=page,
        pages=pages,
        own_page=own_page,
        projector=projector,
        for_jury=shown_as.is_jury,
    )
    return with_rows(html, [table])


def _ranks(standings: Standings, teams: list[int]) -> list[tuple[int | None, int]]:
    return [(standings.row_of(team).rank, team) for team in teams]


def _ranking(board: Board, own_team_key: int | None, filters: dict[str, str]) -> Ranking:
    """That of the group asked for, or the one asked for, or the team's own, or the main one."""
    for group in board.group_members:
        if group.id == filters.get("group") and group.ranking > board.ranking().number:
            return board.rankings.get(group.ranking) or board.ranking()
    number = request.args.get("ranking", type=int)
    return (number is None and board.ranking_of(own_team_key or 0)) or board.ranking(number)


def _filtered(board: Board, ranking: Ranking, filters: dict[str, str]) -> list[int]:
    def find() -> list[int]:
        members: dict[str, Mapping[Any, list[int]]] = {
            "group": board.group_members,
            "organization": board.organization_members,
        }
        matches = [
            board.search(text)
            if name == "search"
            else next((teams for it, teams in members[name].items() if it.id == text), [])
            for name, text in filters.items()
        ]
        return ranking.standings.in_order(set(matches[0]).intersection(*matches[1:]))

    return board.derived(("filtered", ranking.number, *filters.items()), find)
