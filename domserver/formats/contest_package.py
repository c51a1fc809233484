"""Reads a CLICS contest package."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from domserver.clock import MINUTE
from domserver.formats.listings import Listings, identifier, refuse_misspelt_keys
from domserver.formats.problem_files import check_statements
from domserver.formats.roster import Roster, read_roster
from domserver.formats.times import parse_instant, parse_span
from domserver.progress import Progress, silently
from domserver.schedule import Schedule
from judgehost.contract import values
from judgehost.contract.archives import open_package
from judgehost.contract.documents import DocumentError
from judgehost.contract.faults import Faults, Fields, PackageError
from judgehost.contract.languages import all_languages
from judgehost.contract.packages import read_problem
from judgehost.contract.problem import Blob, File, Problem, Statement


@dataclass(frozen=True)
class ContestRecord:
    id: str
    name: str
    formal_name: str
    schedule: Schedule
    penalty_minutes: int


@dataclass(frozen=True)
class ProblemContent:
    problem: Problem
    upload: tuple[File, ...]  # the package as it came: its zip, or every file of its folder
    paths: Mapping[str, Path]  # where each blob of both lies


@dataclass(frozen=True)
class ProblemRecord:
    id: str
    label: str
    name: str
    color: str | None
    rgb: str | None
    content: ProblemContent


@dataclass(frozen=True)
class ContestPackage:
    contest: ContestRecord
    languages: list[str]
    problems: list[ProblemRecord]  # in scoreboard order
    roster: Roster
    notes: list[str]


@contextmanager
def open_contest_package(path: Path, progress: Progress = silently) -> Iterator[ContestPackage]:
    """Raises PackageError with every fault. Unpacked files last until the block ends."""
    faults = Faults()
    with ExitStack() as stack:
        folder = stack.enter_context(open_package(path))
        listings = Listings(folder, faults)
        if not listings.file_of("contest"):
            raise PackageError([f"contest.yaml: is missing, so {path} is not a contest package"])
        package = ContestPackage(
            _contest(listings, folder.resolve().name),
            _languages(listings),
            _problems(listings, folder, stack, progress),
            read_roster(listings),
            faults.notes,
        )
        for file in ("submissions.json", "judgements.json", "event-feed.ndjson"):
            if listings.has_file(file):
                faults.note(file, "is left out: past submissions are not imported")
        listings.check_spelling()
        faults.raise_any()
        yield package


def _contest(listings: Listings, folder_name: str) -> ContestRecord:
    file = listings.file_of("contest") or ""
    try:
        fields = Fields(listings.document("contest"), listings.faults, file)
    except DocumentError:
        return ContestRecord("", "", "", Schedule(None, 0), 0)
    contest_id = fields.get("id", identifier, "short_name", "shortname") or Fields(
        {"id": folder_name}, listings.faults, file, "the folder's name stands in for the missing "
    ).get("id", identifier)
    name = fields.require("name", values.translated_text, "formal_name") or ""
    if fields.get("scoreboard_type", values.text) not in (None, "pass-fail"):
        fields.fault("scoreboard_type", "only pass-fail is supported")
    penalty = fields.get("penalty_time", _minutes)
    record = ContestRecord(
        id=contest_id or "",
        name=name,
        formal_name=fields.get("formal_name", values.translated_text) or name,
        schedule=_schedule(fields),
        penalty_minutes=20 if penalty is None else penalty,
    )
    refuse_misspelt_keys(fields)
    return record


def _schedule(fields: Fields) -> Schedule:
    duration = fields.require("duration", parse_span, "length")
    if duration == 0:
        fields.fault("duration", "must be more than 0:00:00")
    freeze = fields.get("scoreboard_freeze_duration", parse_span, "scoreboard_freeze_length")
    freeze_start = fields.get("scoreboard_freeze", parse_span)
    if duration and freeze_start is not None:
        if freeze not in (None, duration - freeze_start):
            fields.fault("scoreboard_freeze", "disagrees with scoreboard_freeze_duration")
        freeze = duration - freeze_start
    if duration and freeze and not 0 <= freeze <= duration:
        fields.fault("scoreboard_freeze_duration", "the freeze must start within the contest")
    schedule = Schedule(
        start=fields.get("start_time", parse_instant),
        duration=duration or 0,
        freeze_duration=freeze or None,
        thaw=fields.get("scoreboard_thaw_time", parse_instant),
    )
    if schedule.thaw and schedule.end and schedule.thaw < schedule.end:
        fields.fault("scoreboard_thaw_time", "lies before the contest's end")
    if freeze is None:
        # Passing over such a key would show results that the jury meant to hide.
        for key in fields.unread():
            if "freez" in key or "frozen" in key:
                fields.fault(key, "is not a known key. Did you mean scoreboard_freeze_duration?")
    if not fields.has("start_time"):
        fields.note("start_time", "is missing; the contest waits until an import gives one")
    return schedule


def _minutes(value: Any) -> int:
    if ":" not in values.text(value):
        return values.whole_number(0, 10_000, " of minutes")(value)
    minutes, rest = divmod(parse_span(value), MINUTE)
    if rest:
        raise ValueError(f"expected whole minutes, not {value!r}")
    return minutes


def _languages(listings: Listings) -> list[str]:
    if not (file := listings.file_of("languages")):
        return list(all_languages())
    wanted = [entry.require("id", identifier) for entry in listings.entries("languages")]
    for unknown in (language for language in wanted if language not in (None, *all_languages())):
        listings.faults.note(file, f"{unknown} is left out, since there is no such language here")
    known = [language for language in wanted if language and language in all_languages()]
    if not known:
        listings.faults.add(file, f"names none of the languages {', '.join(all_languages())}")
    return known


def _problems(
    listings: Listings, folder: Path, stack: ExitStack, progress: Progress
) -> list[ProblemRecord]:
    if not listings.file_of("problems"):
        listings.faults.add("problems.yaml", "is missing")
    placed: list[tuple[int, ProblemRecord]] = []
    labels: set[str] = set()
    entries = listings.entries("problems")
    for place, entry in enumerate(progress(iter(entries), len(entries), "Reading problems")):
        problem_id = entry.require("id", identifier, "short_name")
        label = entry.require("label", values.text, "letter") or ""
        if label and label in labels:
            entry.fault("label", f"{label!r} is also that of an earlier problem")
        labels.add(label)
        ordinal = entry.get("ordinal", values.whole_number(0, 1_000_000))
        name = entry.get("name", values.translated_text)
        color, rgb = entry.get("color", values.text), entry.get("rgb", _rgb)
        time_limit_s = entry.get("time_limit", values.seconds)
        if not problem_id:
            continue
        if content := _content(folder, problem_id, time_limit_s, listings.faults, stack):
            record = ProblemRecord(
                problem_id, label, name or content.problem.name, color, rgb, content
            )
            placed.append((place if ordinal is None else ordinal, record))
    return [record for _, record in sorted(placed, key=lambda item: item[0])]


def _rgb(value: Any) -> str:
    if not (found := re.fullmatch(r"#?((?:[0-9a-fA-F]{3}){1,2})", values.text(value))):
        raise ValueError(f"expected a colour such as '#ff8800', not {value!r}")
    return "#" + found[1]


def _content(
    folder: Path, problem_id: str, time_limit_s: float | None, faults: Faults, stack: ExitStack
) -> ProblemContent | None:
    home = f"problems/{problem_id}"
    places = (f"{home}/{problem_id}.zip", home, problem_id)
    place = next((place for place in places if (folder / place).exists()), None)
    if place is None:
        faults.add(
            home, f"is missing. A problem's package is {places[0]}, {home}/ or {problem_id}/"
        )
        return None
    path = folder / place
    try:
        unpacked = stack.enter_context(open_package(path))
    except PackageError as error:
        faults.faults.extend(f"{Path(place).parent}/{fault}" for fault in error.faults)
        return None
    package = read_problem(unpacked, faults.within(place), time_limit_s)
    problem, paths = package.problem, package.paths
    if problem.time_limit_is_missing:
        faults.within(place).add(
            ".timelimit",
            "is missing or empty, and nothing else gives a time limit. Write the seconds into it, "
            "or set time_limit in the contest's problems.yaml",
        )
    check_statements(problem, paths, faults.within(place))

    def beside(file: Path) -> File:
        blob = Blob.of_file(file)
        paths[blob.sha256] = file
        return File(file.name, blob)

    if (pdf := folder / home / f"{problem_id}.pdf").is_file():
        statements = (*problem.statements, Statement("en", "pdf", beside(pdf)))
        problem = msgspec.structs.replace(problem, statements=statements)
    upload = package.files.all_files() if path.is_dir() else (beside(path),)
    return ProblemContent(problem, upload, paths)
