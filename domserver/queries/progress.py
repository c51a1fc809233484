"""How far submissions have come. The caller decides what of it a team may see."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, func, select

from domserver.storage.base import db
from domserver.storage.models.queue import IS_RUNNING, Job, Lane
from domserver.storage.models.submissions import Submission
from domserver.storage.models.teams import Participation
from domserver.storage.waiting import first_jobs

MAX_PLACE = 500
_LANES = (Lane.CONTEST, Lane.RUN, Lane.PRACTICE)


class Progress(NamedTuple):
    submission_key: int
    contest_key: int | None
    account_id: int | None
    team_id: int | None
    stage: Literal["waiting", "compiling", "running"]
    place: int | None  # in its lane, from 1, while it waits among the first MAX_PLACE
    tests_done: int  # at the end this is the failing test's number


def progress_of(submission_keys: Collection[int]) -> dict[int, Progress]:
    """Those that are not being judged, or only for the jury, are left out."""
    return _progress(Job.submission_id.in_(submission_keys), None) if submission_keys else {}


def progress_at_the_front() -> dict[int, Progress]:
    """Of all that run or have a place."""
    places = _places(_LANES)
    waiting = _progress(Job.id.in_(places), places) if places else {}
    return waiting | _progress(IS_RUNNING, places)


def _places(lanes: Collection[Lane]) -> dict[int, int]:
    fronts = (db.session.scalars(first_jobs(Job.lane == it, count=MAX_PLACE)) for it in lanes)
    return {key: place for front in fronts for place, key in enumerate(front, 1)}


def _progress(which: ColumnElement[bool], places: dict[int, int] | None) -> dict[int, Progress]:
    rows = db.session.execute(
        select(Job.id, Job.submission_id, Job.lane, Job.lease, Job.is_screening, Job.tests_done)
        .add_columns(Submission.contest_id, Submission.account_id, Participation.team_id)
        .add_columns(func.coalesce(Job.rejudging_id, Job.completes_id).label("for_jury"))
        .outerjoin(Submission, Submission.id == Job.submission_id)
        .outerjoin(Participation, Participation.id == Submission.participation_id)
        .where(which)
    )
    jobs = [it for it in rows if it.submission_id and it.lane in _LANES and not it.for_jury]
    if places is None:
        places = _places({it.lane for it in jobs if not it.lease})
    return {
        it.submission_id: Progress(
            it.submission_id,
            it.contest_id,
            it.account_id,
            it.team_id,
            # A screening is not shown, since going back to wait would tell that the samples passed.
            "waiting"
            if not it.lease or it.is_screening
            else ("compiling" if it.tests_done is None else "running"),
            places.get(it.id),
            0 if it.is_screening else it.tests_done or 0,
        )
        for it in jobs
    }
