"""A past contest's submissions and judgements, from its package.

Programs write these files and they are long, so they are decoded strictly and in one go.
"""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from domserver.errors import RefusedError
from domserver.formats.listings import Listings, identifier
from domserver.formats.sources import safe_name, unzip_sources
from domserver.formats.times import parse_instant, parse_span
from domserver.scoring.attempts import MAX_SCORE
from domserver.scoring.judgement_types import JudgementType
from judgehost.contract import values
from judgehost.contract.messages import SourceFile
from judgehost.contract.verdicts import Verdict

MAX_FILE_BYTES = 1 << 30
MAX_FAULTS_LISTED = 50


class _Submission(Struct, kw_only=True, gc=False):
    id: str | int
    language_id: str
    problem_id: str | int
    team_id: str | int
    time: str
    contest_time: str | None = None
    entry_point: str | None = None


class _Judgement(Struct, kw_only=True, gc=False):
    id: str | int
    submission_id: str | int
    judgement_type_id: str | None = None
    start_time: str
    end_time: str | None = None
    score: Decimal | None = None
    subtask_scores: tuple[Decimal, ...] | None = None
    max_run_time: float | None = None
    # DOMjudge's and the later specification's words for the same.
    valid: bool | None = None
    current: bool | None = None


class PastSubmission(NamedTuple):
    id: str
    language: str
    problem: str
    team: str
    time: int
    entry_point: str | None
    files: list[SourceFile]


class PastJudgement(NamedTuple):
    id: str
    verdict: str
    subtasks: tuple[Decimal, ...] | None
    started: int
    ended: int
    max_cpu_s: float | None


@dataclass(frozen=True)
class History:
    submissions: list[PastSubmission]
    judgements: dict[str, PastJudgement]  # the current one, by submission


def read_judgement_types(listings: Listings) -> list[JudgementType]:
    types = []
    for entry in listings.entries("judgement-types"):
        name = entry.require("id", identifier) or ""
        solved = entry.require("solved", values.boolean) or False
        penalty = entry.get("penalty", values.boolean)
        if penalty is None:  # as in a scored contest's file
            penalty = not solved and name not in (Verdict.CE, Verdict.JE)
        types.append(JudgementType(name, entry.get("name", values.text) or name, penalty, solved))
    return types


def read_history(
    listings: Listings, folder: Path, start: int | None, known: Mapping[str, Container[str]]
) -> History:
    """`known` has the ids of each kind of thing that an entry can refer to."""
    sources = folder / "submissions"
    with_sources = {path.name for path in sources.iterdir()} if sources.is_dir() else set()
    submissions: dict[str, PastSubmission] = {}
    judgements: dict[str, PastJudgement] = {}

    def reference(kind: str, value: str | int) -> str:
        if str(value) not in known[kind]:
            raise ValueError(f"the package has no {kind} {value!r}")
        return str(value)

    def add_submission(entry: _Submission) -> None:
        if (name := identifier(str(entry.id))) in submissions:
            raise ValueError("its id is also that of an earlier one")
        submissions[name] = PastSubmission(
            name,
            reference("language", entry.language_id),
            reference("problem", entry.problem_id),
            reference("team", entry.team_id),
            _time_of(entry, start),
            entry.entry_point and values.text(entry.entry_point),
            _sources(sources / name) if name in with_sources else [],
        )

    def add_judgement(entry: _Judgement) -> None:
        if str(entry.submission_id) not in submissions:
            raise ValueError(f"the package has no submission {entry.submission_id!r}")
        if entry.judgement_type_id and False not in (entry.valid, entry.current):
            judgements[str(entry.submission_id)] = PastJudgement(
                identifier(str(entry.id)),
                reference("judgement type", entry.judgement_type_id),
                _subtasks(entry),
                parse_instant(entry.start_time),
                parse_instant(entry.end_time or entry.start_time),
                entry.max_run_time,
            )

    if _each(listings, "submissions.json", _Submission, add_submission):
        _each(listings, "judgements.json", _Judgement, add_judgement)
    return History(list(submissions.values()), judgements)


def _each(listings: Listings, file: str, kind: Any, add: Callable[[Any], None]) -> bool:
    """False if the file has faults."""
    faults = []
    try:
        entries = _decode(listings.path_of(file), kind)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        entries, faults = [], [str(error)]
    for entry in entries:
        try:
            add(entry)
        except (ValueError, RefusedError) as error:
            faults.append(f"{entry.id!r}: {error}")
    for fault in faults[:MAX_FAULTS_LISTED]:
        listings.faults.add(file, fault)
    if len(faults) > MAX_FAULTS_LISTED:
        listings.faults.add(file, f"has {len(faults) - MAX_FAULTS_LISTED} more faults")
    return not faults


def _decode(path: Path | None, kind: Any) -> Any:
    if path is None:
        return []
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"is larger than {MAX_FILE_BYTES >> 30} GiB")
    return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=list[kind])


def _time_of(entry: _Submission, start: int | None) -> int:
    """Where the two disagree, as after an outage, the standings went by the contest time."""
    instant = parse_instant(entry.time)
    if start is None or entry.contest_time is None:
        return instant
    sign = -1 if entry.contest_time.startswith("-") else 1
    return start + sign * parse_span(entry.contest_time.removeprefix("-"))


def _subtasks(entry: _Judgement) -> tuple[Decimal, ...] | None:
    parts = entry.subtask_scores or (None if entry.score is None else (entry.score,))
    if not all(part.is_finite() and 0 <= part < MAX_SCORE for part in parts or ()):
        raise ValueError("a score is negative or too large")
    return parts


def _sources(folder: Path) -> list[SourceFile]:
    archive = next(folder.glob("*.zip"), None)
    files = unzip_sources(archive.read_bytes()) if archive else []
    return list(
        {safe_name(it.name): SourceFile(safe_name(it.name), it.content) for it in files}.values()
    )
