"""Commands that change what counts in a contest."""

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
