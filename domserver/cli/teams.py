"""Commands on a contest's teams."""

from typing import Any

import click

from domserver.cli.context import confirm, json_option, opened_contest, print_rows, yes_option
from domserver.cli.parameters import INSTANT, SPAN, undo_option
from domserver.cli.roster_parameters import ID, NAMES, TEXT, contest_argument, given
from domserver.cli.team_files import FILE_COMMANDS
from domserver.formats.times import format_instant


@click.group(commands=FILE_COMMANDS)
def teams() -> None:
    """Import, list and change a contest's teams, and make their passwords."""


@teams.command("list")
@contest_argument
@json_option
def list_teams(contest_id: str, as_json: bool) -> None:
    """List the teams."""
    from domserver.queries.roster import listed_teams

    with opened_contest(contest_id) as contest:
        rows = [
            {
                "id": team.id,
                "name": team.shown_name,
                "organization": team.organization_name,
                "seat": team.location,
                "usernames": [login.username for login in logins],
                "status": team.status,
                "groups": [group.id for group in team.groups],
                "own_start": (own := team.window and contest.schedule.for_window(team.window))
                and own.start
                and format_instant(own.start),
                "own_end": own and own.end and format_instant(own.end),
            }
            for team, logins in listed_teams(contest)
        ]
    print_rows(rows, as_json)


def _team_options(command: Any) -> Any:
    for option in (
        click.option("--icpc-id", type=TEXT),
        click.option("--label", type=TEXT, help="Unless given, its id."),
        click.option("--display-name", type=TEXT, help="For the scoreboard."),
        click.option("--seat", "location", type=TEXT),
        click.option("--groups", type=NAMES, help="Names or ids. A new name adds one."),
        click.option("--organization", type=TEXT, help="A name or id. A new name adds one."),
    ):
        command = option(command)
    return command


@teams.command()
@contest_argument
@click.argument("name", type=TEXT)
@click.option("--id", "team", type=ID, help="Unless given, the next number.")
@_team_options
def add(contest_id: str, name: str, team: str | None, **options: Any) -> None:
    """Add a team, and print its id. `teams passwords` then gives it an account."""
    from domserver.actions.roster import add_team

    with opened_contest(contest_id) as contest:
        click.echo(add_team(contest.key, team, given(options) | {"name": name}))


@teams.command()
@contest_argument
@click.argument("team")
@click.option("--name", type=TEXT)
@_team_options
def edit(contest_id: str, team: str, **options: Any) -> None:
    """Change a team. An empty value clears."""
    from domserver.actions.roster import edit_team

    with opened_contest(contest_id) as contest:
        edit_team(contest.key, team, given(options))


@teams.command()
@contest_argument
@click.argument("team")
@yes_option
def remove(contest_id: str, team: str, yes: bool) -> None:
    """Remove a team that has not submitted. Its accounts go too, unless it is in other contests."""
    from domserver.actions.roster import remove_team

    confirm(f"Remove team {team}?", yes)
    with opened_contest(contest_id) as contest:
        remove_team(contest.key, team)


@teams.command()
@contest_argument
@click.argument("team")
@click.argument("status", type=click.Choice(["active", "guest", "hidden", "disqualified"]))
def status(contest_id: str, team: str, status: str) -> None:
    """Set a team's status. A guest is listed without a rank; the last two are not listed."""
    from domserver.actions.adjustments import set_team_status
    from domserver.storage.models.teams import TeamStatus

    with opened_contest(contest_id) as contest:
        set_team_status(contest.key, team, TeamStatus(status))


@teams.command()
@contest_argument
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
