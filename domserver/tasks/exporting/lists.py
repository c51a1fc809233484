"""A contest's settings, teams, clarifications and results, as the Contest API spells them."""

from collections.abc import Iterator
from typing import Any

import msgspec

from domserver.auth.audience import JURY
from domserver.formats.archive import ADJUSTMENTS
from domserver.formats.listings import identifier
from domserver.formats.package_writing import PackageWriter
from domserver.formats.times import format_instant, format_span
from domserver.live import api_objects as objects
from domserver.live.boards import Board
from domserver.queries.awards import given_awards
from domserver.queries.clarifications import list_clarifications
from domserver.queries.contests import ContestView, list_languages
from domserver.queries.history import adjustments_of
from domserver.queries.problem_files import path_of
from domserver.queries.problems import list_problems
from domserver.queries.roster import roster_documents
from domserver.tasks.exporting.problems import put_file

Json = dict[str, Any]

_API = {
    "version": "2023-06",
    "version_url": "https://ccs-specs.icpc.io/2023-06/contest_api",
    "provider": {"name": "Juryroom"},
}
_OF_A_PROBLEM = (
    "id",
    "label",
    "name",
    "rgb",
    "color",
    "time_limit",
    "test_data_count",
    "max_score",
)


def write_lists(package: PackageWriter, contest: ContestView, files: dict[str, Json]) -> None:
    """`files` has each problem's references."""
    package.put_document("api.json", _API)
    package.put_document("contest.json", _contest(package, contest))
    package.put_document("state.json", objects.state(contest))
    package.put_document(ADJUSTMENTS, adjustments_of(contest))
    package.put_list("judgement-types.json", contest.judgement_types.values())
    package.put_list("languages.json", map(objects.language, list_languages(contest)))
    package.put_list("problems.json", _problems(contest, files))
    for kind, entries in roster_documents(contest).items():
        with_ids = (
            it if "id" in it else {"id": _id_of(it, n)} | it for n, it in enumerate(entries)
        )
        package.put_list(f"{kind}.json", with_ids)
    package.put_list("clarifications.json", _clarifications(contest))

    board = Board(contest, JURY)
    package.put_list("awards.json", objects.awards(board, given_awards(contest, JURY)))
    package.put("scoreboard.json", msgspec.json.encode(_scoreboard(board)))


def _contest(package: PackageWriter, contest: ContestView) -> Json:
    options = msgspec.structs.asdict(contest.options)
    del options["penalty_time"]
    document = objects.contest(contest) | options
    for name in ("shortname", "problemset"):
        document.pop(name, None)
    if file := contest.problemset:
        document["problemset"] = put_file(package, f"contest/{file.name}", path_of(file.blob))
    if thaw := contest.schedule.thaw:
        document["scoreboard_thaw_time"] = format_instant(max(thaw, contest.schedule.last_end or 0))
    return document


def _problems(contest: ContestView, files: dict[str, Json]) -> Iterator[Json]:
    for ordinal, problem in enumerate(list_problems(contest, JURY)):
        spelt = objects.problem(contest, problem)
        kept = {name: spelt[name] for name in _OF_A_PROBLEM if name in spelt}
        yield kept | {"ordinal": ordinal} | files[problem.id]


def _id_of(account: Json, place: int) -> str:
    try:
        return identifier(account["username"])
    except ValueError:
        return f"_{place}"


def _clarifications(contest: ContestView) -> Iterator[Json]:
    for view in sorted(list_clarifications(contest, JURY), key=lambda it: it.key):
        own = {"category": view.category, "author": view.author, "open": view.is_open}
        yield objects.clarification(view) | own


def _scoreboard(board: Board) -> Json:
    contest = board.contest
    rows = (row for row in board.ranking().standings.rows() if row.rank)
    spelt = [msgspec.Raw(msgspec.json.encode(objects.scoreboard_row(board, it))) for it in rows]
    # Not the time of the export, so that the same contest gives the same bytes.
    at = max(filter(None, contest.state), default=contest.schedule.start or 0)
    times = {
        "time": format_instant(at),
        "contest_time": format_span(contest.schedule.contest_time(at)),
    }
    return objects.scoreboard(contest, spelt) | times
