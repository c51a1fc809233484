"""Commands that copy a whole installation."""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from domserver.cli.context import opened_store, progress_bar, settings
from domserver.errors import RefusedError

if TYPE_CHECKING:
    from domserver.actions.backups import Contents

_NICENESS = 10  # a running contest goes first


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
def backup(path: Path) -> None:
    """Copy everything into one file, even during a contest.

    PATH is the new file, or a folder in which it is named by the time.
    """
    from domserver.actions.backups import back_up

    if path.is_dir():
        path /= time.strftime("juryroom-%Y%m%dT%H%M%SZ.zip", time.gmtime())
    os.nice(_NICENESS)
    with opened_store():
        contents, lost = back_up(path, progress_bar)
    click.echo(f"Wrote {path}: {_in_words(contents)}.")
    if lost:
        raise RefusedError(
            f"The backup lacks {len(lost)} of the problems' files, which are missing or damaged "
            f"here, such as blobs/{lost[0]}. Is this the server's data folder?"
        )


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Fill an empty installation from a backup, before its server is started."""
    from domserver.actions import backups

    with opened_store():
        contents = backups.restore(file, settings().data_folder, progress_bar)
    click.echo(f"Restored {_in_words(contents)}.")


def _in_words(contents: "Contents") -> str:
    counts = contents._asdict().items()
    return ", ".join(f"{count} {noun[:-1] if count == 1 else noun}" for noun, count in counts)


COMMANDS = [backup, restore]
