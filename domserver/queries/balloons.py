"""Balloons are seen by the whole hall, so they follow the results that the public may see."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, exists, func, select

from domserver.auth.audience import JURY, PUBLIC
from domserver.errors import ConflictError
from domserver.queries.contests import ContestView
from domserver.queries.problems import ProblemView, list_problems, rules_of
from domserver.queries.visibility import sees_problems, visible_judgement
from domserver.scoring.attempts import Attempt, Outcome
from domserver.storage.base import db
from domserver.storage.models.deliveries import Balloon
from domserver.storage.models.submissions import Judgement, Submission
from domserver.storage.models.teams import Group, Participation, TeamStatus, memberships

_BATCH = 1000
_FEW_TEAMS = 2000
_TEAM_COLUMNS = (
    Participation.external_id,
    Participation.label,
    func.coalesce(Participation.display_name, Participation.name),
    Participation.location,
)


class BalloonView(NamedTuple):
    team_id: str
    team_label: str
    team_name: str
    seat: str | None
    problem: ProblemView
    number: int | None = None  # of the submission; None where a taken one is no longer earned
    contest_time: int = 0
    runner: str | None = None
    device: str | None = None


def waiting(contest: ContestView, limit: int | None = None, seats: str = "") -> list[BalloonView]:
    """Oldest first, for seats that begin with `seats`."""
    chosen, teams = [~_is_handled()], None
    if seats:
        chosen.append(Participation.location.istartswith(seats, autoescape=True))
        seated = _team_keys(contest, chosen[-1])
        teams = seated if len(seated) < _FEW_TEAMS else None
    return list(islice(_earned(contest, _problems(contest), teams, *chosen), limit))


def handled(
    contest: ContestView, is_delivered: bool, limit: int | None = None
) -> list[BalloonView]:
    """Those taken or delivered, the latest first."""
    problems = _problems(contest)
    rows: Any = db.session.execute(
        select(*_TEAM_COLUMNS, Balloon)
        .join(Participation)
        .where(Balloon.contest_id == contest.key, Balloon.is_delivered == is_delivered)
        .where(Balloon.contest_problem_id.in_(problems))
        .order_by(Balloon.time.desc(), Balloon.participation_id, Balloon.contest_problem_id)
        .limit(limit)
    ).all()
    teams = {row.Balloon.participation_id for row in rows}
    earned = {(it.team_id, it.problem.key): it for it in _earned(contest, problems, teams)}
    return [
        earned.get(
            (team[0], balloon.contest_problem_id),
            BalloonView(team[0], team[1], team[2], team[3], problems[balloon.contest_problem_id]),
        )._replace(runner=balloon.runner, device=balloon.device)
        for *team, balloon in rows
    ]


def require_balloon(contest: ContestView, team: str, problem: str) -> None:
    """The refusal is the same for a solve that the freeze hides as for none."""
    teams = _team_keys(contest, Participation.external_id == team)
    if problem not in (it.problem.id for it in _earned(contest, _problems(contest), teams)):
        raise ConflictError("That team has no balloon for that problem, or no longer has.")


def _problems(contest: ContestView) -> dict[int, ProblemView]:
    listed = list_problems(contest, JURY) if sees_problems(contest, PUBLIC) else []
    return {problem.key: problem for problem in listed}


def _team_keys(contest: ContestView, condition: ColumnElement[bool]) -> list[int]:
    query = select(Participation.id).where(Participation.contest_id == contest.key, condition)
    return list(db.session.scalars(query.limit(_FEW_TEAMS)))


def _is_handled() -> ColumnElement[bool]:
    return exists().where(
        Balloon.participation_id == Submission.participation_id,
        Balloon.contest_problem_id == Submission.contest_problem_id,
    )


def _earned(
    contest: ContestView,
    problems: dict[int, ProblemView],
    teams: Collection[int] | None,
    *conditions: ColumnElement[bool],
) -> Iterator[BalloonView]:
    """For each team and problem, the first submission that solves it alone."""
    rules, seen = rules_of(contest, problems.values()), set()
    for *team, key, number, time, start, subtasks in _accepted(
        contest, teams, (Submission.contest_problem_id + 0).in_(rules.worth), *conditions
    ):
        time = contest.schedule.contest_time(time, start)
        attempt = Attempt(time, number, 0, key, Outcome.ACCEPTED, subtasks or ())
        if (team[0], key) not in seen and rules.cell([attempt]).solved:
            seen.add((team[0], key))
            yield BalloonView(team[0], team[1], team[2], team[3], problems[key], number, time)


def _accepted(
    contest: ContestView, teams: Collection[int] | None, *conditions: ColumnElement[bool]
) -> Iterator[Any]:
    """In order. With `teams`, `+ 0` keeps SQLite from walking the contest's index for a few."""
    number = Submission.number + 0 if teams is not None else Submission.number
    scope = (
        Submission.contest_id == contest.key
        if teams is None
        else Submission.participation_id.in_(teams)
    )
    solving = [kind.id for kind in contest.judgement_types.values() if kind.solved]
    in_hidden_group = exists().where(
        memberships.c.participation_id == Participation.id,
        memberships.c.group_id == Group.id,
        Group.hidden,
    )
    query = (
        select(
            *_TEAM_COLUMNS,
            Submission.contest_problem_id,
            Submission.number,
            Submission.time,
            Participation.starts,
            Judgement.subtasks,
        )
        .select_from(Submission)
        .join(Participation, Participation.id == Submission.participation_id)
        .join(Judgement, visible_judgement(contest, PUBLIC))
        .where(scope, Judgement.verdict.in_(solving), *conditions)
        .where(Participation.status.in_([TeamStatus.ACTIVE, TeamStatus.GUEST]), ~in_hidden_group)
        .order_by(number)
        .limit(_BATCH)
    )
    rows = db.session.execute(query).all()
    yield from rows
    while len(rows) == _BATCH:
        rows = db.session.execute(query.where(number > rows[-1].number)).all()
        yield from rows
