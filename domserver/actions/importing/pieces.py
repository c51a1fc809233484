"""Loads a contest piece by piece: its settings, its list of problems, and their packages."""

from collections.abc import Mapping
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from domserver.actions import action
from domserver.actions.contests import lock_for_change, log_phase, refuse_if_final
from domserver.actions.importing.problems import put_problem, store_files, sync_languages
from domserver.actions.importing.rows import ContestImport
from domserver.actions.importing.settings import find_contest, sync_settings
from domserver.actions.versions import queue_verification
from domserver.formats.contest_settings import ContestRecord
from domserver.formats.problem_records import (
    ProblemContent,
    ProblemRecord,
    free_labels,
    read_content,
)
from domserver.progress import Progress, silently
from domserver.storage.base import db
from domserver.storage.models.contests import ContestLanguage
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem, ProblemVersion
from domserver.storage.store import current_store
from domserver.storage.writing import Transaction
from judgehost.contract.faults import Faults
from judgehost.contract.languages import all_languages
from judgehost.contract.problem import OUTPUT_LANGUAGE

BALLOONS = {
    "red": "#e6194b",
    "yellow": "#ffe119",
    "blue": "#4363d8",
    "green": "#3cb44b",
    "orange": "#f58231",
    "purple": "#911eb4",
    "pink": "#fabed4",
    "cyan": "#42d4f4",
    "brown": "#9a6324",
    "lime": "#bfef45",
    "white": "#ffffff",
    "black": "#000000",
    "silver": "#a9a9a9",
}


class Uploaded(NamedTuple):
    added: list[str]
    replaced: list[str]
    unchanged: list[str]
    notes: list[str]

    def __str__(self) -> str:
        kinds = zip(("Added", "Replaced", "Nothing changed in"), self[:3], strict=True)
        return " ".join(f"{verb} {', '.join(ids)}." for verb, ids in kinds if ids)


@action
def import_settings(tx: Transaction, record: ContestRecord) -> list[str]:
    """Creates or updates the contest, and returns notes. Its problems and teams stay."""
    stored = find_contest(tx, record.id)
    target = sync_settings(tx, stored, record, [])
    if not stored:
        sync_languages(target, dict.fromkeys(all_languages()))
    if tx.changes:
        refuse_if_final(target.contest)
        tx.audit(target.contest.id, f"Imported the settings of {record.id}")
    log_phase(tx, target.contest)
    return target.faults.notes


def list_problems_ahead(contest_id: int, records: list[ProblemRecord]) -> list[str]:
    """Adds or updates problems whose packages may come later. Returns notes."""
    store_files((record.content for record in records), {}, silently)
    return _list(contest_id, records)


@action
def _list(tx: Transaction, contest_id: int, records: list[ProblemRecord]) -> list[str]:
    target = ContestImport(tx, lock_for_change(tx, contest_id))
    rows = target.rows(ContestProblem)
    listed = {record.id for record in records}
    others = {row.label: name for name, row in rows.items() if name not in listed}
    for record in records:
        if other := others.get(record.label):
            target.faults.add(f"problem {record.id}", f"{other} has the label {record.label}")
    target.faults.raise_any()
    first = max((rows[name].ordinal + 1 for name in others.values()), default=0)
    _put(target, rows, dict(enumerate(records, first)))
    if tx.changes:
        tx.audit(contest_id, f"Imported a list of {len(records)} problems")
    return target.faults.notes


def upload_problems(
    contest_id: int, packages: Mapping[str, Path], progress: Progress = silently
) -> Uploaded:
    """Zips or folders, by problem id. Raises PackageError, and then takes none of them."""
    faults = Faults()
    with ExitStack() as stack:
        contents = {
            name: read_content(
                path.parent, path.name, faults, stack, fallback_time_s=_limit_of(contest_id, name)
            )
            for name, path in progress(iter(packages.items()), len(packages), "Reading problems")
        }
        faults.raise_any()
        read = {name: content for name, content in contents.items() if content}
        store_files(read.values(), {}, progress)
    return _upload(contest_id, read, faults)


def _limit_of(contest_id: int, name: str) -> float | None:
    imported = db.session.scalar(
        select(ProblemVersion.imported)
        .join(ContestProblem)
        .filter_by(contest_id=contest_id, external_id=name)
    )
    problem = current_store().blobs.problem(imported) if imported else None
    return problem.limits.time_s if problem and not problem.time_limit_is_missing else None


@action
def _upload(
    tx: Transaction, contest_id: int, contents: dict[str, ProblemContent], faults: Faults
) -> Uploaded:
    target = ContestImport(tx, lock_for_change(tx, contest_id), faults)
    rows = target.rows(ContestProblem)
    added = [name for name in contents if name not in rows]
    labels = free_labels({row.label for row in rows.values()})
    colors = (it for it in BALLOONS if it not in {row.color for row in rows.values()})
    ordinals = count(max((row.ordinal + 1 for row in rows.values()), default=0))
    records = {}
    for name, content in contents.items():
        title = content.problem.name
        if row := rows.get(name):
            is_renamed = row.name != current_store().blobs.problem(row.version.imported).name
            title = row.name if is_renamed or title == name else title
            looks = (row.label, title, row.color, row.rgb, row.points)
        else:
            color = next(colors, None)
            looks = (next(labels, name), title, color, BALLOONS.get(color or ""), None)
        records[row.ordinal if row else next(ordinals)] = ProblemRecord(name, *looks, content)
    renewed = _put(target, rows, records)
    if any(content.problem.output_only for content in contents.values()):
        languages = target.rows(ContestLanguage)
        target.put(EventKind.LANGUAGE, languages, ContestLanguage, OUTPUT_LANGUAGE, name=None)
    for name in renewed:
        tx.audit(contest_id, f"Uploaded {'' if name in added else 'a new package for '}{name}")
    replaced = [name for name in renewed if name not in added]
    return Uploaded(added, replaced, [it for it in contents if it not in renewed], faults.notes)


def _put(
    target: ContestImport, rows: dict[str, ContestProblem], by_ordinal: dict[int, ProblemRecord]
) -> list[str]:
    with target.tx.session.no_autoflush:
        renewed = [
            it.id for place, it in by_ordinal.items() if put_problem(target, rows, it, place)
        ]
    for name in renewed:
        queue_verification(target.tx, rows[name])
    return renewed
