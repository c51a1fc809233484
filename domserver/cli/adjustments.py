"""Commands that change what counts in a contest."""

from typing import Any

import click

from domserver.cli.context import opened_contest
from domserver.cli.parameters import INSTANT, undo_option


@click.command()
@click.argument("contest_id", metavar="CONTEST")
@click.confirmation_option(prompt="Show everyone the results before the planned freeze?")
def release_freeze(contest_id: str) -> None:
    """Move a freeze that was held, because it had begun, to where the new times put it."""
    from domserver.actions import scheduling

    with opened_contest(contest_id) as contest:
        scheduling.release_freeze(contest.key)


@click.command()
@click.argument("contest_id", metavar="CONTEST")
@click.argument("begin", type=INSTANT)
@click.argument("end", type=INSTANT, required=False)
@undo_option
def outage(contest_id: str, begin: int, end: int | None, undo: bool) -> None:
    """Cut the time from BEGIN to END out of the contest, which then ends later."""
    from domserver.actions import scheduling

    with opened_contest(contest_id) as contest:
        if undo:
            scheduling.restore_outage(contest.key, begin)
        elif end is None:
            raise click.UsageError("END is missing.")
        else:
            scheduling.cut_outage(contest.key, begin, end)
            if contest.state.frozen:
                click.echo("The freeze has begun, and stays. `release-freeze` moves it.", err=True)


@click.command()
@click.argument("contest_id", metavar="CONTEST")
@click.option("--problem", metavar="ID")
@click.option("--team", metavar="ID")
@click.option("--language", metavar="ID")
@click.option("--verdict", metavar="ID", help="The current one, such as WA.")
@click.option("--submission", "number", type=click.IntRange(1, 2**31 - 1), metavar="NUMBER")
@click.confirmation_option(prompt="New verdicts count as soon as they come. Judge again?")
def rejudge(contest_id: str, **selection: Any) -> None:
    """Judge the matching submissions again, on their problem's newest version."""
    from domserver.actions import rejudging

    with opened_contest(contest_id) as contest:
        click.echo(rejudging.rejudge(contest.key, rejudging.Selection(**selection)))
