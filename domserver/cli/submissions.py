"""Commands on submissions and their verdicts."""

from decimal import Decimal
from typing import Any

import click

from domserver.cli.context import json_option, opened_contest, print_rows
from domserver.cli.parameters import (
    NUMBER,
    SCORES,
    by_id_or_label,
    problem_argument,
    selection_options,
    undo_option,
)
from domserver.errors import NotFoundError
from domserver.formats.times import format_span


@click.group()
def submissions() -> None:
    """List submissions; verify, override and ignore them; hold verdicts and pause judging."""


@submissions.command("list")
@click.argument("contest_id", metavar="CONTEST")
@selection_options
@click.option("--limit", type=click.IntRange(1, 30_000), default=100, show_default=True)
@json_option
def list_all(contest_id: str, limit: int, as_json: bool, **selection: Any) -> None:
    """List the newest that match."""
    from domserver.auth.audience import JURY
    from domserver.queries.review import latest_judgements
    from domserver.queries.selections import checked
    from domserver.queries.submissions import list_submissions
    from domserver.storage.selection import Selection

    with opened_contest(contest_id) as contest:
        wanted = checked(contest, Selection(**selection))
        found = list_submissions(contest, JURY, selection=wanted, newest=limit)
        latest = latest_judgements([it.key for it in found])
    rows = [
        {
            "number": it.number,
            "time": format_span(it.contest_time, fraction=False),
            "team": it.team_id,
            "problem": it.problem_id,
            "language": it.language,
            "verdict": it.verdict and it.verdict.id,
            "score": it.score,
            "held": judged.verdict if (judged := latest.get(it.key)) and judged.is_held else None,
            "counts": it.in_time,
        }
        for it in found
    ]
    print_rows(rows, as_json)


@submissions.command()
@click.argument("contest_id", metavar="CONTEST")
@click.argument("number", type=NUMBER)
@json_option
def tests(contest_id: str, number: int, as_json: bool) -> None:
    """Show each test of a submission's latest judgement."""
    from domserver.queries.review import get_dossier

    with opened_contest(contest_id) as contest:
        examined = get_dossier(contest, number).examined
    columns = ("name", "verdict", "cpu_s", "memory_kib", "message")
    results = examined.results.values() if examined else ()
    print_rows(({name: getattr(it, name) for name in columns} for it in results), as_json)


@submissions.command()
@click.argument("contest_id", metavar="CONTEST")
@click.argument("numbers", metavar="NUMBER...", type=NUMBER, nargs=-1, required=True)
def verify(contest_id: str, numbers: tuple[int, ...]) -> None:
    """Publish the held verdicts of these submissions, whoever has claimed them."""
    from domserver.actions import review
    from domserver.queries.review import get_dossier

    with opened_contest(contest_id) as contest:
        held = []
        for number in numbers:
            examined = get_dossier(contest, number).examined
            if not (examined and examined.judgement.is_held):
                raise NotFoundError(f"Submission {number} has no held verdict.")
            held.append(examined.judgement.id)
        review.verify(contest.key, held, take_over=True)


@submissions.command()
@click.argument("contest_id", metavar="CONTEST")
@click.argument("number", type=NUMBER)
@click.argument("verdict", required=False)
@click.option("--reason", default="", help="Why. Only the jury sees it.")
@click.option("--scores", type=SCORES, help="Of each subtask. Default: all for AC, else none.")
@undo_option
def override(
    contest_id: str,
    number: int,
    verdict: str | None,
    reason: str,
    scores: tuple[Decimal, ...] | None,
    undo: bool,
) -> None:
    """Give a submission the jury's verdict, which no rejudging replaces."""
    from domserver.actions import review

    if bool(verdict) == undo:
        raise click.UsageError("Give either a verdict or --undo.")
    with opened_contest(contest_id) as contest:
        if verdict:
            review.override(contest.key, number, verdict.upper(), reason, scores or ())
        else:
            review.undo_override(contest.key, number)


@submissions.command()
@click.argument("contest_id", metavar="CONTEST")
@click.argument("number", type=NUMBER)
@undo_option
def ignore(contest_id: str, number: int, undo: bool) -> None:
    """Take a submission out of the standings."""
    from domserver.actions.adjustments import set_ignored

    with opened_contest(contest_id) as contest:
        set_ignored(contest.key, number, not undo)


@submissions.command()
@click.argument("contest_id", metavar="CONTEST")
@click.argument("problem", required=False)
@undo_option
@by_id_or_label
def hold(contest_id: str, problem: str | None, undo: bool) -> None:
    """Hold new verdicts until they are verified. --undo publishes those that wait."""
    from domserver.actions.contests import set_options
    from domserver.actions.review import set_holding

    with opened_contest(contest_id) as contest:
        if problem:
            set_holding(contest.key, problem, not undo)
        else:
            set_options(contest.key, {"hold_verdicts": not undo})


@submissions.command()
@click.argument("contest_id", metavar="CONTEST")
@problem_argument
@undo_option
def pause(contest_id: str, problem: str, undo: bool) -> None:
    """Let a problem's submissions wait. They are still taken, and keep their time."""
    from domserver.actions.review import set_paused

    with opened_contest(contest_id) as contest:
        set_paused(contest.key, problem, not undo)


COMMANDS = [submissions]
