"""The event log, which is numbered in commit order."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, func, insert, select, text

from domserver.storage.base import db
from domserver.storage.models.log import Event, EventKind

CHANNEL = "juryroom_events"
_LOG_LOCK = 0x4A52_0001


class Change(NamedTuple):
    kind: EventKind
    subject: str
    contest_id: int | None = None
    submission_id: int | None = None


def append(connection: Connection, changes: Sequence[Change], time: int) -> None:
    """Must be a transaction's last statement.

    On PostgreSQL the lock lasts until the commit, so no event can become visible after one with
    a higher id. Its holder needs no other lock, so it cannot deadlock. SQLite has one writer.
    """
    if connection.dialect.name == "postgresql":
        connection.execute(text(f"SELECT pg_advisory_xact_lock({_LOG_LOCK}); NOTIFY {CHANNEL}"))
    connection.execute(insert(Event), [{**change._asdict(), "time": time} for change in changes])


def last_id() -> int:
    return db.session.scalar(select(func.max(Event.id))) or 0


def read_after(event_id: int, limit: int = 1000) -> list[tuple[int, Change]]:
    columns = (Event.id, Event.kind, Event.subject, Event.contest_id, Event.submission_id)
    rows = db.session.execute(
        select(*columns).where(Event.id > event_id).order_by(Event.id).limit(limit)
    )
    return [(row[0], Change(*row[1:])) for row in rows]
