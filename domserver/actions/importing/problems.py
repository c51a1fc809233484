"""A contest's problems and languages."""

from pathlib import Path

import msgspec

from domserver.actions.importing.rows import ContestImport
from domserver.actions.versions import Origin, cancel_verification, new_version
from domserver.edits import Edits
from domserver.formats.contest_package import ProblemContent, ProblemRecord
from domserver.storage.models.contests import ContestLanguage
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem, Problem, ProblemVersion
from domserver.storage.models.submissions import Submission
from domserver.storage.store import current_store
from judgehost.contract.problem import Blob


def blobs_of(content: ProblemContent) -> dict[str, Path | bytes]:
    listings = map(msgspec.json.encode, (content.problem, content.upload, content.checks))
    return {**content.paths, **{Blob.of_bytes(listing).sha256: listing for listing in listings}}


def sync_languages(target: ContestImport, languages: dict[str, str | None]) -> None:
    rows = target.rows(ContestLanguage)
    for language, name in languages.items():
        target.put(EventKind.LANGUAGE, rows, ContestLanguage, language, name=name)
    target.drop_others(EventKind.LANGUAGE, rows, languages, (Submission.language, "external_id"))


def sync_problems(
    target: ContestImport, records: list[ProblemRecord], rehearse: bool
) -> list[ContestProblem]:
    """Returns those that have a new version."""
    rows = target.rows(ContestProblem)
    renewed = []
    for ordinal, record in enumerate(records):
        stored = rows.get(record.id)
        version = stored.version if stored else None
        if version is None or Origin.of(version) != _origin(record.content):
            version = _renew(target, record, stored, rehearse)
            renewed.append(record.id)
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
            version=version,
        )
    kept = {record.id for record in records}
    for name in rows.keys() - kept:
        cancel_verification(target.tx, rows[name])
    target.drop_others(EventKind.PROBLEM, rows, kept, (Submission.contest_problem_id, "id"))
    return [rows[name] for name in renewed]


def _origin(content: ProblemContent) -> Origin:
    imported, upload, checks = (
        Blob.of_bytes(msgspec.json.encode(listing)).sha256
        for listing in (content.problem, content.upload, content.checks)
    )
    found = content.checks
    has_checks = found.solutions or found.input_validators or found.outputs
    return Origin(imported, upload, checks if has_checks else None)


def _renew(
    target: ContestImport, record: ProblemRecord, stored: ContestProblem | None, rehearse: bool
) -> ProblemVersion:
    edits = stored.edits if stored else Edits()
    identity = stored.version.problem if stored else Problem(name=record.name)
    edited = edits.limited(record.content.problem)
    version, manifest = new_version(target.tx, identity, _origin(record.content), edited)
    if version.manifest != version.imported:
        target.faults.note("problems", f"{record.id} keeps the limits that were set on this server")
        if not rehearse:
            current_store().blobs.put(version.manifest, manifest)
            current_store().blobs.sync()
    if (
        stored
        and stored.version.manifest != version.manifest
        and target.contest.last_submission_number
    ):
        target.faults.note(
            "problems", f"{record.id} has a new version; earlier verdicts stand until a rejudge"
        )
    return version
