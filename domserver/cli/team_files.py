"""Commands that read or write files of teams. They belong to `domserver teams`."""

import gc
import os
import secrets
from pathlib import Path

import click

from domserver.cli.context import (
    confirm,
    json_option,
    opened_contest,
    opened_store,
    print_rows,
    progress_bar,
    yes_option,
)
from domserver.cli.roster_parameters import contest_argument

_MAX_ROWS_IN_A_TABLE = 2000
_output = click.argument("file", type=click.Path(dir_okay=False, path_type=Path))


@click.command("import")
@contest_argument
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--waiting", is_flag=True, help="Take what came through the API without a contest.")
@click.option("--preview", is_flag=True, help="Only show what would change.")
@click.option("--reset-passwords", is_flag=True, help="Give existing accounts the files' ones.")
@json_option
@yes_option
def import_files(
    contest_id: str,
    files: tuple[Path, ...],
    waiting: bool,
    preview: bool,
    reset_passwords: bool,
    as_json: bool,
    yes: bool,
) -> None:
    """Add and change teams, groups, organisations and accounts, all or nothing.

    FILES are sheets (xlsx, CSV) or ICPC's files (TSV, JSON, YAML). It asks before it changes
    anything that exists, and removes nothing.
    """
    from domserver.actions.importing.roster import merge_roster, preview_roster, summary
    from domserver.actions.importing.waiting_roster import waiting_roster
    from domserver.formats.roster_files import read_roster_files
    from judgehost.contract.faults import Faults

    if bool(files) == waiting:
        raise click.UsageError("Give either FILES or --waiting.")
    gc.set_threshold(100_000)
    faults = Faults()
    with opened_contest(contest_id) as contest:
        roster, keys = waiting_roster() if waiting else (read_roster_files(files, faults), ())
        plan = (contest.key, roster, reset_passwords, faults, progress_bar)
        changes = preview_roster(*plan) if preview or not yes else []
        altered = [it for it in changes if it.verb == "changed"]
        shown = changes if preview else altered
        if shown and not as_json:
            print_rows((it._asdict() for it in shown[:_MAX_ROWS_IN_A_TABLE]), as_json=False)
        if not preview:
            confirm(f"Import {summary(changes)}?", not altered)
            changes = merge_roster(*plan, keys)
    for note in dict.fromkeys(faults.notes):
        click.echo(f"Note: {note}", err=True)
    if as_json:
        print_rows((it._asdict() for it in changes), as_json)
    else:
        click.echo(f"{'Would import' if preview else 'Imported'} {summary(changes)}.")


@click.command()
@yes_option
def discard_waiting(yes: bool) -> None:
    """Discard the teams that came through the API without a contest."""
    from domserver.actions.importing import waiting_roster

    confirm("Discard the teams that wait for a contest?", yes)
    with opened_store():
        waiting_roster.discard_waiting()


@click.command()
@contest_argument
@_output
def export(contest_id: str, file: Path) -> None:
    """Write the teams to an xlsx sheet, which can be edited and imported again."""
    from domserver.queries.roster import roster_sheet

    _extension(file, "xlsx")
    with opened_contest(contest_id) as contest:
        file.write_bytes(roster_sheet(contest))


@click.command()
@_output
def sample(file: Path) -> None:
    """Write an xlsx sheet to fill in."""
    from domserver.formats.roster_sheets import sample_sheet

    _extension(file, "xlsx")
    with file.open("xb") as output:
        output.write(sample_sheet())


@click.command()
@contest_argument
@_output
@click.option("--replace", is_flag=True, help="Also for teams that have one. It logs them out.")
@click.option("--team", "only", multiple=True, metavar="ID", help="Only for these.")
@click.option("--url", default="", help="The server's address, for the slips.")
@yes_option
def passwords(
    contest_id: str, file: Path, replace: bool, only: tuple[str, ...], url: str, yes: bool
) -> None:
    """Give accounts and passwords to the teams that lack them.

    FILE is the only copy: slips if it is a PDF, or else an xlsx sheet. It must not exist yet.
    """
    from domserver.actions.team_passwords import plan_passwords, store_passwords
    from domserver.errors import RefusedError
    from domserver.formats.slips import slips_file

    extension = _extension(file, "pdf", "xlsx")
    with opened_contest(contest_id) as contest:
        grants = plan_passwords(contest.key, secrets.token_bytes(32), replace, only)
        confirm(f"Give {len(grants):,} accounts new passwords?", yes or not replace)
        content = slips_file(extension, contest.formal_name, url, [it.slip for it in grants])
        # The file comes first, so that no password is in force that nobody has.
        with open(file, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as output:
            output.write(content)
            output.flush()
            os.fsync(output.fileno())
        try:
            store_passwords(contest.key, grants, progress_bar)
        except RefusedError:
            file.unlink()
            raise
    click.echo(f"Wrote {len(grants):,} password{'s' * (len(grants) > 1)} to {file}.")


def _extension(file: Path, *allowed: str) -> str:
    if (extension := file.suffix.lower()[1:]) not in allowed:
        raise click.BadParameter(f"must end in .{' or .'.join(allowed)}", param_hint="FILE")
    return extension


FILE_COMMANDS = [import_files, discard_waiting, export, sample, passwords]
