"""Commands that judge submissions again."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from domserver.cli.context import (
    confirm,
    json_option,
    opened_contest,
    print_rows,
    progress_bar,
    yes_option,
)
from domserver.cli.parameters import NUMBER, selection_options
from domserver.formats.times import format_instant

if TYPE_CHECKING:
    from domserver.queries.contests import ContestView

_POLL_S = 0.3


@click.group()
def rejudgings() -> None:
    """Judge submissions again, see what would change, and apply or discard it."""


@rejudgings.command()
@click.argument("contest_id", metavar="CONTEST")
@selection_options
@click.option("--wait", is_flag=True, help="Wait until all are judged, and show what would change.")
def start(contest_id: str, wait: bool, **selection: Any) -> None:
    """Judge the matching submissions on their problem's newest version, as a preview.

    Prints the rejudging's number. A submission that has no verdict yet needs no preview.
    """
    from domserver.actions.rejudging import rejudge
    from domserver.queries.rejudgings import get_rejudging
    from domserver.queries.selections import checked
    from domserver.storage.selection import Selection

    with opened_contest(contest_id) as contest:
        started = rejudge(contest.key, checked(contest, Selection(**selection)))
        click.echo(started, err=True)
        if started.key:
            click.echo(started.key)
        if started.key and wait:
            total = sum(get_rejudging(contest, started.key)[-2:])
            list(progress_bar(_as_judged(contest, started.key), total, "Judging"))
            _print_changes(contest, started.key, as_json=False)


def _as_judged(contest: "ContestView", key: int) -> Iterator[int]:
    from domserver.queries.rejudgings import get_rejudging

    seen = 0
    while (rejudging := get_rejudging(contest, key)).waiting:
        yield from range(seen, seen := rejudging.judged)
        time.sleep(_POLL_S)


@rejudgings.command("list")
@click.argument("contest_id", metavar="CONTEST")
@json_option
def list_all(contest_id: str, as_json: bool) -> None:
    """List the rejudgings, the open ones first."""
    from domserver.queries.rejudgings import list_rejudgings

    with opened_contest(contest_id) as contest:
        rows = [
            {
                "number": it.key,
                "of": it.title,
                "state": it.state,
                "judged": it.judged,
                "waiting": it.waiting,
                "started": format_instant(it.started),
                "by": it.started_by,
            }
            for it in list_rejudgings(contest)
        ]
    print_rows(rows, as_json)


@rejudgings.command()
@click.argument("contest_id", metavar="CONTEST")
@click.argument("number", type=NUMBER)
@click.option("--standings", is_flag=True, help="Show how teams would move.")
@json_option
def show(contest_id: str, number: int, standings: bool, as_json: bool) -> None:
    """List the submissions whose verdict or score differs."""
    with opened_contest(contest_id) as contest:
        (_print_moves if standings else _print_changes)(contest, number, as_json)


def _print_changes(contest: "ContestView", key: int, as_json: bool) -> None:
    from domserver.queries.rejudgings import changes, get_rejudging

    rows = [
        {
            "submission": it.number,
            "team": it.team,
            "problem": it.problem,
            "old": it.old,
            "new": it.new,
            "old_score": it.old_subtasks and sum(it.old_subtasks),
            "new_score": it.new_subtasks and sum(it.new_subtasks),
            "overridden": it.is_overridden,
        }
        for it in changes(get_rejudging(contest, key))
    ]
    print_rows(rows, as_json)


def _print_moves(contest: "ContestView", key: int, as_json: bool) -> None:
    from domserver.auth.audience import JURY
    from domserver.live.boards import Board
    from domserver.live.previews import moves
    from domserver.queries.rejudgings import get_rejudging, previewed_attempts

    attempts = list(previewed_attempts(contest, get_rejudging(contest, key)))
    rows = [
        {
            "team": it.team_id,
            "name": it.team_name,
            "old_rank": it.old.rank,
            "new_rank": it.new.rank,
            "old_totals": list(it.old.totals),
            "new_totals": list(it.new.totals),
        }
        for it in moves(Board(contest, JURY), attempts)
    ]
    print_rows(rows, as_json)


@rejudgings.command()
@click.argument("contest_id", metavar="CONTEST")
@click.argument("number", type=NUMBER)
@yes_option
def apply(contest_id: str, number: int, yes: bool) -> None:
    """Let all its verdicts count, at once."""
    from domserver.actions.rejudging import apply_rejudging
    from domserver.queries.rejudgings import get_rejudging, transitions

    with opened_contest(contest_id) as contest:
        steps = transitions(get_rejudging(contest, number))
        count = sum(it.submissions for it in steps if it.takes_effect)
        confirm(f"This changes {count} results, and teams will see it. Apply?", yes)
        apply_rejudging(contest.key, number)


@rejudgings.command()
@click.argument("contest_id", metavar="CONTEST")
@click.argument("number", type=NUMBER)
@yes_option
def discard(contest_id: str, number: int, yes: bool) -> None:
    """Stop it, and leave every verdict as it is."""
    from domserver.actions.rejudging import discard_rejudging

    confirm("Throw its results away?", yes)
    with opened_contest(contest_id) as contest:
        discard_rejudging(contest.key, number)


COMMANDS = [rejudgings]
