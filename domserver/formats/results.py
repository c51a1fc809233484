"""Final results as results.tsv and as a spreadsheet."""

import csv
import io
import re
from collections.abc import Sequence
from typing import NamedTuple

from domserver.clock import MINUTE
from domserver.formats.standings_text import score_text, time_text, total_texts, total_titles
from domserver.options import Options
from domserver.scoring.attempts import Cell
from domserver.scoring.standings import Row

# With the full-width forms, which some locales take for the same.
_FORMULA = re.compile('^(?=")|(^|[;,] ?)(?="*[=+@\\-\uff1d\uff0b\uff0d\uff20])')


class Result(NamedTuple):
    row: Row
    ranking: str
    team_id: str
    icpc_id: str | None
    name: str
    organization: str | None
    medal: str | None  # gold, silver or bronze
    groups_won: list[str]
    awards: list[str]
    cells: list[Cell]


def results_tsv(options: Options, results: Sequence[Result]) -> bytes:
    """One ranking, as ICPC's registration system takes it.

    Below the medals, teams rank by problems solved alone, and those below the median not at all.
    """
    ranked = [result for result in results if result.row.rank]
    is_icpc = options.scoring == "icpc"
    median = ranked[(len(ranked) - 1) // 2].row.total.solved if ranked and is_icpc else 0
    last_medal = max((place for place, it in enumerate(ranked) if it.medal), default=-1)
    rank_by_solved: dict[int, int] = {}
    lines = [["results", "1"]]
    for place, result in enumerate(ranked):
        total, rank = result.row.total, result.row.rank
        if is_icpc and place > last_medal:
            rank = rank_by_solved.setdefault(total.solved, place + 1)
        is_ranked = result.medal or (total.has_scored and total.solved >= median)
        award = "Ranked" if is_ranked else "Honorable"
        lines.append(
            [
                _as_text(result.icpc_id or result.team_id),
                str(rank) if is_ranked else "",
                f"{result.medal.capitalize()} Medal" if result.medal else award,
                str(total.solved) if is_icpc else score_text(total.score),
                str(total.penalty // MINUTE),
                str(total.last_gain // MINUTE),
                _as_text(", ".join(result.groups_won)),
            ]
        )
    return "".join("\t".join(line) + "\n" for line in lines).encode()


def results_csv(options: Options, labels: Sequence[str], results: Sequence[Result]) -> bytes:
    is_ioi = options.scoring == "ioi"
    content = io.StringIO()
    writer = csv.writer(content)
    per_problem = ("score" if is_ioi else "time", "tries", "pending")
    writer.writerow(
        [
            *(
                "Ranking",
                "Rank",
                "Team id",
                "Team",
                "Organisation",
                *total_titles(options),
                "Awards",
            ),
            *(_as_text(f"{label} {title}") for label in labels for title in per_problem),
        ]
    )
    for result in results:
        names = (result.team_id, result.name, result.organization or "")
        line = [_as_text(result.ranking), result.row.rank, *map(_as_text, names)]
        line += [*total_texts(options, result.row.total), _as_text("; ".join(result.awards))]
        for cell in result.cells:
            time = time_text(options, cell.time or 0) if cell.solved else ""
            line += [score_text(cell.score) if is_ioi else time, cell.judged, cell.pending]
        writer.writerow(line)
    return content.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads UTF-8


def _as_text(name: str) -> str:
    """A spreadsheet would run a name that starts like a formula.

    One that expects another separator starts a cell after each ';' or ',' too.
    """
    return _FORMULA.sub("\\1'", " ".join(name.split()))
