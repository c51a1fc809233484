"""Previews, imports and exports roster files."""

import io
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from msgspec import Struct

from domserver import tasks
from domserver.actions.importing.roster import Change, merge_roster, preview_roster, summary
from domserver.actions.importing.waiting_roster import keep_roster, waiting_roster
from domserver.auth.guards import audience
from domserver.formats.roster_files import read_roster_files
from domserver.formats.roster_records import Roster
from domserver.progress import Progress
from domserver.queries.contests import contest_with_key
from domserver.queries.roster import count_waiting, roster_sheet
from domserver.storage.store import current_store
from domserver.tasks import Download, Outcome
from judgehost.contract.faults import Faults, PackageError

MAX_LINES_SHOWN = 200


class RosterImport(Struct, frozen=True):
    contest_key: int | None  # None: it waits for a contest
    files: tuple[tuple[str, str], ...] = ()  # name and blob. Without any, what waits is taken
    reset_passwords: bool = False
    sender: str | None = None  # of what waits


class Preview(Struct):
    given: RosterImport
    faults: list[str] = []
    notes: list[str] = []
    summary: str = ""
    changes: list[Change] = []
    count: int = 0


def preview(given: RosterImport, progress: Progress) -> Outcome:
    assert given.contest_key
    faults = Faults()
    try:
        roster, _ = _read(given, faults)
        changes = preview_roster(given.contest_key, roster, given.reset_passwords, faults, progress)
    except PackageError as error:
        return Outcome(value=Preview(given, faults=_first(error.faults)))
    counts: Counter[tuple[str, str]] = Counter()
    shown = []
    for change in changes:
        counts[change.verb, change.noun] += 1
        shown += [change] * (counts[change.verb, change.noun] <= MAX_LINES_SHOWN)
    notes = _first(faults.notes)
    return Outcome(value=Preview(given, [], notes, summary(changes), shown, len(changes)))


def apply(given: RosterImport, progress: Progress) -> Outcome:
    faults = Faults()
    with _briefly():
        roster, waiting = _read(given, faults)
        if given.contest_key is None:
            keep_roster(roster, faults, progress)
            return Outcome(message=_kept(roster), value=_first(faults.notes))
        reset = given.reset_passwords
        changes = merge_roster(given.contest_key, roster, reset, faults, progress, waiting)
    return Outcome(message=f"Imported {summary(changes)}.", value=_first(faults.notes))


def export(given: int, progress: Progress) -> Outcome:
    contest = contest_with_key(given)
    blob = current_store().blobs.put_temporary(io.BytesIO(roster_sheet(contest)))
    return Outcome(download=Download(blob, f"{contest.id}-teams.xlsx"))


def receive(kind: str, extension: str, stream: IO[bytes], contest_key: int | None) -> str:
    """For the API. `kind` is groups, organizations, teams or accounts."""
    blob = current_store().blobs.put_temporary(stream)
    return _run(RosterImport(contest_key, ((f"{kind}.{extension}", blob),)))


def adopt_waiting(contest_key: int) -> str:
    """Gives a contest what the same admin has just sent without one."""
    sender = audience().username
    return _run(RosterImport(contest_key, sender=sender)) if count_waiting() else ""


def start_import(given: RosterImport) -> str:
    return tasks.start(apply, given, "Importing teams", [blob for _, blob in given.files])


def _run(given: RosterImport) -> str:
    outcome = tasks.wait_for(start_import(given))
    return " ".join([outcome.message, *(f"Note: {note}." for note in outcome.value)])


def _read(given: RosterImport, faults: Faults) -> tuple[Roster, tuple[int, ...]]:
    if not given.files:
        return waiting_roster(given.sender)
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for number, (name, blob) in enumerate(given.files):
            paths.append(path := Path(folder, str(number), name))
            path.parent.mkdir()
            path.write_bytes(current_store().blobs.read(blob))
        return read_roster_files(paths, faults), ()


def _kept(roster: Roster) -> str:
    counts = {it: len(getattr(roster, it) or ()) for it in roster.__struct_fields__}
    read = ", ".join(f"{count} {kind}" for kind, count in counts.items() if count) or "nothing"
    return f"Read {read}. Teams join the contest that you import next."


def _first(lines: list[str]) -> list[str]:
    lines = list(dict.fromkeys(lines))
    more = len(lines) - MAX_LINES_SHOWN
    return lines[:MAX_LINES_SHOWN] + [f"… and {more:,} more"] * (more > 0)


@contextmanager
def _briefly() -> Iterator[None]:
    try:
        yield
    except PackageError as error:
        raise PackageError(_first(error.faults)) from None
