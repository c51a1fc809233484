"""The whole course of a ceremony, worked out ahead. The page only plays it."""

from collections import defaultdict
from typing import Any

from domserver.auth.audience import JURY, PUBLIC
from domserver.formats.standings_text import cell_text, total_texts, total_titles
from domserver.live.boards import Board
from domserver.queries.contests import ContestView
from domserver.queries.submissions import list_attempts
from domserver.queries.visibility import before_the_thaw
from domserver.scoring.ceremony import Reveal, reveal
from domserver.scoring.standings import Row


def ceremony_script(contest: ContestView, ranking_number: int | None) -> dict[str, Any]:
    frozen = before_the_thaw(contest)
    board = Board(frozen, PUBLIC)
    ranking = board.ranking(ranking_number)
    standings, options = ranking.standings, contest.options
    start = list(standings.rows())
    columns = [problem.key for problem in board.problems]
    moves = list(reveal(standings, list_attempts(contest, JURY), columns))

    firsts = {(it.team, it.problem) for it in standings.first_to_solve().values()}
    citations = defaultdict(list)
    for award in board.awards(ranking):
        for key in award.teams:
            citations[key].append(award.citation)

    def cell(row: Row, problem: int) -> Any:
        return cell_text(options, row.cells.get(problem), (row.team, problem) in firsts)

    def score(row: Row) -> dict[str, Any]:
        # Rows with the same `tie` share a rank.
        tie = " ".join(f"{float(part)!r}" for part in row.total.order)
        return {"totals": total_texts(options, row.total), "tie": tie}

    return {
        "titles": total_titles(options),
        "labels": [problem.label for problem in board.problems],
        "teams": [
            {
                "key": row.team,
                "id": (team := board.teams[row.team]).id,
                "name": team.shown_name,
                "organization": team.organization_name or "",
                "guest": row.rank is None,
                "cells": [cell(row, problem) for problem in columns],
                **score(row),
            }
            for row in start
        ],
        "steps": [
            {
                "team": move.row.team,
                "column": columns.index(move.problem),
                "cell": cell(move.row, move.problem),
                "place": move.place,
                **score(move.row),
            }
            if isinstance(move, Reveal)
            else {"team": move.team, "awards": citations[move.team]}
            for move in moves
        ],
    }
