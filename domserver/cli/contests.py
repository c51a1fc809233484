"""Commands on contests."""

import gc
from functools import partial
from pathlib import Path

import click
import msgspec

from domserver.cli.adjustments import outage, release_freeze
from domserver.cli.context import (
    confirm,
    json_option,
    opened_contest,
    opened_store,
    print_rows,
    progress_bar,
    settings,
    yes_option,
)
from domserver.cli.parameters import undo_option
from domserver.cli.problem_files import print_notes
from domserver.cli.setup import CONTEST_COMMANDS, insisting
from domserver.errors import RefusedError
from domserver.formats.times import format_instant, format_span
from domserver.options import parse_option


@click.command("import")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--reset-passwords", is_flag=True, help="Give existing accounts the package's passwords."
)
@yes_option
def import_package(path: Path, reset_passwords: bool, yes: bool) -> None:
    """Load a contest package, a folder or a zip, or another system's event feed.

    A contest that exists is brought in line with the package. A package with faults changes
    nothing.
    """
    from domserver.actions.importing import import_contest
    from domserver.formats.contest_package import open_contest_package

    gc.set_threshold(100_000)  # a long history is millions of objects, and none of them garbage
    with open_contest_package(path, progress_bar) as package, opened_store():
        imported = insisting(partial(import_contest, package, reset_passwords, progress_bar), yes)
    print_notes(imported.notes)
    click.echo(imported.summary)


@click.command("export")
@click.argument("contest_id", metavar="CONTEST")
@click.argument("path", type=click.Path(path_type=Path))
def export_package(contest_id: str, path: Path) -> None:
    """Write a contest package to a new folder or, if PATH ends in .zip, a zip.

    It holds the problems, all sources and all results, frozen ones too, but no passwords.
    """
    from domserver.tasks.exporting import write_package

    with opened_contest(contest_id) as contest:
        print_notes(write_package(contest.key, path, progress_bar))


@click.group()
def contests() -> None:
    """Create contests, steer their course, and export their results."""


@contests.command("list")
@json_option
def list_all(as_json: bool) -> None:
    """List the contests, newest first."""
    from domserver.auth.audience import JURY
    from domserver.queries.contests import list_contests

    with opened_store():
        rows = [
            {
                "id": contest.id,
                "name": contest.name,
                "start": contest.schedule.start and format_instant(contest.schedule.start),
                "duration": format_span(contest.schedule.duration, fraction=False),
                "phase": contest.state.phase,
                "frozen": bool(contest.state.frozen and not contest.state.thawed),
            }
            for contest in list_contests(JURY)
        ]
    print_rows(rows, as_json)


@contests.command()
@click.argument("contest_id", metavar="CONTEST")
@click.argument("assignments", metavar="[NAME=VALUE]...", nargs=-1)
@json_option
def options(contest_id: str, assignments: tuple[str, ...], as_json: bool) -> None:
    """Set a contest's options or, without any, show them."""
    from domserver.actions.contests import set_options

    given = {}
    for assignment in assignments:
        name, _, written = assignment.partition("=")
        try:
            given[name] = parse_option(name, written)
        except ValueError as error:
            raise RefusedError(f"{name}: {error}") from None
    with opened_contest(contest_id) as contest:
        if given:
            set_options(contest.key, given)
        else:
            shown = msgspec.structs.asdict(contest.options).items()
            print_rows(({"name": name, "value": value} for name, value in shown), as_json)


@contests.command()
@click.argument("contest_id", metavar="CONTEST")
@yes_option
@undo_option
def thaw(contest_id: str, yes: bool, undo: bool) -> None:
    """Publish the frozen results of a contest that has ended."""
    from domserver.actions import contests as actions

    confirm("Show everyone the frozen results?", yes or undo)
    with opened_contest(contest_id) as contest:
        (actions.undo_thaw if undo else actions.thaw)(contest.key)


@contests.command()
@click.argument("contest_id", metavar="CONTEST")
@undo_option
def finalize(contest_id: str, undo: bool) -> None:
    """Lock the results, or say what stands in the way. This does not thaw them."""
    from domserver.actions import contests as actions

    with opened_contest(contest_id) as contest:
        (actions.undo_finalizing if undo else actions.finalize)(contest.key)


@contests.command()
@click.argument("contest_id", metavar="CONTEST")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--public", is_flag=True, help="Leave out what is frozen.")
def results(contest_id: str, file: Path, public: bool) -> None:
    """Write the results to FILE, whose name ends in .tsv, .csv or .html."""
    from domserver.app import create_app
    from domserver.auth.audience import JURY, PUBLIC
    from domserver.live.boards import Board
    from domserver.queries.contests import get_contest
    from domserver.web.exports import EXPORTS

    if not (export := EXPORTS.get(file.suffix[1:].lower())):
        raise click.BadParameter("must end in .tsv, .csv or .html", param_hint="FILE")
    with create_app(settings()).app_context():
        file.write_bytes(export(Board(get_contest(contest_id, JURY), PUBLIC if public else JURY)))


for command in CONTEST_COMMANDS:
    contests.add_command(command)
contests.add_command(outage)
contests.add_command(release_freeze)


COMMANDS = [import_package, export_package, contests]
