"""How the standings would move if a rejudging were applied."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from domserver.formats.standings_text import total_texts
from domserver.live.boards import Board
from domserver.scoring.attempts import Attempt, Total


class Place(NamedTuple):
    rank: int | None
    totals: tuple[str, ...]


class Move(NamedTuple):
    team_id: str
    team_name: str
    old: Place
    new: Place


def moves(board: Board, attempts: Sequence[Attempt]) -> list[Move]:
    """The teams whose rank or totals would change, in their new order."""
    if not attempts:
        return []
    before = _places(board)
    with ExitStack() as stack:
        for ranking in board.rankings.values():
            stack.enter_context(ranking.standings.with_results(attempts))
        after = _places(board)

    def place(rank: int | None, total: Total) -> Place:
        return Place(rank, total_texts(board.contest.options, total))

    found = (
        Move(board.teams[team].id, board.teams[team].shown_name, place(*before[team]), place(*new))
        for team, new in after.items()
        if new != before[team]
    )
    return [move for move in found if move.old != move.new]


def _places(board: Board) -> dict[int, tuple[int | None, Total]]:
    rows = (row for ranking in board.rankings.values() for row in ranking.standings.rows())
    return {row.team: (row.rank, row.total) for row in rows}
