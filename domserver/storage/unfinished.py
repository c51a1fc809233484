"""Which submissions count, and what of them is unfinished. Both actions and queries ask."""

from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, and_, false, func, select
from sqlalchemy.orm import Session, scoped_session

from domserver.schedule import Schedule
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.queue import Job
from domserver.storage.models.submissions import Judgement, Submission
from domserver.storage.models.teams import Participation
from judgehost.contract.verdicts import Verdict

_NAMED = 5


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


def unfinished_work(
    session: Session | scoped_session[Any], contest_id: int, schedule: Schedule, now: int
) -> list[str]:
    """What stands in the way of finalizing, in words."""
    blockers = [] if schedule.state(now).ended else ["Not every team's time is over."]
    counted = (
        select(Submission.number)
        .join(Participation, Participation.id == Submission.participation_id)
        .join(ContestProblem, ContestProblem.id == Submission.contest_problem_id)
        .outerjoin(Judgement, and_(Judgement.submission_id == Submission.id, Judgement.is_current))
        .outerjoin(Job, Job.submission_id == Submission.id)
        .where(Submission.contest_id == contest_id, in_time(schedule), ~ContestProblem.voided)
        .order_by(Submission.number)
    )
    for title, condition in (
        ("Not yet judged", Judgement.id.is_(None) | Job.id.is_not(None)),
        ("With a judging error", (Judgement.verdict == Verdict.JE) & Job.id.is_(None)),
    ):
        if numbers := session.scalars(counted.where(condition)).all():
            more = f" and {len(numbers) - _NAMED} more" if len(numbers) > _NAMED else ""
            named = ", ".join(map(str, numbers[:_NAMED]))
            blockers.append(f"{title}: submission{'s' * (len(numbers) > 1)} {named}{more}.")
    return blockers
