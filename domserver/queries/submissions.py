"""Submissions, with the results that the audience may see."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, case, func, null, select, true

from domserver.auth.audience import Audience
from domserver.queries import visibility
from domserver.queries.contests import ContestView
from domserver.queries.problems import list_problems, rules_of
from domserver.schedule import State
from domserver.scoring.attempts import Attempt, Cell, Outcome
from domserver.scoring.judgement_types import JudgementType
from domserver.storage.base import db
from domserver.storage.hints import of_many
from domserver.storage.models.submissions import Judgement, Submission
from domserver.storage.models.teams import Participation
from domserver.storage.selection import Selection
from domserver.storage.unfinished import in_time


class SubmissionView(NamedTuple):
    key: int
    id: str
    number: int
    time: int
    contest_time: int
    in_time: bool  # and not ignored
    ignored: bool
    is_open: bool  # the audience may read its source
    language: str
    entry_point: str | None
    team_id: str
    team_name: str
    problem_id: str
    problem_label: str
    problem_name: str
    verdict: JudgementType | None
    score: Decimal | None  # None in a contest without scores, and while it is pending
    subtasks: tuple[Decimal, ...]
    judgement_id: str | None
    judging_started: int | None
    judging_ended: int | None
    max_cpu_s: float | None


def list_submissions(
    contest: ContestView,
    audience: Audience,
    *,
    only_open: bool = False,
    keys: Collection[int] | None = None,
    number: int | None = None,
    submission_id: str | None = None,
    judgement_id: str | None = None,
    problem_key: int | None = None,
    before: int | None = None,
    newest: int | None = None,
    after: int | None = None,
    oldest: int | None = None,
    selection: Selection | None = None,
) -> list[SubmissionView]:
    """In order of number, at most `oldest`. Or, with `newest`, that many from the latest down."""
    query = _views(contest, audience, contest.state)
    if only_open:
        query = query.where(visibility.open_submissions(contest, audience))
    if keys is not None:
        query = query.where(Submission.id.in_(keys))
    if before is not None:
        query = query.where(Submission.number < before)
    if selection:
        query = query.where(*selection.conditions(contest.key, contest.schedule))
    if problem_key is not None:
        query = query.where(of_many(Submission.contest_problem_id == problem_key))
    if after is not None:
        query = query.where(Submission.number > after)
    for column, value in (
        (Submission.number, number),
        (Submission.external_id, submission_id),
        (Judgement.external_id, judgement_id),
    ):
        if value is not None:
            query = query.where(column == value)
    query = query.order_by(Submission.number.desc() if newest else Submission.number)
    rows = db.session.execute(query.limit(newest or oldest)).all()
    if not rows:
        return []

    problems = {problem.key: problem for problem in list_problems(contest, audience)}
    rules = rules_of(contest, problems.values(), with_voided=True)
    types = visibility.shown_types(contest, audience)

    def view_of(row: Any) -> SubmissionView:
        fields = row._asdict()
        problem, verdict = problems[fields.pop("problem")], types.get(fields.pop("verdict"))
        outcome = verdict.outcome if verdict else Outcome.PENDING
        attempt = Attempt(0, 0, 0, problem.key, outcome, fields.pop("subtasks") or ())
        is_scored = contest.is_scored and outcome is not Outcome.PENDING
        return SubmissionView(
            contest_time=contest.schedule.contest_time(row.time, fields.pop("starts")),
            problem_id=problem.id,
            problem_label=problem.label,
            problem_name=problem.name,
            verdict=verdict,
            score=rules.score_of(attempt) if is_scored else None,
            subtasks=attempt.subtasks,
            **fields,
        )

    return list(map(view_of, rows))


def list_attempts(
    contest: ContestView,
    audience: Audience,
    keys: Collection[int] | None = None,
    only_open: bool = False,
) -> Iterator[Attempt]:
    """What scoring is told."""
    query = _attempts(contest, audience, contest.state, keys is not None, only_open)
    rows = db.session.connection().execute(query, {"keys": list(keys or ())})
    return attempts_of(contest, rows)


@lru_cache(maxsize=1024)
def _attempts(
    contest: ContestView, audience: Audience, _state: State, by_key: bool, only_open: bool
) -> Select[*tuple[Any, ...]]:
    return _joined(
        contest,
        audience,
        Submission.time,
        Participation.starts,
        Submission.number,
        Submission.participation_id,
        Submission.contest_problem_id,
        Judgement.verdict,
        Judgement.subtasks if contest.options.scoring == "ioi" else null(),
    ).where(
        in_time(contest.schedule),
        Submission.id.in_(bindparam("keys")) if by_key else true(),
        visibility.open_submissions(contest, audience) if only_open else true(),
    )


def attempts_of(contest: ContestView, rows: Iterable[Any]) -> Iterator[Attempt]:
    outcomes = {name: kind.outcome for name, kind in contest.judgement_types.items()}
    contest_time = contest.schedule.contest_time
    for time, start, number, team, problem, verdict, subtasks in rows:
        outcome = outcomes.get(verdict, Outcome.PENDING)
        yield Attempt(contest_time(time, start), number, team, problem, outcome, subtasks or ())


def own_cells(contest: ContestView, audience: Audience) -> dict[int, Cell]:
    """A team's true result on each problem that it has tried, frozen or not."""
    if not audience.team_id:
        return {}
    rules = rules_of(contest, list_problems(contest, audience), with_voided=True)
    attempts = list(list_attempts(contest, audience, only_open=True))
    return {
        problem: rules.cell(attempt for attempt in attempts if attempt.problem == problem)
        for problem in {attempt.problem for attempt in attempts}
    }


def teams_of(keys: Collection[int]) -> dict[int, list[int]]:
    """These submissions, by the team that made them."""
    found = defaultdict(list)
    query = (
        select(Participation.team_id, Submission.id).join(Submission).where(Submission.id.in_(keys))
    )
    for team, key in db.session.execute(query):
        found[team].append(key)
    return found


def with_visible_results(
    contest: ContestView, audience: Audience, keys: Collection[int]
) -> list[int]:
    """Those of these submissions whose judging the audience may hear of."""
    query = _joined(contest, audience, Submission.id).where(
        Submission.id.in_(keys), visibility.visible_results(contest, audience)
    )
    return list(db.session.scalars(query))


def _joined(contest: ContestView, audience: Audience, *columns: Any) -> Select[*tuple[Any, ...]]:
    return (
        select(*columns)
        .select_from(Submission)
        .join(Participation, Participation.id == Submission.participation_id)
        .outerjoin(Judgement, visibility.visible_judgement(contest, audience))
        .where(visibility.visible_submissions(contest, audience))
    )


@lru_cache(maxsize=1024)
def _views(contest: ContestView, audience: Audience, _state: State) -> Select[*tuple[Any, ...]]:
    """Building it costs more than running it. What it shows depends on the time by the state."""
    is_open = visibility.is_open_to(audience)
    columns = {
        "key": Submission.id,
        "id": Submission.external_id,
        "number": Submission.number,
        "time": Submission.time,
        "starts": Participation.starts,
        "in_time": in_time(contest.schedule),
        "ignored": Submission.ignored,
        "is_open": is_open,
        "language": Submission.language,
        "entry_point": case((is_open, Submission.entry_point)),
        "team_id": Participation.external_id,
        "team_name": func.coalesce(Participation.display_name, Participation.name),
        "problem": Submission.contest_problem_id,
        "verdict": Judgement.verdict,
        "subtasks": Judgement.subtasks,
        "judgement_id": Judgement.external_id,
        "judging_started": Judgement.started,
        "judging_ended": Judgement.ended,
        "max_cpu_s": case((visibility.sees_test_results(audience), Judgement.max_cpu_s)),
    }
    return _joined(contest, audience, *(column.label(name) for name, column in columns.items()))
