"""A board's results as files."""

from collections import defaultdict
from collections.abc import Callable
from importlib.resources import files

from flask import current_app, render_template

from domserver.formats.results import Result, results_csv, results_tsv
from domserver.live.boards import Board, Ranking
from domserver.scoring.attempts import Cell
from domserver.scoring.awards import MEDALS, Award
from domserver.web.tables import table_of, with_rows


def _tsv(board: Board) -> bytes:
    return results_tsv(board.contest.options, _results(board, board.ranking()))


def _csv(board: Board) -> bytes:
    labels = [problem.label for problem in board.problems if not problem.voided]
    results = [it for ranking in board.rankings.values() for it in _results(board, ranking)]
    return results_csv(board.contest.options, labels, results)


def _html(board: Board) -> bytes:
    """One file, which loads nothing and runs no script."""
    bootstrap = files("flask_bootstrap").joinpath("static/bootstrap5/css/bootstrap.min.css")
    with current_app.open_resource("web/static/standings.css", "rt") as own:
        styles = [bootstrap.read_text(encoding="utf-8"), own.read()]
    tables = [
        (ranking, table_of(board, ranking, ranking.standings.ranks()))
        for ranking in board.rankings.values()
    ]
    page = render_template("export.html", board=board, tables=tables, styles=styles)
    return with_rows(page, (table for _, table in tables))


EXPORTS: dict[str, Callable[[Board], bytes]] = {"tsv": _tsv, "csv": _csv, "html": _html}


def _results(board: Board, ranking: Ranking) -> list[Result]:
    won: dict[int, list[Award]] = defaultdict(list)
    for award in board.awards(ranking):
        for key in award.teams:
            won[key].append(award)
    results = []
    for row in ranking.standings.rows():
        team, ids = board.teams[row.team], [award.id for award in won[row.team]]
        medals = (it for it in MEDALS if any(name.startswith(f"{it}-medal") for name in ids))
        results.append(
            Result(
                row=row,
                ranking=ranking.name,
                team_id=team.id,
                icpc_id=team.icpc_id,
                name=team.shown_name,
                organization=team.organization_name,
                medal=next(medals, None),
                groups_won=[it.name for it in team.groups if f"group-winner-{it.id}" in ids],
                awards=[award.citation for award in won[row.team]],
                cells=[row.cells.get(it.key, Cell()) for it in board.problems if not it.voided],
            )
        )
    return results
