"""Commands for the practice archive."""

import click

from domserver.cli.context import (
    confirm,
    json_option,
    opened_contest,
    opened_store,
    print_rows,
    yes_option,
)
from domserver.options import choices_of


@click.group()
def archive() -> None:
    """Open finished contests for practice."""


@archive.command()
@click.argument("contest_id", metavar="CONTEST")
@click.option(
    "--feedback",
    type=click.Choice(choices_of("feedback")),
    help="What people learn. Unless given, subtask scores or else the failing test's number.",
)
@yes_option
def add(contest_id: str, feedback: str | None, yes: bool) -> None:
    """Put a contest's problems in the archive, after its thaw."""
    from domserver.actions.archive import publish

    with opened_contest(contest_id) as contest:
        confirm(f"Let anyone read the problems of {contest.name}?", yes)
        click.echo(f"{publish(contest.key, feedback)} problems are in the archive.", err=True)


@archive.command()
@click.argument("contest_id", metavar="CONTEST")
@yes_option
def remove(contest_id: str, yes: bool) -> None:
    """Take a contest's problems out again. Their tags go, and submissions stay."""
    from domserver.actions.archive import withdraw

    with opened_contest(contest_id) as contest:
        confirm(f"Take the problems of {contest.name} out of the archive?", yes)
        withdraw(contest.key)


@archive.command()
@click.argument("slug")
@click.argument("tags", nargs=-1)
def tag(slug: str, tags: tuple[str, ...]) -> None:
    """Replace a problem's tags."""
    from domserver.actions.archive import set_tags

    with opened_store():
        set_tags({slug: ",".join(tags)})


@archive.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Show the archive's problems."""
    from domserver.auth.audience import JURY
    from domserver.queries.archive import list_archive

    with opened_store():
        rows = (
            {
                "slug": it.slug,
                "name": it.name,
                "contest": it.contest.id,
                "tags": list(it.tags),
                "open": it.is_open,
            }
            for it in list_archive(JURY)
        )
        print_rows(rows, as_json)


COMMANDS = [archive]
