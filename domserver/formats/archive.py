"""What an exported contest holds that the contest package format has no place for."""

from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from domserver.edits import Edits
from judgehost.contract.documents import DocumentError, read_text
from judgehost.contract.faults import Faults
from judgehost.contract.problem import Blob

OWN_FOLDER = "juryroom"
ADJUSTMENTS = f"{OWN_FOLDER}/adjustments.json"

_Millis = Annotated[int, Meta(ge=0, lt=10**14)]


class ProblemAdjustments(Struct, frozen=True, kw_only=True, omit_defaults=True):
    points: Decimal | None = None
    voided: bool = False
    paused: bool = False
    holds_verdicts: bool = False
    edits: Edits = Edits()  # but for the time limit, which the list of problems has


class LanguageAdjustments(Struct, frozen=True, omit_defaults=True):
    toolchain: str | None = None
    libraries: tuple[str, ...] | None = None


class AwardRecord(Struct, frozen=True):
    id: str
    citation: str
    team_ids: tuple[str, ...]


class Adjustments(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Times are in milliseconds, and instants count from 1970."""

    outages: tuple[tuple[_Millis, _Millis], ...] = ()
    # With a held freeze, contest.json has the freeze as it happened, and this the planned one.
    held_freeze: _Millis | None = None
    freeze_duration: _Millis | None = None
    team_freezes: dict[str, _Millis] = {}
    # A scored contest's contest.json may not have it.
    penalty_time: Annotated[int, Meta(ge=0, le=100_000)] | None = None
    problems: dict[str, ProblemAdjustments] = {}
    languages: dict[str, LanguageAdjustments] = {}
    awards: tuple[AwardRecord, ...] = ()  # those that the jury gave itself


def edited_file(problem_id: str, name: str) -> str:
    return f"{OWN_FOLDER}/problems/{problem_id}/{name}"


def read_adjustments(folder: Path, faults: Faults) -> tuple[Adjustments | None, dict[str, Path]]:
    """And where the files of the jury's edits lie, by SHA-256."""
    if not (folder / ADJUSTMENTS).is_file():
        return None, {}
    try:
        found = msgspec.json.decode(read_text(folder / ADJUSTMENTS), type=Adjustments)
    except (DocumentError, msgspec.DecodeError, RecursionError) as error:
        faults.add(ADJUSTMENTS, str(error))
        return None, {}
    if any(one > other for one, other in pairwise(it for pair in found.outages for it in pair)):
        faults.add(ADJUSTMENTS, "outages: must be in order, and not overlap")
    paths = {}
    for problem_id, problem in found.problems.items():
        for name, blob in problem.edits.files():
            paths[blob.sha256] = path = folder / edited_file(problem_id, name)
            if not path.is_file() or Blob.of_file(path) != blob:
                faults.add(edited_file(problem_id, name), "is missing, or has changed")
    return found, paths
