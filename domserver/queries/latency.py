"""How long the latest submissions waited for their first verdict."""

from collections import defaultdict

from sqlalchemy import exists, select
from sqlalchemy.orm import aliased

from domserver import clock
from domserver.storage.base import db
from domserver.storage.models.queue import Lane, lane_of
from domserver.storage.models.submissions import Judgement, Submission

WINDOW = 5 * clock.MINUTE
_MOST = 5000


def times_to_verdict() -> dict[Lane, list[float]]:
    """In seconds, shortest first."""
    latest = aliased(
        Judgement, select(Judgement).order_by(Judgement.id.desc()).limit(_MOST).subquery()
    )
    is_first = ~exists().where(
        Judgement.submission_id == latest.submission_id, Judgement.id < latest.id
    )
    took = (latest.ended - Submission.time).label("took")
    rows = db.session.execute(
        select(Submission.mode, Submission.participation_id, took)
        .select_from(latest)
        .join(Submission, Submission.id == latest.submission_id)
        .where(latest.ended > clock.now() - WINDOW, latest.judgehost_id.is_not(None), is_first)
        .order_by(took)
    )
    times = defaultdict(list)
    for mode, participation, span in rows:
        times[lane_of(mode, participation)].append(span / clock.SECOND)
    return times
