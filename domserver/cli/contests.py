"""Commands on contests."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from domserver.cli.context import json_option, opened_store, print_rows


@click.command("import")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--reset-passwords", is_flag=True, help="Give existing accounts the package's passwords."
)
def import_package(path: Path, reset_passwords: bool) -> None:
    """Load a contest package, a folder or a zip.

    A contest that exists is brought in line with the package. A package with faults changes
    nothing.
    """
    from rich.console import Console
    from rich.progress import track

    from domserver.actions.importing import import_contest
    from domserver.formats.contest_package import open_contest_package

    console = Console(stderr=True)

    def progress(results: Iterator[Any], total: int, title: str) -> Iterable[Any]:
        if not console.is_terminal:
            return results
        return track(results, title, total, console=console, transient=True)

    with open_contest_package(path, progress) as package, opened_store():
        imported = import_contest(package, reset_passwords, progress)
    for note in imported.notes:
        click.echo(f"Note: {note}", err=True)
    counts = {
        "problem": len(package.problems),
        "team": len(package.roster.teams or []),
        "account": len(package.roster.accounts),
    }
    summary = ", ".join(f"{count} {noun}{'s' * (count != 1)}" for noun, count in counts.items())
    outcome = "Imported" if imported.changes else "Nothing changed in"
    click.echo(f"{outcome} {package.contest.id}: {summary}.")


@click.group()
def contests() -> None:
    """List contests, and thaw their scoreboards."""


@contests.command("list")
@json_option
def list_all(as_json: bool) -> None:
    """List the contests, newest first."""
    from domserver.formats.times import format_instant, format_span
    from domserver.queries.contests import list_contests

    with opened_store():
        rows = [
            {
                "id": contest.id,
                "name": contest.name,
                "start": contest.schedule.start and format_instant(contest.schedule.start),
                "duration": format_span(contest.schedule.duration, fraction=False),
                "phase": contest.state.phase,
            }
            for contest in list_contests()
        ]
    print_rows(rows, as_json)


@contests.command()
@click.argument("contest")
@click.confirmation_option(prompt="Show everyone the frozen results?")
def thaw(contest: str) -> None:
    """Publish the frozen results of a contest that has ended."""
    from domserver.actions import contests as actions
    from domserver.queries.contests import get_contest

    with opened_store():
        actions.thaw(get_contest(contest).key)
    click.echo(f"The scoreboard of {contest} shows all results.")
