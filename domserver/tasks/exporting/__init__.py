"""Writes a contest as a CLICS contest package, from which an import makes the same contest."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from flask import current_app

from domserver.actions.setup import note_export
from domserver.auth.audience import JURY, PUBLIC
from domserver.formats.package_writing import new_package
from domserver.progress import Progress, silently
from domserver.queries.contests import contest_with_key
from domserver.queries.history import standing_still
from domserver.queries.problems import get_problem
from domserver.queries.visibility import is_frozen_for
from domserver.storage.store import current_store
from domserver.tasks import Download, Outcome
from domserver.tasks.exporting.history import write_history
from domserver.tasks.exporting.lists import write_lists
from domserver.tasks.exporting.problems import write_problem, write_problems

T = TypeVar("T")


def write_package(contest_id: int, path: Path, progress: Progress = silently) -> list[str]:
    """A zip if the name says so. Returns notes."""
    with standing_still(), new_package(path, path.suffix.lower() == ".zip") as package:
        contest = contest_with_key(contest_id)
        write_lists(package, contest, write_problems(package, contest, progress))
        write_history(package, contest, progress)
    note_export(contest_id)
    if is_frozen_for(contest, PUBLIC):
        return ["The scoreboard is frozen, but the export holds the true results. Keep it secret."]
    if not contest.state.ended:
        return ["The contest has not ended, and the export holds its tests. Keep it secret."]
    return []


def export_package(given: int, progress: Progress) -> Outcome:
    name = f"{contest_with_key(given).id}.zip"
    download, notes = _download(name, lambda path: write_package(given, path, progress))
    return Outcome(message="The export is ready.", notes=notes, download=download)


def export_problem(given: tuple[int, str], progress: Progress) -> Outcome:
    problem = get_problem(contest_with_key(given[0]), JURY, given[1])
    download, _ = _download(
        f"{problem.id}.zip", lambda path: write_problem(problem, path, progress)
    )
    return Outcome(message="It came as a folder, and is packed as it was.", download=download)


def _download(name: str, write: Callable[[Path], T]) -> tuple[Download, T]:
    # Not the system's temporary folder, which may be memory.
    home = current_app.extensions["settings"].data_folder
    with tempfile.TemporaryDirectory(dir=home, prefix=".export-") as folder:
        result = write(Path(folder, name))
        with Path(folder, name).open("rb") as file:
            return Download(current_store().blobs.put_temporary(file), name), result
