"""Commands on balloons and printouts."""

from pathlib import Path

import click

from domserver.cli.context import (
    confirm,
    json_option,
    opened_contest,
    print_rows,
    progress_bar,
    settings,
    yes_option,
)
from domserver.cli.parameters import problem_argument
from domserver.errors import CannotRunError, RefusedError

_number = click.argument("number", type=click.IntRange(1, 2**31 - 1))


@click.group()
def balloons() -> None:
    """List balloons, and mark them delivered."""


@balloons.command("list")
@click.argument("contest_id")
@json_option
def list_balloons(contest_id: str, as_json: bool) -> None:
    """List the balloons that are not yet delivered."""
    from domserver.queries.balloons import handled, waiting

    with opened_contest(contest_id) as contest:
        found = waiting(contest) + handled(contest, is_delivered=False)
    rows = (
        {
            "team": it.team_id,
            "name": it.team_name,
            "seat": it.seat,
            "problem": it.problem.id,
            "color": it.problem.color or it.problem.rgb,
            "taken_by": it.runner,
        }
        for it in found
    )
    print_rows(rows, as_json)


@balloons.command()
@click.argument("contest_id")
@click.argument("team")
@problem_argument
@click.option("--undo", is_flag=True, help="Let a delivered balloon wait again.")
def deliver(contest_id: str, team: str, problem: str, undo: bool) -> None:
    """Mark a balloon as delivered."""
    from domserver.actions import balloons as actions
    from domserver.queries.balloons import require_balloon

    with opened_contest(contest_id) as contest:
        if undo:
            actions.undo(contest.key, team, problem, was_delivered=True)
        else:
            require_balloon(contest, team, problem)
            actions.carry(contest.key, team, problem, "terminal", is_delivered=True)


@click.group()
def printouts() -> None:
    """List, save and print what teams have sent."""


@printouts.command("list")
@click.argument("contest_id")
@click.option("--all", "with_finished", is_flag=True, help="The finished ones too.")
@json_option
def list_printouts(contest_id: str, with_finished: bool, as_json: bool) -> None:
    """List the printouts that need something done."""
    from domserver.queries.printing import finished, unfinished

    with opened_contest(contest_id) as contest:
        found = unfinished(contest) + (finished(contest) if with_finished else [])
    rows = (
        {
            "number": it.key,
            "team": it.team_id,
            "seat": it.seat,
            "file": it.filename,
            "pages": it.pages,
            "state": it.state,
            "failure": it.failure,
        }
        for it in found
    )
    print_rows(rows, as_json)


@printouts.command()
@click.argument("contest_id")
@_number
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def save(contest_id: str, number: int, file: Path) -> None:
    """Write a printout's PDF."""
    from domserver.queries.printing import get_printout
    from domserver.tasks.printing import pdf_of

    with opened_contest(contest_id) as contest:
        file.write_bytes(pdf_of(contest, get_printout(contest, number)))


@printouts.command("print")
@click.argument("contest_id")
@_number
@yes_option
def print_one(contest_id: str, number: int, yes: bool) -> None:
    """Hand a printout to the print_command."""
    from domserver.actions.printing import Attempt
    from domserver.queries.printing import get_printout
    from domserver.tasks.printing import print_by_command

    if not settings().print_command:
        raise CannotRunError("The setting print_command is empty. `printouts save` writes a PDF.")
    with opened_contest(contest_id) as contest:
        printout = get_printout(contest, number)
        confirm("It may have been printed before. Print it again?", yes or not printout.tries)
        attempt = Attempt(contest.key, number, printout.version)
        if failure := print_by_command(attempt, progress_bar).value:
            raise RefusedError(failure)


@printouts.command()
@click.argument("contest_id")
@_number
@click.argument("state", type=click.Choice(["printed", "discarded"]))
def mark(contest_id: str, number: int, state: str) -> None:
    """Take a printout off the queue."""
    from domserver.actions.printing import settle
    from domserver.storage.models.deliveries import PrintState

    with opened_contest(contest_id) as contest:
        settle(contest.key, number, PrintState(state))


COMMANDS = [balloons, printouts]
