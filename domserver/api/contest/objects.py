"""The queries' records as the Contest API spells them."""

from typing import Any

from domserver import clock
from domserver.formats.times import format_instant, format_span
from domserver.live.boards import Board
from domserver.queries.contests import ContestView, LanguageView
from domserver.queries.problems import ProblemView
from domserver.queries.submissions import SubmissionView
from domserver.queries.teams import TeamView
from domserver.scoring.icpc import Cell
from domserver.scoring.standings import Row
from judgehost.contract.verdicts import Verdict

Json = dict[str, Any]


def _instant(instant: int | None) -> str | None:
    return None if instant is None else format_instant(instant)


def _times(contest: ContestView, instant: int, prefix: str = "") -> Json:
    return {
        f"{prefix}time": format_instant(instant),
        f"{prefix}contest_time": format_span(contest.schedule.contest_time(instant)),
    }


def _if_given(**properties: Any) -> Json:
    return {name: value for name, value in properties.items() if value is not None}


def contest(view: ContestView) -> Json:
    freeze = view.schedule.freeze_duration
    return {
        "id": view.id,
        "name": view.name,
        "formal_name": view.formal_name,
        "start_time": _instant(view.schedule.start),
        "duration": format_span(view.schedule.duration),
        "scoreboard_freeze_duration": format_span(freeze) if freeze else None,
        "scoreboard_type": "pass-fail",
        "penalty_time": view.penalty_minutes,
        **_if_given(scoreboard_thaw_time=_instant(view.schedule.thaw)),
    }


def state(view: ContestView) -> Json:
    passed = {name: _instant(instant) for name, instant in view.state._asdict().items()}
    return {**passed, "finalized": None, "end_of_updates": None}


def judgement_type(verdict: Verdict) -> Json:
    return {
        "id": verdict,
        "name": verdict.full_name,
        "penalty": verdict.has_penalty,
        "solved": verdict is Verdict.AC,
    }


def language(view: LanguageView) -> Json:
    return {
        "id": view.definition.id,
        "name": view.definition.name,
        "entry_point_required": False,  # the judge finds it
        "extensions": view.definition.extensions,
    }


def problem(view: ProblemView) -> Json:
    return {
        "id": view.id,
        "label": view.label,
        "name": view.name,
        "ordinal": view.ordinal,
        "time_limit": view.limits.time_s,
        "test_data_count": view.test_count,
        **_if_given(rgb=view.rgb, color=view.color),
    }


def team(view: TeamView) -> Json:
    names = ("id", "icpc_id", "name", "label", "display_name", "organization_id", "group_ids")
    return {name: getattr(view, name) for name in (*names, "hidden")}


def submission(contest: ContestView, view: SubmissionView) -> Json:
    archive = {
        "href": f"contests/{contest.id}/submissions/{view.number}/files",
        "filename": "files.zip",
        "mime": "application/zip",
    }
    return {
        "id": str(view.number),
        "language_id": view.language,
        "problem_id": view.problem_id,
        "team_id": view.team_id,
        **_times(contest, view.time),
        "entry_point": view.entry_point,
        "files": [archive] if view.is_open else [],
    }


def judgement(contest: ContestView, view: SubmissionView) -> Json:
    assert view.judging_started and view.judging_ended
    return {
        "id": view.judgement_id,
        "submission_id": str(view.number),
        "judgement_type_id": view.verdict,
        **_times(contest, view.judging_started, "start_"),
        **_times(contest, view.judging_ended, "end_"),
        **_if_given(max_run_time=view.max_cpu_s and round(view.max_cpu_s, 3)),
    }


def scoreboard(contest: ContestView, rows: Any) -> Json:
    # The time of the last event would give away when a frozen verdict came.
    return {**_times(contest, clock.now()), "state": state(contest), "rows": rows}


def scoreboard_row(board: Board, row: Row) -> Json:
    total = row.total
    return {
        "rank": row.rank,
        "team_id": board.teams[row.team].id,
        "score": {
            "num_solved": total.solved,
            "total_time": total.penalty,
            **_if_given(time=total.last_solve if total.solved else None),
        },
        "problems": [_cell(it.id, row.cells.get(it.key, Cell())) for it in board.problems],
    }


def _cell(problem_id: str, cell: Cell) -> Json:
    return {
        "problem_id": problem_id,
        "num_judged": cell.judged,
        "num_pending": cell.pending,
        "solved": cell.solved_minute is not None,
        **_if_given(time=cell.solved_minute),
    }
