"""A ranking as an HTML table, for the page and the export."""

from collections.abc import Iterable
from typing import NamedTuple

from flask import get_template_attribute
from markupsafe import Markup

from domserver.formats.standings_text import cell_text, time_text, total_texts
from domserver.live.boards import Board, Ranking


class Table(NamedTuple):
    """It no longer depends on the board's standings, which move on."""

    rows: Markup
    summary: dict[str, Markup]  # the cells of each line below them, by its title


def table_of(
    board: Board, ranking: Ranking, ranks: Iterable[tuple[int | None, int]], own: int | None = None
) -> Table:
    own_id = board.teams[own].id if own in board.teams else None
    rows = [
        # An id has no character that needs escaping.
        f'<tr data-team="{team}"{_OWN * (team == own_id)}><td class="rank">{rank or "–"}</td>{rest}'
        for rank, (team, rest) in board.rendered(ranks, _row)
    ]
    summary = board.derived(("summary", ranking.number), lambda: _summary(board, ranking))
    return Table(Markup("\n".join(rows)), summary)


_OWN = ' class="own" aria-current="true"'


def _row(board: Board, team: int) -> tuple[str, str]:
    standings, options = board.standings_of(team), board.contest.options
    row = standings.row_of(team)
    firsts = board.derived(("firsts", standings), standings.first_to_solve)
    own_firsts = {it.problem for it in firsts.values() if it.team == team}
    cells = [
        cell_text(options, row.cells.get(it.key), it.key in own_firsts) for it in board.problems
    ]
    render = get_template_attribute("standings.html", "team_cells")
    shown = render(board.teams[team], total_texts(options, row.total), cells)
    return board.teams[team].id, f"{shown}</tr>"


def _summary(board: Board, ranking: Ranking) -> dict[str, Markup]:
    def figures(problem: int) -> tuple[object, ...]:
        if not (it := ranking.standings.statistics.get(problem)):
            return ("",) * 4
        first = ranking.standings.first_on(problem)
        when = time_text(board.contest.options, first.time) if first else "–"
        return it.solvers, it.judged, it.pending, when

    lines = zip(*(figures(it.key) for it in board.problems), strict=True)
    return {
        title: Markup("".join([f'<td class="problem">{figure}</td>' for figure in line]))
        for title, line in zip(
            ("Solved by", "Tries", "Pending", "First solved"), lines, strict=False
        )
    }
