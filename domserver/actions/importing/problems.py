"""A contest's problems and languages."""

from pathlib import Path

import msgspec

from domserver.actions.importing.rows import ContestImport
from domserver.formats.contest_package import ProblemContent, ProblemRecord
from domserver.storage.models import (
    ContestLanguage,
    ContestProblem,
    EventKind,
    Problem,
    ProblemVersion,
    Submission,
)
from judgehost.contract.problem import Blob


def blobs_of(content: ProblemContent) -> dict[str, Path | bytes]:
    listings = map(msgspec.json.encode, (content.problem, content.upload))
    return {**content.paths, **{Blob.of_bytes(listing).sha256: listing for listing in listings}}


def sync_languages(target: ContestImport, languages: dict[str, str | None]) -> None:
    rows = target.rows(ContestLanguage)
    for language, name in languages.items():
        target.put(EventKind.LANGUAGE, rows, ContestLanguage, language, name=name)
    target.drop_others(EventKind.LANGUAGE, rows, languages, (Submission.language, "external_id"))


def sync_problems(target: ContestImport, records: list[ProblemRecord]) -> None:
    rows = target.rows(ContestProblem)
    for ordinal, record in enumerate(records):
        current = rows[record.id].version if record.id in rows else None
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
            version=_version(target, record, current),
        )
    kept = {record.id for record in records}
    target.drop_others(EventKind.PROBLEM, rows, kept, (Submission.contest_problem_id, "id"))


def _version(
    target: ContestImport, record: ProblemRecord, current: ProblemVersion | None
) -> ProblemVersion:
    manifest, upload = (
        Blob.of_bytes(msgspec.json.encode(listing)).sha256
        for listing in (record.content.problem, record.content.upload)
    )
    if current and (current.manifest, current.upload) == (manifest, upload):
        return current
    if current and current.manifest != manifest and target.contest.last_submission_number:
        target.faults.note(
            "problems", f"{record.id} has a new version; earlier verdicts stand until a rejudge"
        )
    problem = current.problem if current else Problem(name=record.name)
    return ProblemVersion(
        problem=problem,
        manifest=manifest,
        upload=upload,
        created=target.tx.now,
        held_because=None if record.content.problem.tests else "it has no tests",
        counts_instructions=record.content.problem.limits.instructions is not None,
    )
