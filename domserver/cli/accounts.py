"""Commands on accounts."""

import click

from domserver.cli.context import json_option, opened_store, print_rows


@click.group()
def accounts() -> None:
    """List accounts, add staff, and replace passwords."""


@accounts.command("list")
@json_option
def list_all(as_json: bool) -> None:
    """List the accounts."""
    from domserver.queries.accounts import list_accounts

    with opened_store():
        print_rows((account._asdict() for account in list_accounts()), as_json)


@accounts.command()
@click.argument("username")
@click.option("--role", type=click.Choice(["admin", "jury"]), required=True)
def add(username: str, role: str) -> None:
    """Add an admin or a jury member, and print the password. Teams come with an import."""
    from domserver.actions.accounts import add_account
    from domserver.auth.hashing import hash_password, new_password
    from domserver.formats.roster import parse_username
    from domserver.storage.models.accounts import Role

    try:
        username = parse_username(username)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="USERNAME") from None
    password = new_password()
    with opened_store():
        add_account(username, Role(role), hash_password(password))
    click.echo(password)


@accounts.command()
@click.argument("username")
def password(username: str) -> None:
    """Give an account a new password, and print it. This logs the account out everywhere."""
    from domserver.actions.accounts import set_password
    from domserver.auth.hashing import hash_password, new_password

    generated = new_password()
    with opened_store():
        set_password(username, hash_password(generated))
    click.echo(generated)


COMMANDS = [accounts]
