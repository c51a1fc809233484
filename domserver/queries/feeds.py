"""What event feeds have told, and what the log says that they have yet to tell."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam, or_, select, true

from domserver.auth.audience import Audience
from domserver.queries.contests import ContestView
from domserver.queries.visibility import is_open_to
from domserver.storage.base import db
from domserver.storage.models.accounts import Account, Secret
from domserver.storage.models.feeds import SECRET_NAME, Feed, FeedLine, FeedState, Line
from domserver.storage.models.log import Event, EventKind
from domserver.storage.models.submissions import Submission
from domserver.storage.models.teams import Participation

_LIVE_KINDS = (EventKind.SUBMISSION, EventKind.JUDGEMENT, EventKind.REVIEW, EventKind.CLARIFICATION)
_LINES = select(*(getattr(FeedLine, name) for name in Line._fields))
_LINES_AFTER = (
    _LINES.where(
        FeedLine.feed_id == bindparam("feed"),
        FeedLine.is_setup == bindparam("is_setup"),
        FeedLine.position > bindparam("position"),
    )
    .order_by(FeedLine.position)
    .limit(bindparam("limit"))
)


class LiveEvent(NamedTuple):
    id: int
    time: int
    kind: EventKind
    subject: str
    submission_key: int | None
    number: int | None


def feed_state(contest_key: int, audience: str) -> FeedState | None:
    query = select(*(getattr(Feed, name) for name in FeedState._fields))
    row = db.session.execute(query.filter_by(contest_id=contest_key, audience=audience)).first()
    return FeedState._make(row) if row else None


def feed_secret() -> str | None:
    return db.session.scalar(select(Secret.value).filter_by(name=SECRET_NAME))


def lines_after(feed: int, is_setup: bool, position: int, limit: int) -> list[Line]:
    given = {"feed": feed, "is_setup": is_setup, "position": position, "limit": limit}
    return list(map(Line._make, db.session.connection().execute(_LINES_AFTER, given).all()))


def lines_of(feed: int, parts: Collection[int]) -> list[Line]:
    return _lines(feed, FeedLine.part.in_(parts)) if parts else []


def lines_between(feed: int, after: int, last: int | None) -> list[Line]:
    """By the numbers of their submissions."""
    return _lines(feed, FeedLine.part > after, true() if last is None else FeedLine.part <= last)


def _lines(feed: int, *conditions: ColumnElement[bool]) -> list[Line]:
    rows = db.session.connection().execute(_LINES.where(FeedLine.feed_id == feed, *conditions))
    return sorted(map(Line._make, rows.all()))


def kinds_logged(contest: ContestView, after: int, last: int) -> set[EventKind]:
    """Of events in the contest, or on accounts."""
    query = select(Event.kind).where(
        Event.id > after,
        Event.id <= last,
        or_(Event.contest_id == contest.key, Event.kind == EventKind.ACCOUNT),
    )
    return set(db.session.scalars(query.distinct()))


def live_events(
    contest: ContestView, after: int, last: int, limit: int, only_of: Audience | None
) -> list[LiveEvent]:
    """On submissions and clarifications, also those that an audience may not see."""
    columns = (Event.id, Event.time, Event.kind, Event.subject, Event.submission_id)
    query = (
        select(*columns, Submission.number)
        .outerjoin(Submission, Submission.id == Event.submission_id)
        .where(Event.id > after, Event.id <= last, Event.contest_id == contest.key)
        .where(Event.kind.in_(_LIVE_KINDS))
    )
    if only_of:
        query = query.outerjoin(Participation, Participation.id == Submission.participation_id)
        query = query.where(Event.submission_id.is_(None) | is_open_to(only_of))
    return list(map(LiveEvent._make, db.session.execute(query.order_by(Event.id).limit(limit))))


def number_ahead(
    contest: ContestView, after: int, count: int, only_of: Audience | None
) -> int | None:
    """That of the submission which comes so many after this number, if there are so many."""
    query = select(Submission.number).where(
        Submission.contest_id == contest.key, Submission.number > after
    )
    if only_of:
        query = query.join(Participation).where(is_open_to(only_of))
    return db.session.scalar(query.order_by(Submission.number).offset(count - 1).limit(1))


def own_times(contest: ContestView) -> list[tuple[int | None, ...]]:
    """Of the teams that have any."""
    columns = (Participation.id, Participation.starts, Participation.freezes, Participation.ends)
    query = select(*columns).filter_by(contest_id=contest.key).order_by(Participation.id)
    return list(map(tuple, db.session.execute(query.where(Participation.window.is_not(None)))))


def credentials_of(audience: Audience) -> tuple[Audience, str | None]:
    """Differs once the account has gone, or has another role, team or password."""
    account = db.session.get(Account, audience.account_id) if audience.account_id else None
    return Audience.of(account), account.session_key if account else None
