"""Commands that change what counts in a contest."""

from typing import Any

import click

from domserver.cli.context import json_option, opened_contest, print_rows
from domserver.cli.parameters import INSTANT, SPAN, undo_option
from domserver.formats.times import format_instant


@click.group()
def teams() -> None:
    """List a contest's teams, and set their status and times."""


@teams.command("list")
@click.argument("contest_id", metavar="CONTEST")
@json_option
def list_teams(contest_id: str, as_json: bool) -> None:
    """List the teams."""
    from domserver.queries import teams as queries

    with opened_contest(contest_id) as contest:
        rows = [
            {
                "id": team.id,
                "name": team.shown_name,
                "status": team.status,
                "groups": [group.id for group in team.groups],
                "own_start": (own := team.window and contest.schedule.for_window(team.window))
                and own.start
                and format_instant(own.start),
                "own_end": own and own.end and format_instant(own.end),
            }
            for team in queries.list_teams(contest)
        ]
    print_rows(rows, as_json)


@teams.command()
@click.argument("contest_id", metavar="CONTEST")
@click.argument("team")
@click.argument("status", type=click.Choice(["active", "guest", "hidden", "disqualified"]))
def status(contest_id: str, team: str, status: str) -> None:
    """Set a team's status. A guest is listed without a rank; the last two are not listed."""
    from domserver.actions.adjustments import set_team_status
    from domserver.storage.models.teams import TeamStatus

    with opened_contest(contest_id) as contest:
        set_team_status(contest.key, team, TeamStatus(status))


@teams.command()
@click.argument("contest_id", metavar="CONTEST")
@click.argument("team")
@click.option("--extra-time", type=SPAN, help="Added at its end.")
@click.option("--start", type=INSTANT, help="When its own window starts.")
@click.option("--duration", type=SPAN, help="How long its own window lasts.")
@undo_option
def window(contest_id: str, team: str, undo: bool, **times: int | None) -> None:
    """Set a team's times. What is not given stays as it is."""
    from domserver.actions.scheduling import set_window

    changes = {name: value for name, value in times.items() if value is not None}
    if bool(changes) == undo:
        raise click.UsageError("Give either times or --undo.")
    with opened_contest(contest_id) as contest:
        set_window(contest.key, team, changes or None)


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


COMMANDS = [teams]
