"""The queries' records as the Contest API 2023-06 spells them, with what other dialects need."""

import mimetypes
import re
import zlib
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from domserver import clock
from domserver.auth.audience import PUBLIC, Audience
from domserver.clock import MINUTE, SECOND
from domserver.formats.listings import identifier
from domserver.formats.times import format_instant, format_span
from domserver.live.boards import Board
from domserver.queries.accounts import ContestAccount
from domserver.queries.awards import AwardView
from domserver.queries.clarifications import ClarificationView
from domserver.queries.contests import ContestView, LanguageView
from domserver.queries.problems import ProblemView, rules_of
from domserver.queries.run_results import RunView
from domserver.queries.statements import get_statement
from domserver.queries.submissions import SubmissionView
from domserver.queries.teams import GroupView, OrganizationView, PersonView, TeamView
from domserver.queries.visibility import sees_statements
from domserver.scoring.attempts import Cell
from domserver.scoring.standings import Row
from domserver.storage.models.accounts import Role

Json = dict[str, Any]

PROVIDER = {"name": "Juryroom", "version": version("juryroom")}

# A run's id is its submission's number, then a hash of its judgement's id, then its ordinal.
RUN_IDS_PER_SUBMISSION = 10**10
_ACCOUNT_TYPES = {
    Role.ADMIN: "admin",
    Role.JURY: "judge",
    Role.TEAM: "team",
    Role.READER: "analyst",
}


def _instant(instant: int | None) -> str | None:
    return None if instant is None else format_instant(instant)


def _times(contest: ContestView, instant: int, prefix: str = "") -> Json:
    return {
        f"{prefix}time": format_instant(instant),
        f"{prefix}contest_time": format_span(contest.schedule.contest_time(instant)),
    }


def _if_given(**properties: Any) -> Json:
    return {name: value for name, value in properties.items() if value is not None}


def _file(href: str, name: str) -> Json:
    mime = mimetypes.guess_type(name)[0] or "application/octet-stream"
    return {"href": quote(href), "filename": name, "mime": mime}


def contest(view: ContestView) -> Json:
    schedule = view.schedule
    freeze = schedule.freeze_duration
    problemset = view.problemset and [_file(f"contests/{view.id}/problemset", view.problemset.name)]
    pause = None if schedule.start else view.countdown_pause
    if schedule.held_freeze:
        freeze = schedule.duration - schedule.contest_time(schedule.held_freeze)
    return {
        "id": view.id,
        "name": view.name,
        "shortname": view.id,
        "formal_name": view.formal_name,
        "start_time": _instant(view.schedule.start),
        "duration": format_span(view.schedule.duration),
        "scoreboard_freeze_duration": format_span(freeze) if freeze and freeze > 0 else None,
        "scoreboard_type": "score" if view.is_scored else "pass-fail",
        **_if_given(
            penalty_time=None if view.is_scored else view.options.penalty_minutes,
            scoreboard_thaw_time=_instant(view.schedule.thaw),
            # It is the same for every audience, and so waits until all may read it.
            problemset=problemset if sees_statements(view, PUBLIC) else None,
            countdown_pause_time=None if pause is None else format_span(pause),
        ),
    }


def state(view: ContestView) -> Json:
    passed = view.state
    is_over = passed.finalized and (passed.thawed or not passed.frozen)
    last = max(passed.finalized or 0, passed.thawed or 0) + 1 if is_over else None
    return {name: _instant(at) for name, at in {**passed._asdict(), "end_of_updates": last}.items()}


def language(view: LanguageView) -> Json:
    return {
        "id": view.id,
        "name": view.name,
        "entry_point_required": False,  # the judge finds it
        "extensions": view.definition.extensions if view.definition else [],
    }


def problem(contest: ContestView, view: ProblemView) -> Json:
    maximum = rules_of(contest, [view], with_voided=True).maximum(view.key)
    return {
        "id": view.id,
        "label": view.label,
        "name": view.name,
        "ordinal": view.ordinal,
        "test_data_count": view.test_count,
        "memory_limit": view.limits.memory_mib,
        "output_limit": view.limits.output_mib,
        "code_limit": view.limits.code_kib,
        **(_problem_files(contest, view) if view.is_readable else {}),
        **_if_given(
            rgb=view.rgb,
            color=view.color,
            time_limit=view.time_limit_s and round(view.time_limit_s, 3),
            max_score=float(maximum) if contest.is_scored and maximum is not None else None,
        ),
    }


def _problem_files(contest: ContestView, view: ProblemView) -> Json:
    def files(paths: Any) -> list[Json] | None:
        folder = f"contests/{contest.id}/problems/{view.id}/files"
        return [_file(f"{folder}/{it}", it.rpartition("/")[2]) for it in paths] or None

    statement = get_statement(view)
    return _if_given(
        statement=files(statement.pdf_files.values()), attachments=files(statement.attachment_files)
    )


def group(view: GroupView) -> Json:
    return {"id": view.id, "name": view.name, "hidden": view.hidden, "sortorder": view.ranking}


def organization(view: OrganizationView) -> Json:
    country = (view.country or "").upper()
    return view._asdict() | {"country": country if re.fullmatch("[A-Z]{3}", country) else None}


def team(view: TeamView, main_ranking: int) -> Json:
    names = ("id", "icpc_id", "name", "label", "display_name", "organization_id")
    return {
        **{name: getattr(view, name) for name in names},
        "group_ids": [group.id for group in view.groups],
        "hidden": not view.is_ranked,
        "affiliation": view.organization_name,
        "on_main_scoreboard": view.is_ranked and view.ranking == main_ranking,
    }


def person(view: PersonView) -> Json:
    return _if_given(**view._asdict())


def account(view: ContestAccount) -> Json:
    try:
        name = identifier(view.username)
    except ValueError:
        name = f"_{view.key}"
    return {
        "id": name,
        "username": view.username,
        "type": _ACCOUNT_TYPES.get(view.role, "staff"),
        **_if_given(name=view.name, ip=view.address, team_id=view.team_id),
    }


def submission(contest: ContestView, view: SubmissionView) -> Json:
    archive = {
        "href": f"contests/{contest.id}/submissions/{view.id}/files",
        "filename": "files.zip",
        "mime": "application/zip",
    }
    return {
        "id": view.id,
        "language_id": view.language,
        "problem_id": view.problem_id,
        "team_id": view.team_id,
        "time": format_instant(view.time),
        "contest_time": format_span(view.contest_time),
        "entry_point": view.entry_point,
        "files": [archive] if view.is_open else [],
    }


def judgement(contest: ContestView, audience: Audience, view: SubmissionView) -> Json:
    assert view.verdict and view.judging_started and view.judging_ended
    seconds = view.max_cpu_s and round(view.max_cpu_s, 3)
    return {
        "id": view.judgement_id,
        "submission_id": view.id,
        "judgement_type_id": view.verdict.id,
        **_times(contest, view.judging_started, "start_"),
        **_times(contest, view.judging_ended, "end_"),
        **({"max_run_time": seconds} if audience.is_jury else {}),
        "valid": True,
        **({} if view.score is None else {"score": float(view.score)}),
    }


def runs(contest: ContestView, view: SubmissionView, results: list[RunView]) -> list[Json]:
    """Clients page through runs by their ids, which must be numbers that grow."""
    assert view.judgement_id and view.judging_ended
    judged = zlib.crc32(view.judgement_id.encode()) % 10**4
    first = view.number * RUN_IDS_PER_SUBMISSION + judged * 10**6
    times = _times(contest, view.judging_ended)
    return [
        {
            "id": str(first + it.ordinal),
            "judgement_id": view.judgement_id,
            "ordinal": it.ordinal,
            "judgement_type_id": it.verdict,
            **times,
            "run_time": round(it.cpu_s, 3),
        }
        for it in results
    ]


def clarification(view: ClarificationView) -> Json:
    names = ("id", "from_team_id", "to_team_id", "reply_to_id", "problem_id", "text")
    return {
        **{name: getattr(view, name) for name in names},
        "time": format_instant(view.time),
        "contest_time": format_span(view.contest_time),
    }


def scoreboard(contest: ContestView, rows: Any) -> Json:
    # The time of the last event would give away when a frozen verdict came.
    return {**_times(contest, clock.now()), "state": state(contest), "rows": rows}


def scoreboard_row(board: Board, row: Row) -> Json:
    total, contest = row.total, board.contest
    if contest.is_scored:
        score: Json = {"score": float(total.score)}
    else:
        score = {"num_solved": total.solved, "total_time": total.penalty // MINUTE}
    if total.has_scored:
        score["time"] = total.last_gain // MINUTE
    if contest.options.scoring == "points" or (
        not contest.is_scored and contest.options.time_precision == "seconds"
    ):
        score["total_seconds"] = total.penalty // SECOND
    return {
        "rank": row.rank,
        "team_id": board.teams[row.team].id,
        "score": score,
        "problems": [_cell(contest, it.id, row.cells.get(it.key, Cell())) for it in board.problems],
    }


def awards(board: Board, given: list[AwardView]) -> list[Json]:
    """One that an admin has given takes the place of an earned one with its id."""
    earned = (
        AwardView(it.id, it.citation, [board.teams[team].id for team in it.teams])
        for ranking in board.rankings.values()
        for it in board.awards(ranking)
    )
    return list({it.id: it._asdict() for it in (*earned, *given)}.values())


def _cell(contest: ContestView, problem_id: str, cell: Cell) -> Json:
    return {
        "problem_id": problem_id,
        "num_judged": cell.judged,
        "num_pending": cell.pending,
        **({"score": float(cell.score)} if contest.is_scored else {"solved": cell.solved}),
        **_if_given(time=None if cell.time is None else cell.time // MINUTE),
    }
