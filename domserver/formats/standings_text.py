"""Standings in words and figures, the same on the page, in the ceremony and in exports."""

from decimal import Decimal
from typing import NamedTuple

from domserver.clock import MINUTE
from domserver.formats.times import format_span
from domserver.options import Options
from domserver.scoring.attempts import Cell, Total
from judgehost.contract import values


class CellText(NamedTuple):
    state: str
    sign: str  # tells the state without colour
    figure: str
    tries: str
    unit: str


_SIGNS = {"first": "★", "solved": "✓", "partial": "◐", "tried": "✗", "pending": "?"}


def score_text(score: Decimal) -> str:
    return f"{score.normalize():f}"


def parse_scores(written: str) -> tuple[Decimal, ...]:
    """With spaces between them. A comma alone could be a decimal point."""
    return tuple(values.points(word.rstrip(",;")) for word in written.split())


def time_text(options: Options, span: int) -> str:
    in_minutes = options.scoring == "icpc" and options.time_precision == "minutes"
    return str(span // MINUTE) if in_minutes else format_span(span, fraction=False)


def total_titles(options: Options) -> tuple[str, ...]:
    return {"icpc": ("Solved", "Penalty"), "ioi": ("Score",), "points": ("Score", "Time")}[
        options.scoring
    ]


def total_texts(options: Options, total: Total) -> tuple[str, ...]:
    if options.scoring == "ioi":
        return (score_text(total.score),)
    if options.scoring == "points":
        return score_text(total.score), time_text(options, total.penalty)
    if options.time_precision == "summed_seconds":
        return str(total.solved), str(total.penalty // MINUTE)
    return str(total.solved), time_text(options, total.penalty)


def cell_text(options: Options, cell: Cell | None, is_first: bool = False) -> CellText | None:
    """None for a cell without tries."""
    if cell is None or not (count := cell.judged + cell.pending):
        return None
    tries = f"{cell.judged}+{cell.pending}" if cell.pending else str(cell.judged)
    if options.scoring == "ioi":
        figure = score_text(cell.score) if cell.judged else ""
    else:
        figure = time_text(options, cell.time or 0) if cell.solved else ""
    # Where the last submission counts, even a full score can still change.
    is_open = not cell.solved or (options.scoring, options.ioi_score) == ("ioi", "last")
    if cell.pending and is_open:
        state = "pending"
    elif cell.solved:
        state = "first" if is_first else "solved"
    else:
        state = "partial" if cell.score else "tried"
    return CellText(state, _SIGNS[state], figure, tries, "tries" if count > 1 else "try")
