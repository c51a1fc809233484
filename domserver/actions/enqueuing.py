"""Putting a team's new submission in the queue."""

from sqlalchemy import BigInteger, bindparam, case, func, insert, select

from domserver.clock import MINUTE
from domserver.storage.models.queue import Job, Lane, lane_of
from domserver.storage.models.submissions import Submission
from domserver.storage.writing import Transaction

# A job whose sender has work waiting lets others pass for this long. A bound, so none starves.
YIELDS_FOR = MINUTE

_now = bindparam("now", type_=BigInteger)
_last_due = func.max(Job.due)
_ENQUEUE = insert(Job).values(
    due=select(
        case(
            (_last_due > _now, _last_due + YIELDS_FOR),
            (_last_due > 0, _now + YIELDS_FOR),
            else_=_now,
        )
    )
    .where(Job.sender == bindparam("by"), Job.lease.is_(None))
    .scalar_subquery()
)


def enqueue(tx: Transaction, submission: Submission, contest_language_id: int) -> None:
    """For a flushed submission, whose action logs an event."""
    lane = lane_of(submission.mode, submission.participation_id)
    sender = f"{lane}/{submission.participation_id or submission.account_id}"
    tx.connection.execute(
        _ENQUEUE,
        {
            "submission_id": submission.id,
            "contest_problem_id": submission.contest_problem_id,
            "contest_language_id": contest_language_id,
            "lane": lane,
            "screening": None if lane is Lane.RUN else lane,
            "queued": tx.now,
            "now": tx.now,
            "sender": sender,
            "by": sender,
        },
    )
