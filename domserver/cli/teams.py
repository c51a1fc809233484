"""Commands on a contest's teams."""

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


COMMANDS = [teams]
