"""The command that reads the audit log."""

import click

from domserver.cli.context import json_option, opened_store, print_rows
from domserver.formats.times import format_instant


@click.command()
@click.argument("contest_id", metavar="[CONTEST]", required=False)
@click.option("--search", default="", help="Only entries with this in the person or the text.")
@click.option("--limit", type=click.IntRange(1, 10**6), default=100, show_default=True)
@json_option
def audit(contest_id: str | None, search: str, limit: int, as_json: bool) -> None:
    """Show who changed what, the newest last."""
    from domserver.queries.audit import list_audit

    with opened_store():
        entries = list_audit(limit, contest_id, search)
    rows = [
        {
            "time": format_instant(it.time),
            "actor": it.actor,
            "address": it.address,
            "contest": it.contest_id,
            "text": it.text,
        }
        for it in reversed(entries)
    ]
    print_rows(rows, as_json)


COMMANDS = [audit]
