"""Rejudgings, and what each changes. For the jury."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, and_, func, select
from sqlalchemy.orm import aliased

from domserver.errors import NotFoundError
from domserver.queries.contests import ContestView
from domserver.queries.submissions import attempts_of
from domserver.scoring.attempts import Attempt
from domserver.storage.base import db
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.queue import Job
from domserver.storage.models.submissions import Judgement, Rejudging, RejudgingState, Submission
from domserver.storage.models.teams import Participation
from judgehost.contract.verdicts import Verdict

_Old = aliased(Judgement)
_DIFFERS = (_Old.verdict != Judgement.verdict) | _Old.subtasks.is_distinct_from(Judgement.subtasks)


class RejudgingView(NamedTuple):
    key: int
    title: str
    started: int
    started_by: str
    state: RejudgingState
    judged: int
    waiting: int

    @property
    def is_open(self) -> bool:
        return self.state is RejudgingState.OPEN


class Transition(NamedTuple):
    old: str
    new: str
    differs: bool  # in its verdict or its scores
    is_overridden: bool
    submissions: int

    @property
    def takes_effect(self) -> bool:
        return self.differs and not self.is_overridden and self.new != Verdict.JE


class Change(NamedTuple):
    number: int
    team: str
    problem: str
    judgement_id: str
    old: str
    new: str
    old_subtasks: tuple[Decimal, ...] | None
    new_subtasks: tuple[Decimal, ...] | None
    old_cpu_s: float | None
    new_cpu_s: float | None
    is_overridden: bool


def list_rejudgings(
    contest: ContestView, *conditions: ColumnElement[bool], limit: int = 100
) -> list[RejudgingView]:
    """The open ones first, then the newest."""
    counts = (
        select(func.count()).where(model.rejudging_id == Rejudging.id).scalar_subquery()
        for model in (Judgement, Job)
    )
    columns = (Rejudging.id, Rejudging.title, Rejudging.started, Rejudging.started_by)
    rows = db.session.execute(
        select(*columns, Rejudging.state, *counts)
        .where(Rejudging.contest_id == contest.key, *conditions)
        .order_by(Rejudging.state != RejudgingState.OPEN, Rejudging.id.desc())
        .limit(limit)
    )
    return list(map(RejudgingView._make, rows))


def open_rejudgings(contest: ContestView) -> list[RejudgingView]:
    return list_rejudgings(contest, Rejudging.state == RejudgingState.OPEN)


def get_rejudging(contest: ContestView, key: int) -> RejudgingView:
    if found := list_rejudgings(contest, Rejudging.id == key):
        return found[0]
    raise NotFoundError(f"The contest has no rejudging {key}.")


def transitions(rejudging: RejudgingView) -> list[Transition]:
    """Those that differ first."""
    kind = (_Old.verdict, Judgement.verdict, _DIFFERS, _Old.override_reason.is_not(None))
    rows = db.session.execute(_pairs(rejudging, *kind, func.count()).group_by(*kind))
    return sorted(map(Transition._make, rows), key=lambda it: (not it.differs, -it.submissions, it))


def changes(rejudging: RejudgingView, limit: int | None = None) -> list[Change]:
    query = (
        _pairs(
            rejudging,
            Submission.number,
            func.coalesce(Participation.display_name, Participation.name),
            ContestProblem.label,
            Judgement.external_id,
            *(_Old.verdict, Judgement.verdict),
            *(_Old.subtasks, Judgement.subtasks),
            *(_Old.max_cpu_s, Judgement.max_cpu_s),
            _Old.override_reason.is_not(None),
        )
        .join(Submission, Submission.id == Judgement.submission_id)
        .join(Participation, Participation.id == Submission.participation_id)
        .join(ContestProblem, ContestProblem.id == Submission.contest_problem_id)
        .where(_DIFFERS)
    )
    rows = db.session.execute(query.order_by(Submission.number).limit(limit))
    return list(map(Change._make, rows))


def previewed_attempts(contest: ContestView, rejudging: RejudgingView) -> Iterator[Attempt]:
    """What scoring would be told if it were applied."""
    rows = db.session.execute(
        _pairs(
            rejudging,
            *(Submission.time, Participation.starts, Submission.number),
            *(Submission.participation_id, Submission.contest_problem_id),
            *(Judgement.verdict, Judgement.subtasks),
        )
        .join(Submission, Submission.id == Judgement.submission_id)
        .join(Participation, Participation.id == Submission.participation_id)
        .where(_DIFFERS, _Old.override_reason.is_(None), Judgement.verdict != Verdict.JE)
    )
    return attempts_of(contest, rows)


def _pairs(rejudging: RejudgingView, *columns: Any) -> Select[*tuple[Any, ...]]:
    """Each of its judgements beside the one that it would replace, or did."""
    is_replaced = (
        and_(_Old.submission_id == Judgement.submission_id, _Old.is_current)
        if rejudging.is_open
        else _Old.id == Judgement.replaces_id
    )
    return (
        select(*columns)
        .select_from(Judgement)
        .join(_Old, is_replaced)
        .where(Judgement.rejudging_id == rejudging.key)
    )
