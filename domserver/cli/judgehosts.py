"""Commands on judgehosts."""

import click

from domserver.cli.context import json_option, opened_store, print_rows


@click.group()
def judgehosts() -> None:
    """Add, list and revoke judgehosts."""


@judgehosts.command()
@click.argument("name")
def add(name: str) -> None:
    """Print the token for a new judgehost. It cannot be shown again."""
    from domserver.actions.judgehosts import add_judgehost

    with opened_store():
        click.echo(add_judgehost(name))


@judgehosts.command("list")
@json_option
def list_all(as_json: bool) -> None:
    """List the judgehosts."""
    from domserver.queries.judging import list_judgehosts

    with opened_store():
        rows = [
            {
                "name": host.name,
                "state": host.state,
                "sandbox": host.status and host.status.sandbox,
                "slots": host.status and host.status.slots,
                "busy": host.busy_slots,
                "languages": list(host.status.languages) if host.status else [],
            }
            for host in list_judgehosts()
        ]
    print_rows(rows, as_json)


@judgehosts.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Make a judgehost's token worthless. Its work goes to other hosts."""
    from domserver.actions.judgehosts import revoke_judgehost

    with opened_store():
        revoke_judgehost(name)


COMMANDS = [judgehosts]
