"""A contest's list of problems, and the package of each."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec

from domserver.edits import Edits
from domserver.formats.listings import Listings, identifier
from domserver.formats.problem_files import check_statements
from domserver.progress import Progress
from judgehost.contract import values
from judgehost.contract.archives import open_package
from judgehost.contract.checks import Checks
from judgehost.contract.documents import DocumentError
from judgehost.contract.faults import Faults, Fields, PackageError
from judgehost.contract.packages import read_problem
from judgehost.contract.problem import Blob, File, Limits, Problem, Statement


@dataclass(frozen=True)
class ProblemContent:
    problem: Problem
    checks: Checks
    upload: tuple[File, ...]  # the package as it came: its zip, or every file of its folder
    paths: Mapping[str, Path]  # where each blob of these lies

    @classmethod
    def without_package(cls, name: str, time_limit_s: float | None) -> "ProblemContent":
        return cls(Problem(name=name, limits=Limits(time_limit_s or 0), tests=()), Checks(), (), {})


@dataclass(frozen=True)
class ProblemRecord:
    id: str
    label: str
    name: str
    color: str | None
    rgb: str | None
    points: Decimal | None
    content: ProblemContent


def read_problems(
    listings: Listings,
    folder: Path | None,
    stack: ExitStack,
    progress: Progress,
    needs_packages: bool,
) -> list[ProblemRecord]:
    """In scoreboard order. Their packages lie in `folder`, and are unpacked for `stack`."""
    placed: list[tuple[int, ProblemRecord]] = []
    labels: set[str] = set()
    entries = _entries(listings)
    for place, entry in enumerate(progress(iter(entries), len(entries), "Reading problems")):
        problem_id = entry.require("id", identifier, "short_name")
        label = entry.require("label", values.text, "letter") or ""
        if label and label in labels:
            entry.fault("label", f"{label!r} is also that of an earlier problem")
        labels.add(label)
        ordinal = entry.get("ordinal", values.whole_number(0, 1_000_000))
        name = entry.get("name", values.translated_text)
        color, rgb = entry.get("color", values.text), entry.get("rgb", parse_rgb)
        time_limit_s = entry.get("time_limit", values.seconds)
        if time_limit_s and time_limit_s > 60:
            entry.note("time_limit", f"is {time_limit_s:g} seconds, not milliseconds")
        points = entry.get("points", parse_points, "max_score")
        if not problem_id:
            continue
        if any(record.id == problem_id for _, record in placed) and not entry.has("id"):
            entry.fault("short_name", f"{problem_id!r} is also that of an earlier problem")
        content: ProblemContent | None
        if folder and (needs_packages or _place_of(folder, problem_id)):
            content = _content_in(folder, problem_id, time_limit_s, listings.faults, stack)
        else:
            content = ProblemContent.without_package(name or label, time_limit_s)
        if content:
            record = ProblemRecord(
                problem_id, label, name or content.problem.name, color, rgb, points, content
            )
            placed.append((place if ordinal is None else ordinal, record))
    return [record for _, record in sorted(placed, key=lambda item: item[0])]


def _entries(listings: Listings) -> list[Fields]:
    if listings.file_of("problems"):
        return listings.entries("problems")
    # PC² lists them in problemset.yaml, or in contest.yaml itself.
    for kind in filter(listings.file_of, ("problemset", "contest")):
        file = listings.file_of(kind) or ""
        try:
            document = listings.document(kind)
        except DocumentError:
            return []
        if isinstance(document, dict):
            document = document.get("problems") or document.get("problemset")
        if isinstance(document, list):
            numbered = enumerate(document, 1)
            return [Fields(it, listings.faults, file, f"problem {n}: ") for n, it in numbered]
    listings.faults.add("problems.yaml", "is missing")
    return []


def parse_points(value: Any) -> Decimal:
    values.number(0, 1e9, " of points")(value)
    return Decimal(values.text(value))


def parse_rgb(value: Any) -> str:
    if not (found := re.fullmatch(r"#?((?:[0-9a-fA-F]{3}){1,2})", values.text(value))):
        raise ValueError(f"expected a colour such as '#ff8800', not {value!r}")
    return "#" + found[1]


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


def _content_in(
    folder: Path, problem_id: str, time_limit_s: float | None, faults: Faults, stack: ExitStack
) -> ProblemContent | None:
    home = f"problems/{problem_id}"
    if not (place := _place_of(folder, problem_id)):
        faults.add(
            home,
            f"is missing. A problem's package is {home}/{problem_id}.zip, {home}/ or {problem_id}/",
        )
        return None
    pdf = folder / home / f"{problem_id}.pdf"
    return read_content(folder, place, faults, stack, time_limit_s=time_limit_s, pdf=pdf)


def read_content(
    folder: Path,
    place: str,
    faults: Faults,
    stack: ExitStack,
    *,
    time_limit_s: float | None = None,
    fallback_time_s: float | None = None,
    pdf: Path | None = None,
) -> ProblemContent | None:
    """`time_limit_s` wins over the package's own limit, and `fallback_time_s` loses to it."""
    path = folder / place
    try:
        unpacked = stack.enter_context(open_package(path))
    except PackageError as error:
        faults.faults.extend(f"{place.removesuffix(path.name)}{fault}" for fault in error.faults)
        return None
    package = read_problem(unpacked, faults.within(place), time_limit_s)
    problem, paths = package.problem, package.paths
    if problem.time_limit_is_missing and fallback_time_s:
        problem = Edits(time_s=fallback_time_s).limited(problem)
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

    if pdf and pdf.is_file():
        statements = (*problem.statements, Statement("en", "pdf", beside(pdf)))
        problem = msgspec.structs.replace(problem, statements=statements)
    upload = package.files.all_files() if path.is_dir() else (beside(path),)
    return ProblemContent(problem, package.checks, upload, paths)


def free_labels(taken: set[str]) -> Iterator[str]:
    """A to Z, then AA."""
    letters = [chr(code) for code in range(ord("A"), ord("Z") + 1)]
    labels = (first + second for first in ("", *letters) for second in letters)
    return (label for label in labels if label not in taken)
