"""A past contest's submissions, judgements and runs, from its package."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from sys import intern
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from domserver.formats.archive import OWN_FOLDER
from domserver.formats.listings import Listings, identifier
from domserver.formats.long_lists import instant, read_each, storable
from domserver.formats.sources import safe_name, unzip_sources
from domserver.formats.times import parse_span
from domserver.scoring.attempts import MAX_SCORE
from domserver.scoring.judgement_types import JudgementType
from judgehost.contract import values
from judgehost.contract.messages import SourceFile, TestResult
from judgehost.contract.verdicts import Verdict

_Count = Annotated[int, Meta(ge=0, lt=2**31)]
_Seconds = Annotated[float, Meta(ge=0)]


class _Submission(Struct, kw_only=True, gc=False):
    id: str | int
    language_id: str
    problem_id: str | int
    team_id: str | int | None = None  # without one, it is the jury's
    time: str
    contest_time: str | None = None
    entry_point: str | None = None
    number: Annotated[int, Meta(gt=0, lt=10**9)] | None = None
    ignored: bool = False


class _Judgement(Struct, kw_only=True, gc=False):
    id: str | int
    submission_id: str | int
    judgement_type_id: str | None = None
    start_time: str
    end_time: str | None = None
    score: Decimal | None = None
    max_run_time: float | None = None
    # DOMjudge's and the later specification's words for the same.
    valid: bool | None = None
    current: bool | None = None
    # Our own.
    subtask_scores: tuple[Decimal, ...] | None = None
    on_newest_version: bool = False
    held: bool = False
    max_memory_kib: _Count | None = None
    toolchain: str | None = None
    compile_output: str | None = None
    failure: str | None = None
    verified_by: str | None = None
    override_reason: str | None = None


# Columns of a judgement that a package holds under the same names.
JUDGEMENT_TEXTS = ("toolchain", "compile_output", "failure", "verified_by", "override_reason")


class _Run(Struct, kw_only=True, gc=False):
    id: str | int
    judgement_id: str | int
    ordinal: _Count
    judgement_type_id: str | None = None
    run_time: _Seconds | None = None
    wall_time: _Seconds = 0.0
    memory_kib: _Count = 0
    details: dict[str, Any] = {}


class PastJudgement(Struct, gc=False):
    id: str
    started: int
    ended: int
    is_valid: bool
    text: msgspec.Raw


class PastSubmission(Struct, gc=False):
    id: str
    language: str
    problem: str
    team: str
    time: int
    entry_point: str | None
    number: int | None
    ignored: bool
    judgements: tuple[PastJudgement, ...] = ()  # the last valid one is the current one

    @property
    def current(self) -> PastJudgement | None:
        return next((it for it in reversed(self.judgements) if it.is_valid), None)


@dataclass(frozen=True)
class History:
    """Sources, runs and the judgements' texts stay in their files until they are wanted."""

    submissions: list[PastSubmission] = field(default_factory=list)
    runs: Mapping[str, list[msgspec.Raw]] = field(default_factory=dict)  # by judgement
    sources: Mapping[str, str] = field(default_factory=dict)  # each one's folder, by submission

    def files_of(self, submission: str) -> list[SourceFile]:
        return _sources(Path(self.sources[submission])) if submission in self.sources else []

    def runs_of(self, judgement: PastJudgement) -> list[dict[str, Any]]:
        """Their columns."""
        runs = map(_RUNS.decode, self.runs.get(judgement.id, ()))
        return list({run.ordinal: _run_columns(run) for run in runs}.values())


_JUDGEMENTS, _RUNS = msgspec.json.Decoder(_Judgement), msgspec.json.Decoder(_Run)


def judgement_columns(past: PastJudgement) -> tuple[dict[str, Any], bool]:
    """And whether it was made on the version of its problem that the package holds."""
    entry = _JUDGEMENTS.decode(past.text)
    texts = {name: (it := getattr(entry, name)) and storable(it) for name in JUDGEMENT_TEXTS}
    return texts | {
        "external_id": past.id,
        "verdict": entry.judgement_type_id,
        "subtasks": _subtasks(entry),
        "started": past.started,
        "ended": past.ended,
        "max_cpu_s": entry.max_run_time,
        "max_memory_kib": entry.max_memory_kib,
        "compile_output": texts["compile_output"] or "",
        "is_held": entry.held and not past.is_valid,
    }, entry.on_newest_version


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


def reference(known: Mapping[str, Container[str]], kind: str, value: str | int) -> str:
    if str(value) not in known[kind]:
        raise ValueError(f"the package has no {kind} {value!r}")
    return intern(str(value))


def read_history(
    listings: Listings, folder: Path, start: int | None, known: Mapping[str, Container[str]]
) -> History:
    """`known` has the ids of each kind of thing that an entry can refer to.

    With a `start`, contest times count for more than instants.
    """
    home = folder / "submissions"
    sources = {path.name: str(path) for path in home.iterdir()} if home.is_dir() else {}
    submissions: dict[str, PastSubmission] = {}
    of_the_jury: set[str] = set()
    runs: dict[str, list[msgspec.Raw]] = defaultdict(list)
    history = History([], runs, sources)

    def add_submission(entry: _Submission, _text: msgspec.Raw) -> None:
        if (name := identifier(str(entry.id))) in submissions:
            raise ValueError("its id is also that of an earlier one")
        if entry.team_id is None:
            of_the_jury.add(name)
            return
        history.files_of(name)
        submissions[name] = PastSubmission(
            name,
            reference(known, "language", entry.language_id),
            reference(known, "problem", entry.problem_id),
            reference(known, "team", entry.team_id),
            _time_of(entry, start),
            entry.entry_point and values.text(entry.entry_point),
            entry.number,
            entry.ignored,
        )

    def add_judgement(entry: _Judgement, text: msgspec.Raw) -> None:
        submission = submissions.get(str(entry.submission_id))
        if submission is None and str(entry.submission_id) not in of_the_jury:
            raise ValueError(f"the package has no submission {entry.submission_id!r}")
        if submission and entry.judgement_type_id:
            reference(known, "judgement type", entry.judgement_type_id)
            _subtasks(entry)
            times = instant(entry.start_time), instant(entry.end_time or entry.start_time)
            is_valid = False not in (entry.valid, entry.current)
            judgement = PastJudgement(identifier(str(entry.id)), *times, is_valid, text)
            submission.judgements = (*submission.judgements, judgement)

    def add_run(entry: _Run, text: msgspec.Raw) -> None:
        if entry.details:
            columns = _run_columns(entry)
            msgspec.convert(columns | columns["details"] | {"name": ""}, TestResult)
        if entry.judgement_type_id:
            runs[str(entry.judgement_id)].append(text)

    def files(name: str) -> Iterator[tuple[str, Path | None]]:
        # After any fault, the next kind of file would only repeat it.
        if not listings.faults.faults:
            own = folder / OWN_FOLDER / name
            yield f"{OWN_FOLDER}/{name}", own if own.is_file() else None
            yield name, listings.path_of(name)

    read_each(files("submissions.json"), listings.faults, _Submission, add_submission)
    read_each(files("judgements.json"), listings.faults, _Judgement, add_judgement)
    read_each(files("runs.json"), listings.faults, _Run, add_run)
    history.submissions.extend(submissions.values())
    return history


def _time_of(entry: _Submission, start: int | None) -> int:
    """Where the two disagree, as after an outage, the standings went by the contest time."""
    at = instant(entry.time)
    if start is None or entry.contest_time is None:
        return at
    sign = -1 if entry.contest_time.startswith("-") else 1
    return start + sign * parse_span(entry.contest_time.removeprefix("-"))


def _subtasks(entry: _Judgement) -> tuple[Decimal, ...] | None:
    parts = entry.subtask_scores
    if parts is None and entry.score is not None:
        parts = (entry.score,)
    if not all(part.is_finite() and abs(part) < MAX_SCORE for part in parts or ()):
        raise ValueError("a score is too large")
    return parts or None


def _run_columns(run: _Run) -> dict[str, Any]:
    return {
        "ordinal": run.ordinal,
        "verdict": Verdict.__members__.get(run.judgement_type_id or "", Verdict.WA),
        "cpu_s": run.run_time or 0.0,
        "wall_s": run.wall_time,
        "memory_kib": run.memory_kib,
        "details": run.details,
    }


def _sources(folder: Path) -> list[SourceFile]:
    archive = next(folder.glob("*.zip"), None)
    files = unzip_sources(archive.read_bytes()) if archive else []
    return list(
        {safe_name(it.name): SourceFile(safe_name(it.name), it.content) for it in files}.values()
    )
