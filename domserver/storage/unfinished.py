"""Which submissions count, and what of them is unfinished. Both actions and queries ask."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, false, func, select
from sqlalchemy.orm import Session, aliased, scoped_session

from domserver.schedule import Schedule
from domserver.storage.models.clarifications import Clarification
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.queue import Job
from domserver.storage.models.submissions import Judgement, Rejudging, RejudgingState, Submission
from domserver.storage.models.teams import Participation
from domserver.storage.selection import IS_OUTDATED
from judgehost.contract.verdicts import Verdict

NOT_OVER = "Not every team's time is over."
_NAMED = 5
_Other = aliased(Judgement)


@lru_cache(maxsize=64)
def in_time(schedule: Schedule) -> ColumnElement[bool]:
    """And not ignored. For a query that joins submissions to their participations."""
    if schedule.start is None:
        return false()
    return and_(
        ~Submission.ignored,
        Submission.time >= func.coalesce(Participation.starts, schedule.start),
        Submission.time < func.coalesce(Participation.ends, schedule.end),
    )


def held_in(contest_id: int) -> ColumnElement[bool]:
    """Of judgements. With subqueries, so that the few held ones are read and no others."""
    contest_of = select(Submission.contest_id).where(Submission.id == _Other.submission_id)
    in_contest = contest_of.correlate(_Other).scalar_subquery() == contest_id
    return Judgement.id.in_(select(_Other.id).where(_Other.is_held, in_contest))


def unfinished_work(
    session: Session | scoped_session[Any], contest_id: int, schedule: Schedule, now: int
) -> list[str]:
    """What stands in the way of finalizing, in words."""
    blockers = [] if schedule.state(now).ended else [NOT_OVER]
    is_held = Submission.id.in_(select(_Other.submission_id).where(_Other.is_held))
    is_queued = Submission.id.in_(
        select(Job.submission_id).where(
            Job.submission_id.is_not(None), Job.rejudging_id.is_(None), Job.completes_id.is_(None)
        )
    )
    is_unjudged = (Judgement.id.is_(None) & ~is_held) | (
        is_queued & Judgement.override_reason.is_(None)
    )
    has_failed = (Judgement.verdict == Verdict.JE) & ~is_queued & ~is_held
    found = session.execute(
        _counted(contest_id, schedule)
        .add_columns(is_unjudged, is_held, has_failed)
        .where(is_unjudged | is_held | has_failed)
    ).all()
    for column, title in enumerate(
        ("Not yet judged", "Not yet verified", "With a judging error"), 1
    ):
        if numbers := [row[0] for row in found if row[column]]:
            blockers.append(_listed(title, "submission", numbers))
    still_open = select(Rejudging.id).filter_by(contest_id=contest_id, state=RejudgingState.OPEN)
    if keys := session.scalars(still_open.order_by(Rejudging.id)).all():
        blockers.append(_listed("Neither applied nor discarded", "rejudging", keys))
    unanswered = (
        select(func.count())
        .select_from(Clarification)
        .filter_by(contest_id=contest_id, is_open=True)
    )
    if count := session.scalar(unanswered):
        blockers.append(f"Open clarifications: {count}.")
    return blockers


def outdated_work(session: scoped_session[Any], contest_id: int, schedule: Schedule) -> str | None:
    """It does not stand in the way, but whoever finalizes should know."""
    numbers = session.scalars(_counted(contest_id, schedule).where(IS_OUTDATED)).all()
    title = "Judged on an older version of the problem"
    return _listed(title, "submission", numbers) if numbers else None


def _counted(contest_id: int, schedule: Schedule) -> Select[int | None]:
    return (
        select(Submission.number)
        .join(Participation, Participation.id == Submission.participation_id)
        .join(ContestProblem, ContestProblem.id == Submission.contest_problem_id)
        .outerjoin(Judgement, and_(Judgement.submission_id == Submission.id, Judgement.is_current))
        .where(Submission.contest_id == contest_id, in_time(schedule), ~ContestProblem.voided)
        .order_by(Submission.number)
    )


def _listed(title: str, noun: str, numbers: Sequence[int | None]) -> str:
    more = f" and {len(numbers) - _NAMED} more" if len(numbers) > _NAMED else ""
    named = ", ".join(map(str, numbers[:_NAMED]))
    return f"{title}: {noun}{'s' * (len(numbers) > 1)} {named}{more}."
