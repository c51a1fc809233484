"""Commands on a contest's groups and organisations."""

from collections.abc import Callable
from typing import Any

import click

from domserver.cli.context import confirm, json_option, opened_contest, print_rows, yes_option
from domserver.cli.roster_parameters import ID, TEXT, contest_argument, given

_Option = Callable[[Any], Any]


def _commands(kind: str, noun: str, *own_options: _Option) -> click.Group:
    group = click.Group(f"{kind}s", help=f"List, add, change and remove a contest's {noun}s.")

    def with_options(command: Any) -> Any:
        for option in reversed(own_options):
            command = option(command)
        return command

    @group.command("list", help=f"List the {noun}s.")
    @contest_argument
    @json_option
    def list_all(contest_id: str, as_json: bool) -> None:
        from domserver.queries.teams import list_groups, list_organizations

        with opened_contest(contest_id) as contest:
            listed = (list_groups if kind == "group" else list_organizations)(contest)
        print_rows((it._asdict() for it in listed), as_json)

    @group.command(help=f"Add a {noun}, and print its id.")
    @contest_argument
    @click.argument("name", type=TEXT)
    @click.option("--id", "part_id", type=ID, help="Unless given, it comes from the name.")
    @with_options
    def add(contest_id: str, name: str, part_id: str | None, **options: Any) -> None:
        from domserver.actions.team_parts import add_part

        with opened_contest(contest_id) as contest:
            click.echo(add_part(contest.key, kind, part_id, given(options) | {"name": name}))

    @group.command(help=f"Change a {noun}. An empty value clears.")
    @contest_argument
    @click.argument("part_id", metavar="ID")
    @click.option("--name", type=TEXT)
    @with_options
    def edit(contest_id: str, part_id: str, **options: Any) -> None:
        from domserver.actions.team_parts import edit_part

        with opened_contest(contest_id) as contest:
            edit_part(contest.key, kind, part_id, given(options))

    @group.command(help=f"Remove a {noun}. Its teams stay.")
    @contest_argument
    @click.argument("part_id", metavar="ID")
    @yes_option
    def remove(contest_id: str, part_id: str, yes: bool) -> None:
        from domserver.actions.team_parts import remove_part

        confirm(f"Remove the {noun} {part_id}?", yes)
        with opened_contest(contest_id) as contest:
            remove_part(contest.key, kind, part_id)

    return group


COMMANDS = [
    _commands(
        "group",
        "group",
        click.option(
            "--ranking",
            type=click.IntRange(0, 1_000_000),
            help="Groups with the same number are ranked together.",
        ),
        click.option("--hidden/--shown", default=None, help="Whether its teams are listed."),
        click.option("--medals/--no-medals", "wins_medals", default=None),
    ),
    _commands(
        "organization",
        "organisation",
        click.option("--formal-name", type=TEXT),
        click.option("--country", type=TEXT, help="Three letters, such as NLD."),
    ),
]
