"""The queries' records as the Contest API spells them."""

from typing import Any

from domserver import clock
from domserver.clock import MINUTE, SECOND
from domserver.formats.times import format_instant, format_span
from domserver.live.boards import Board
from domserver.queries.contests import ContestView, LanguageView
from domserver.queries.problems import ProblemView, rules_of
from domserver.queries.submissions import SubmissionView
from domserver.queries.teams import GroupView, TeamView
from domserver.scoring.attempts import Cell
from domserver.scoring.awards import Award
from domserver.scoring.standings import Row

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
    schedule = view.schedule
    freeze = schedule.freeze_duration
    if schedule.held_freeze:
        freeze = schedule.duration - schedule.contest_time(schedule.held_freeze)
    return {
        "id": view.id,
        "name": view.name,
        "formal_name": view.formal_name,
        "start_time": _instant(view.schedule.start),
        "duration": format_span(view.schedule.duration),
        "scoreboard_freeze_duration": format_span(freeze) if freeze and freeze > 0 else None,
        "scoreboard_type": "score" if view.is_scored else "pass-fail",
        **_if_given(
            penalty_time=None if view.is_scored else view.options.penalty_minutes,
            scoreboard_thaw_time=_instant(view.schedule.thaw),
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
        **_if_given(
            rgb=view.rgb,
            color=view.color,
            time_limit=view.time_limit_s,
            max_score=float(maximum) if contest.is_scored and maximum is not None else None,
        ),
    }


def group(view: GroupView) -> Json:
    return {"id": view.id, "name": view.name}


def team(view: TeamView) -> Json:
    names = ("id", "icpc_id", "name", "label", "display_name", "organization_id")
    return {
        **{name: getattr(view, name) for name in names},
        "group_ids": [group.id for group in view.groups],
        "hidden": not view.is_ranked,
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


def judgement(contest: ContestView, view: SubmissionView) -> Json:
    assert view.verdict and view.judging_started and view.judging_ended
    return {
        "id": view.judgement_id,
        "submission_id": view.id,
        "judgement_type_id": view.verdict.id,
        **_times(contest, view.judging_started, "start_"),
        **_times(contest, view.judging_ended, "end_"),
        **_if_given(
            score=None if view.score is None else float(view.score),
            max_run_time=view.max_cpu_s and round(view.max_cpu_s, 3),
        ),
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


def award(board: Board, given: Award) -> Json:
    team_ids = [board.teams[team].id for team in given.teams]
    return {"id": given.id, "citation": given.citation, "team_ids": team_ids}


def _cell(contest: ContestView, problem_id: str, cell: Cell) -> Json:
    return {
        "problem_id": problem_id,
        "num_judged": cell.judged,
        "num_pending": cell.pending,
        **({"score": float(cell.score)} if contest.is_scored else {"solved": cell.solved}),
        **_if_given(time=None if cell.time is None else cell.time // MINUTE),
    }
