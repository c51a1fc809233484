"""Commands on accounts."""

import click

from domserver.cli.context import confirm, json_option, opened_store, print_rows, yes_option
from domserver.cli.roster_parameters import ADDRESS, TEXT, USERNAME, given

_STAFF_ROLES = click.Choice(["admin", "jury", "balloons", "printing", "reader"])


@click.group()
def accounts() -> None:
    """List, add, change and remove accounts."""


@accounts.command("list")
@json_option
def list_all(as_json: bool) -> None:
    """List the accounts."""
    from domserver.queries.accounts import list_accounts

    with opened_store():
        rows = (account._asdict() for account in list_accounts())
        print_rows(({name: row[name] for name in row if name != "key"} for row in rows), as_json)


@accounts.command()
@click.argument("username", type=USERNAME)
@click.option("--role", type=_STAFF_ROLES, help="For one of the staff.")
@click.option("--name", type=TEXT, help="Of the staff member.")
@click.option("--team", nargs=2, metavar="CONTEST TEAM", help="For a team.")
def add(username: str, role: str | None, name: str | None, team: tuple[str, str] | None) -> None:
    """Add an account, and print its password."""
    from domserver.actions.accounts import add_account
    from domserver.actions.roster import add_team_account
    from domserver.auth.audience import JURY
    from domserver.auth.hashing import hash_password, new_password
    from domserver.queries.contests import get_contest
    from domserver.storage.models.accounts import Role

    if bool(role) == bool(team) or (team and name):
        raise click.UsageError("Give either --role, perhaps with --name, or --team.")
    password = new_password()
    with opened_store():
        if team:
            contest = get_contest(team[0], JURY)
            add_team_account(contest.key, team[1], username, hash_password(password))
        elif role:
            add_account(username, Role(role), hash_password(password), name)
    click.echo(password)


@accounts.command()
@click.argument("username")
@click.option("--role", type=_STAFF_ROLES)
@click.option("--name", type=TEXT)
@click.option("--address", type=ADDRESS, help="The IP address of a team's computer.")
def edit(username: str, role: str | None, **options: str | None) -> None:
    """Change an account. An empty value clears."""
    from domserver.actions.accounts import edit_account
    from domserver.storage.models.accounts import Role

    with opened_store():
        edit_account(username, **given(options | {"role": role and Role(role)}))


@accounts.command()
@click.argument("username")
@click.option("--ask", is_flag=True, help="Type one, in place of a random one.")
def password(username: str, ask: bool) -> None:
    """Give an account a new password, and print it. This logs the account out everywhere."""
    from domserver.actions.accounts import set_password
    from domserver.auth.hashing import hash_password, new_password, parse_password

    chosen = new_password()
    if ask:
        typed = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
        chosen = parse_password(typed)
    with opened_store():
        set_password(username, hash_password(chosen))
    if not ask:
        click.echo(chosen)


@accounts.command()
@click.argument("username")
@yes_option
def remove(username: str, yes: bool) -> None:
    """Remove an account. What it has submitted stays."""
    from domserver.actions.accounts import remove_account

    confirm(f"Remove the account {username}?", yes)
    with opened_store():
        remove_account(username)


COMMANDS = [accounts]
