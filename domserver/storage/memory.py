"""Keeps what a query has read until the event log says that it may have changed.

Every request looks at the log once, so it sees all that any process had committed when it came.
"""

import threading
import time
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

from flask import current_app, g
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from domserver.storage.base import db
from domserver.storage.models.log import EventKind

P = ParamSpec("P")
T = TypeVar("T")

MAX_ENTRIES = 200_000  # of one query
# How long a look serves the request that made it. Work that lasts longer looks again.
FRESH_S = 0.002


class Memory:
    def __init__(self) -> None:
        self.position = 0
        self.latest: dict[str, int] = {}  # of each kind, the last event, from the first look on
        self.entries: dict[object, tuple[int, dict[Hashable, Any]]] = {}
        self._lock = threading.Lock()
        self._began = 0.0
        self._connection: Connection | None = None

    def look(self) -> None:
        """Those who wait for the lock share the next look."""
        asked = time.monotonic()
        with self._lock:
            if self._began > asked:
                return
            began = time.monotonic()
            try:
                self._read()
            except OperationalError:
                self._read()  # on a new connection, in case the database was restarted
            self._began = began

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _read(self) -> None:
        """On the bare driver, at a fifth of the cost."""
        connection, self._connection = self._connection or _connect(), None
        try:
            cursor = connection.connection.cursor()
            cursor.execute(_NEWS % self.position if self._began else _LAST)
            found = cursor.fetchall()
        except connection.dialect.loaded_dbapi.Error as error:
            connection.invalidate()
            connection.close()
            raise OperationalError(None, None, error) from None
        self._connection = connection
        if found:
            self.latest.update(cast(list[tuple[str, int]], found))
            self.position = max(self.latest.values())


def _connect() -> Connection:
    connection = db.engine.connect()
    connection.detach()  # so that the pool keeps its size
    return connection


_NEWS = "SELECT kind, max(id) FROM events WHERE id > %d GROUP BY kind"
_LAST = "SELECT kind, id FROM events ORDER BY id DESC LIMIT 1"


def current_memory() -> Memory:
    """Up to date."""
    scope = vars(g._get_current_object())
    if time.monotonic() > scope.get("memory_expires", 0):
        kept = current_app.extensions
        scope["memory"] = kept.get("memory") or kept.setdefault("memory", Memory())
        scope["memory"].look()
        scope["memory_expires"] = time.monotonic() + FRESH_S
    return cast(Memory, scope["memory"])


def look_again() -> None:
    """After a write or after reading the log, so that nothing older is recalled."""
    g.pop("memory_expires", None)


def remembered(*kinds: EventKind) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """For a query that only events of these kinds can change, and that does not read the clock.

    Its arguments must be hashable, and nobody may change what it returns.
    """

    def decorate(query: Callable[P, T]) -> Callable[P, T]:
        @wraps(query)
        def recall(*args: P.args, **kwargs: P.kwargs) -> T:
            memory = current_memory()
            version = max([memory.latest.get(kind, 0) for kind in kinds])
            kept, known = memory.entries.get(query, (-1, {}))
            if kept != version or len(known) >= MAX_ENTRIES:
                known = {}
                memory.entries[query] = (version, known)
            key = (args, *kwargs.items())
            if key not in known:
                known[key] = query(*args, **kwargs)
            return cast(T, known[key])

        return recall

    return decorate
