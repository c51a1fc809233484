"""The event log, which is numbered in commit order."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, insert, select, text

from domserver.storage.base import db
from domserver.storage.memory import look_again
from domserver.storage.models.log import Event, EventKind

CHANNEL = "juryroom_events"
_LOCK_AND_NOTIFY = text(f"SELECT pg_advisory_xact_lock({0x4A52_0001}); NOTIFY {CHANNEL}")
_APPEND = insert(Event)
_LAST = select(func.max(Event.id))
_AFTER = (
    select(Event.id, Event.kind, Event.subject, Event.contest_id, Event.submission_id)
    .where(Event.id > bindparam("after"))
    .order_by(Event.id)
    .limit(bindparam("limit"))
)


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
        connection.execute(_LOCK_AND_NOTIFY)
    connection.execute(_APPEND, [{**change._asdict(), "time": time} for change in changes])


def last_id() -> int:
    return db.session.scalar(_LAST) or 0


def read_after(event_id: int, limit: int = 1000) -> list[tuple[int, Change]]:
    rows = db.session.connection().execute(_AFTER, {"after": event_id, "limit": limit})
    look_again()
    return [(row[0], Change(*row[1:])) for row in rows]
