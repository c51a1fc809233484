"""Reads a CLICS contest package."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec

from domserver.formats.contest_settings import ContestRecord, read_contest
from domserver.formats.history import History, read_history, read_judgement_types
from domserver.formats.listings import Listings, identifier
from domserver.formats.problem_files import check_statements
from domserver.formats.roster import Roster, read_roster
from domserver.progress import Progress, silently
from domserver.scoring.judgement_types import JudgementType
from judgehost.contract import values
from judgehost.contract.archives import open_package
from judgehost.contract.checks import Checks
from judgehost.contract.faults import Faults, PackageError
from judgehost.contract.languages import all_languages
from judgehost.contract.packages import read_problem
from judgehost.contract.problem import OUTPUT_LANGUAGE, Blob, File, Limits, Problem, Statement
from judgehost.contract.verdicts import Verdict


@dataclass(frozen=True)
class ProblemContent:
    problem: Problem
    checks: Checks
    upload: tuple[File, ...]  # the package as it came: its zip, or every file of its folder
    paths: Mapping[str, Path]  # where each blob of these lies


@dataclass(frozen=True)
class ProblemRecord:
    id: str
    label: str
    name: str
    color: str | None
    rgb: str | None
    points: Decimal | None
    content: ProblemContent


@dataclass(frozen=True)
class ContestPackage:
    contest: ContestRecord
    languages: dict[str, str | None]  # by id; with a name if it cannot be judged here
    problems: list[ProblemRecord]  # in scoreboard order
    roster: Roster
    judgement_types: list[JudgementType]
    history: History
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
        has_history = listings.path_of("submissions.json") is not None
        contest = read_contest(listings, folder.resolve().name)
        languages = _languages(listings, has_history)
        problems = _problems(listings, folder, stack, progress, has_history)
        if any(problem.content.problem.output_only for problem in problems):
            languages[OUTPUT_LANGUAGE] = None
        roster = read_roster(listings)
        types = read_judgement_types(listings)
        known = {
            "language": languages,
            "problem": {problem.id for problem in problems},
            "team": {team.id for team in roster.teams or ()},
            "judgement type": {*Verdict, *(kind.id for kind in types)},
        }
        # After any fault, these would only repeat it.
        history = History([], {})
        if not faults.faults:
            history = read_history(listings, folder, contest.schedule.start, known)
        if listings.path_of("event-feed.ndjson") and not has_history:
            faults.note("event-feed.ndjson", "is left out. A history is read from submissions.json")
        package = ContestPackage(contest, languages, problems, roster, types, history, faults.notes)
        listings.check_spelling()
        faults.raise_any()
        yield package


def _languages(listings: Listings, has_history: bool) -> dict[str, str | None]:
    if not (file := listings.file_of("languages")):
        return dict.fromkeys(all_languages())
    languages: dict[str, str | None] = {}
    for entry in listings.entries("languages"):
        language = entry.require("id", identifier)
        if language and language in all_languages():
            languages[language] = None
        elif language and has_history:
            languages[language] = entry.get("name", values.text) or language
        elif language:
            entry.note("id", f"{language} is left out, since there is no such language here")
    if not languages:
        listings.faults.add(file, f"names none of the languages {', '.join(all_languages())}")
    return languages


def _problems(
    listings: Listings, folder: Path, stack: ExitStack, progress: Progress, has_history: bool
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
        if time_limit_s and time_limit_s > 60:
            entry.note("time_limit", f"is {time_limit_s:g} seconds, not milliseconds")
        if not problem_id:
            continue
        points = entry.get("points", _points, "max_score")
        content: ProblemContent | None
        if has_history and not _place_of(folder, problem_id):
            without_tests = Problem(name=name or label, limits=Limits(time_limit_s or 0), tests=())
            content = ProblemContent(without_tests, Checks(), (), {})
        else:
            content = _content(folder, problem_id, time_limit_s, listings.faults, stack)
        if content:
            record = ProblemRecord(
                problem_id, label, name or content.problem.name, color, rgb, points, content
            )
            placed.append((place if ordinal is None else ordinal, record))
    return [record for _, record in sorted(placed, key=lambda item: item[0])]


def _points(value: Any) -> Decimal:
    values.number(0, 1e9, " of points")(value)
    return Decimal(values.text(value))


def _place_of(folder: Path, problem_id: str) -> str | None:
    home = f"problems/{problem_id}"
    places = (f"{home}/{problem_id}.zip", home, problem_id)
    # An archive may hold only a problem's statement, in the folder where its package would be.
    return next(
        (
            place
            for place in places
            if (folder / place).is_file() or any(map(Path.is_dir, (folder / place).glob("*")))
        ),
        None,
    )


def _rgb(value: Any) -> str:
    if not (found := re.fullmatch(r"#?((?:[0-9a-fA-F]{3}){1,2})", values.text(value))):
        raise ValueError(f"expected a colour such as '#ff8800', not {value!r}")
    return "#" + found[1]


def _content(
    folder: Path, problem_id: str, time_limit_s: float | None, faults: Faults, stack: ExitStack
) -> ProblemContent | None:
    home = f"problems/{problem_id}"
    if not (place := _place_of(folder, problem_id)):
        faults.add(
            home,
            f"is missing. A problem's package is {home}/{problem_id}.zip, {home}/ or {problem_id}/",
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
    if problem.time_limit_is_missing and not package.checks.solutions:
        faults.within(place).add(
            ".timelimit",
            "is missing or empty, and no jury solution is there to derive a time limit from. "
            "Write the seconds into it, or set time_limit in the contest's problems.yaml",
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
    return ProblemContent(problem, package.checks, upload, paths)
