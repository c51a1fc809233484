"""Commands on judgehosts."""

import sys
import time

import click

from domserver.cli.context import confirm, json_option, opened_store, print_rows, yes_option


@click.group()
def judgehosts() -> None:
    """Add, list, drain and revoke judgehosts."""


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
                "state": host.shown_state,
                "sandbox": host.status and host.status.sandbox,
                "slots": host.status and host.status.slots,
                "busy": host.busy_slots,
                "kept_for": [lane.word for lane in host.kept_for or ()],
                "free_disk_mib": host.free_disk_mib,
                "languages": list(host.status.languages) if host.status else [],
                "withdrawn": list(host.status.withdrawn) if host.status else [],
            }
            for host in list_judgehosts()
        ]
    print_rows(rows, as_json)


@judgehosts.command()
@click.argument("name")
@click.option("--wait", is_flag=True, help="Return only when it has no work left.")
def drain(name: str, wait: bool) -> None:
    """Let a judgehost finish its work, and give it no more."""
    from domserver.actions.judgehosts import drain_judgehost
    from domserver.queries.judging import list_judgehosts

    with opened_store():
        drain_judgehost(name)
        while wait and any(
            it.name == name and it.shown_state == "draining" for it in list_judgehosts()
        ):
            time.sleep(0.5)


@judgehosts.command()
@click.argument("name")
def enable(name: str) -> None:
    """Give a drained judgehost work again."""
    from domserver.actions.judgehosts import enable_judgehost

    with opened_store():
        enable_judgehost(name)


@judgehosts.command()
@click.argument("name")
@click.argument("words", metavar="LANE...", nargs=-1, required=True)
def lanes(name: str, words: tuple[str, ...]) -> None:
    """Keep a judgehost for some of contest, run, practice, rejudge and verify, or for `all`."""
    from domserver.actions.judgehosts import keep_for_lanes
    from domserver.storage.models.queue import Lane

    chosen = " ".join(words).lower().replace(",", " ").split()
    with opened_store():
        keep_for_lanes(name, [lane.word for lane in Lane] if chosen == ["all"] else chosen)


@judgehosts.command()
@click.argument("name")
@yes_option
def revoke(name: str, yes: bool) -> None:
    """Make a judgehost's token worthless. Its work goes to other hosts."""
    from domserver.actions.judgehosts import revoke_judgehost

    is_scripted = not sys.stdin.isatty()  # a token that has leaked must not outlive a question
    confirm(f"{name} will need a new token to judge again. Revoke it?", yes or is_scripted)
    with opened_store():
        revoke_judgehost(name)


COMMANDS = [judgehosts]
