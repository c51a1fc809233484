"""A contest's problems and languages."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from domserver.actions.importing.rows import ContestImport
from domserver.actions.versions import (
    Origin,
    cancel_verification,
    checks_in,
    new_version,
    store_blobs,
)
from domserver.edits import Edits
from domserver.formats.problem_records import ProblemContent, ProblemRecord
from domserver.progress import Progress
from domserver.storage.models.contests import ContestLanguage
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem, Problem
from domserver.storage.models.submissions import Submission
from domserver.storage.store import current_store
from judgehost.contract.problem import Blob


def store_files(
    contents: Iterable[ProblemContent], others: Mapping[str, Path], progress: Progress
) -> None:
    """They must be durable before the commit that refers to them."""
    blobs: dict[str, Path | bytes] = dict(others)
    for content in contents:
        listings = map(msgspec.json.encode, (content.problem, content.upload, content.checks))
        blobs |= {**content.paths, **{Blob.of_bytes(it).sha256: it for it in listings}}
    store = current_store().blobs
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(progress(pool.map(store.put, blobs, blobs.values()), len(blobs), "Storing files"))
    store.sync()


def sync_languages(target: ContestImport, languages: dict[str, str | None]) -> None:
    rows = target.rows(ContestLanguage)
    for language, name in languages.items():
        target.put(EventKind.LANGUAGE, rows, ContestLanguage, language, name=name)
    target.drop_others(EventKind.LANGUAGE, rows, languages, (Submission.language, "external_id"))


def sync_problems(
    target: ContestImport, records: list[ProblemRecord], rehearse: bool, edits: Mapping[str, Edits]
) -> list[ContestProblem]:
    """Returns those that have a new version. `edits` are for problems that are new here."""
    rows = target.rows(ContestProblem)
    renewed = [
        record.id
        for ordinal, record in enumerate(records)
        if put_problem(target, rows, record, ordinal, rehearse, edits.get(record.id))
    ]
    kept = {record.id for record in records}
    for name in rows.keys() - kept:
        cancel_verification(target.tx, rows[name])
    target.drop_others(EventKind.PROBLEM, rows, kept, (Submission.contest_problem_id, "id"))
    return [rows[name] for name in renewed]


def put_problem(
    target: ContestImport,
    rows: dict[str, ContestProblem],
    record: ProblemRecord,
    ordinal: int,
    rehearse: bool = False,
    first_edits: Edits | None = None,
) -> bool:
    """True if it has a new version."""
    stored = rows.get(record.id)
    content, origin = record.content, _origin(record.content)
    made: dict[str, bytes] = {}
    if stored and not content.upload and _has_package(stored):
        content, origin, made = _with_listed_limit(stored, content.problem.limits.time_s)
    edits = stored.edits if stored else first_edits or Edits()
    version = stored.version if stored else None
    is_renewed = version is None or Origin.of(version) != origin
    if is_renewed:
        edits, notes = edits.carried_to(content.problem)
        identity = stored.version.problem if stored else Problem(name=record.name)
        edited = edits.applied_to(content.problem, content.checks)
        version, blobs = new_version(target.tx, identity, origin, *edited)
        if not rehearse:
            store_blobs(made | blobs)
        if edits.limited(content.problem) != content.problem:
            notes.append("it keeps the limits that were set on this server")
        has_changed = stored and stored.version.manifest != version.manifest
        if has_changed and target.contest.last_submission_number:
            notes.append("it has a new version; earlier verdicts stand until a rejudge")
        for note in notes if stored else ():
            target.faults.note(f"problem {record.id}", note)
    target.put(
        EventKind.PROBLEM,
        rows,
        ContestProblem,
        record.id,
        label=record.label,
        name=record.name,
        ordinal=ordinal,
        color=record.color,
        rgb=record.rgb,
        points=record.points,
        edits=edits,
        version=version,
    )
    return is_renewed


def _has_package(problem: ContestProblem) -> bool:
    return bool(current_store().blobs.problem(problem.version.imported).tests)


def _with_listed_limit(
    stored: ContestProblem, time_s: float
) -> tuple[ProblemContent, Origin, dict[str, bytes]]:
    """A list that comes without packages leaves them as they are, but for their time limits."""
    origin = Origin.of(stored.version)
    problem = Edits(time_s=time_s).limited(current_store().blobs.problem(origin.imported))
    manifest = msgspec.json.encode(problem)
    origin = origin._replace(imported=Blob.of_bytes(manifest).sha256)
    content = ProblemContent(problem, checks_in(origin.checks), (), {})
    return content, origin, {origin.imported: manifest}


def _origin(content: ProblemContent) -> Origin:
    imported, upload, checks = (
        Blob.of_bytes(msgspec.json.encode(listing)).sha256
        for listing in (content.problem, content.upload, content.checks)
    )
    found = content.checks
    has_checks = found.solutions or found.input_validators or found.outputs
    return Origin(imported, upload, checks if has_checks else None)
