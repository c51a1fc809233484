"""A ranking as an HTML table, for the page and the export."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from flask import get_template_attribute
from markupsafe import Markup

from domserver.formats.standings_text import cell_text, time_text, total_texts
from domserver.live.boards import Board, Ranking

_OWN = b' class="own" aria-current="true"'


class Table(NamedTuple):
    """It no longer depends on the board's standings, which move on."""

    rows: bytes  # a long table is most of its page, and is copied less that way
    summary: dict[str, Markup]  # the cells of each line below them, by its title


def table_of(
    board: Board, ranking: Ranking, ranks: Iterable[tuple[int | None, int]], own: int | None = None
) -> Table:
    own_id = board.teams[own].id.encode() if own in board.teams else None
    rows = [
        # An id has no character that needs escaping.
        b'<tr data-team="%b"%b><td class="rank">%b</td>%b'
        % (team, _OWN * (team == own_id), b"%d" % rank if rank else b"&ndash;", rest)
        for rank, (team, rest) in board.rendered(ranks, _row)
    ]
    summary = board.derived(("summary", ranking.number), lambda: _summary(board, ranking))
    return Table(b"\n".join(rows), summary)


def with_rows(page: str, tables: Iterable[Table]) -> bytes:
    """Puts each table's rows where the template has left their mark."""
    first, *others = page.encode().split(b"<!--rows-->")
    pairs = zip((table.rows for table in tables), others, strict=True)
    return b"".join([first, *chain.from_iterable(pairs)])


def _row(board: Board, team: int) -> tuple[bytes, bytes]:
    standings, options = board.standings_of(team), board.contest.options
    row = standings.row_of(team)
    firsts = board.derived(("firsts", standings), standings.first_to_solve)
    own_firsts = {it.problem for it in firsts.values() if it.team == team}
    cells = [
        cell_text(options, row.cells.get(it.key), it.key in own_firsts) for it in board.problems
    ]
    render = get_template_attribute("standings.html", "team_cells")
    shown = render(board.teams[team], total_texts(options, row.total), cells)
    return board.teams[team].id.encode(), f"{shown}</tr>".encode()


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
