"""A ranking as an HTML table, for the page and the export."""

from collections.abc import Iterable
from copy import copy
from typing import NamedTuple

from flask import get_template_attribute
from markupsafe import Markup

from domserver.formats.standings_text import cell_text, total_texts
from domserver.live.boards import Board, Ranking
from domserver.scoring.attempts import Attempt
from domserver.scoring.standings import Statistics


class Table(NamedTuple):
    """It no longer depends on the board's standings, which move on."""

    rows: Markup
    statistics: dict[int, Statistics]
    firsts: dict[int, Attempt]


def table_of(board: Board, ranking: Ranking, teams: Iterable[int], own: int | None = None) -> Table:
    """A row is rendered again only when its cells change, so a verdict costs one row."""
    standings, options = ranking.standings, board.contest.options
    render = get_template_attribute("standings.html", "team_cells")
    firsts = standings.first_to_solve()
    firsts_of: dict[int, set[int]] = {}
    for first in firsts.values():
        firsts_of.setdefault(first.team, set()).add(first.problem)
    html = []
    for team in teams:
        row = standings.row_of(team)
        basis = (row.cells, firsts_of.get(team, ()))
        if board.row_cache.get(team, (None,))[0] != basis:
            cells = [
                cell_text(options, row.cells.get(it.key), it.key in basis[1])
                for it in board.problems
            ]
            rendered = render(board.teams[team], total_texts(options, row.total), cells)
            board.row_cache[team] = (basis, str(rendered))
        # An id has no character that needs escaping.
        start = f'<tr data-team="{board.teams[team].id}"{_OWN * (team == own)}>'
        html.append(
            f'{start}<td class="rank">{row.rank or "–"}</td>{board.row_cache[team][1]}</tr>'
        )
    statistics = {problem: copy(its) for problem, its in standings.statistics.items()}
    return Table(Markup("\n".join(html)), statistics, firsts)


_OWN = ' class="own" aria-current="true"'
