"""Write transactions. Each is durable, with its events, by the time it returns."""

import fcntl
import sqlite3
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import copy_context
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from sqlalchemy import Connection, Engine
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from domserver import clock
from domserver.runtime import Offload
from domserver.storage import events
from domserver.storage.base import Base
from domserver.storage.models.log import AuditEntry, EventKind
from judgehost.contract.text import printable

T = TypeVar("T")

_MAX_AUDIT_BYTES = 4 << 10


class Actor(NamedTuple):
    name: str = "the server"
    address: str | None = None


class Transaction:
    def __init__(self, connection: Connection, actor: Actor) -> None:
        # For the busiest actions, whose statements are built once. The ORM costs them double.
        self.connection = connection
        self._session: Session | None = None
        self.actor = actor
        self.now = clock.now()
        self.changes: list[events.Change] = []

    @property
    def session(self) -> Session:
        if self._session is None:
            # On SQLite, a failure must not undo the others' work in the batch.
            is_shared = self.connection.dialect.name == "sqlite"
            self._session = Session(
                self.connection,
                join_transaction_mode="create_savepoint" if is_shared else "rollback_only",
                expire_on_commit=False,
            )
        return self._session

    def finish(self) -> None:
        if self._session:
            self._session.commit()  # the writer's own commit follows
        if self.changes:
            events.append(self.connection, self.changes, self.now)

    def close(self) -> None:
        if self._session:
            self._session.close()

    def log(
        self,
        kind: EventKind,
        subject: str,
        contest_id: int | None = None,
        submission_id: int | None = None,
    ) -> None:
        self.changes.append(events.Change(kind, subject, contest_id, submission_id))

    def audit(self, contest_id: int | None, text: str) -> None:
        """Says what the actor did, in the past tense and without secrets."""
        name, address = self.actor
        text = printable(text.encode(errors="replace"), _MAX_AUDIT_BYTES)
        self.session.add(
            AuditEntry(time=self.now, actor=name, address=address, contest_id=contest_id, text=text)
        )

    def insert_if_new(self, model: type[Base], **values: Any) -> bool:
        """Does nothing, even in a race, if the row would break a unique constraint."""
        connection = self.connection
        insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
        return (
            connection.execute(insert(model).values(values).on_conflict_do_nothing()).rowcount > 0
        )


class Writer(ABC):
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        # Only ever says "look at the log".
        self.log_grew = threading.Event()
        self._thread: ThreadPoolExecutor | None = None

    def keep_priority(self) -> None:
        """Before the caller lowers its own: a starved writer would hold the locks for long."""
        self._thread = ThreadPoolExecutor(1)
        self._thread.submit(int).result()  # a thread inherits the priority of the moment

    def write(self, work: Callable[[Transaction], T], actor: Actor | None = None) -> T:
        def run(connection: Connection) -> tuple[T, bool]:
            with closing(Transaction(connection, actor or Actor())) as transaction:
                result = work(transaction)
                transaction.finish()
            return result, bool(transaction.changes)

        commit = partial(self._commit, run)
        result, logged = (
            self._thread.submit(copy_context().run, commit).result() if self._thread else commit()
        )
        if logged:
            self.log_grew.set()
            time.sleep(0)  # lets the log's reader wake a judgehost before the answer is made
        return result

    @abstractmethod
    def _commit(self, run: Callable[[Connection], T]) -> T: ...


class PostgresWriter(Writer):
    def _commit(self, run: Callable[[Connection], T]) -> T:
        with self.engine.begin() as connection:
            return run(connection)


_Queued = tuple[Callable[[Connection], Any], Future[Any]]


class SqliteWriter(Writer):
    """Whoever gets the turn runs all waiting work, each in a savepoint, and syncs once."""

    def __init__(self, engine: Engine, offload: Offload) -> None:
        super().__init__(engine)
        self._offload = offload
        self._lock_file = Path(f"{engine.url.database}.lock")
        self._turn = threading.Lock()
        self._queued: list[_Queued] = []

    def _commit(self, run: Callable[[Connection], T]) -> T:
        outcome: Future[T] = Future()
        self._queued.append((run, outcome))
        with self._turn:
            if not outcome.done():
                batch = [self._queued.pop(0) for _ in range(len(self._queued))]
                try:
                    self._commit_batch(batch)
                except BaseException as error:
                    if isinstance(error, sqlite3.OperationalError):  # from the bare driver
                        error = OperationalError(None, None, error)
                    for _, unfinished in batch:
                        if not unfinished.done():
                            unfinished.set_exception(error)
        return outcome.result()

    def _commit_batch(self, batch: list[_Queued]) -> None:
        results = []
        with self.file_lock(), self.engine.begin() as connection:
            driver = cast(sqlite3.Connection, connection.connection.dbapi_connection)
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            for run, outcome in batch:
                driver.execute("SAVEPOINT work")
                try:
                    results.append((outcome, run(connection)))
                except Exception as error:
                    # A full disk can roll back the whole transaction, not just this savepoint.
                    if not driver.in_transaction:
                        raise
                    driver.execute("ROLLBACK TO work")
                    outcome.set_exception(error)
                driver.execute("RELEASE work")
            self._offload(driver.commit)
        for outcome, result in results:
            outcome.set_result(result)

    @contextmanager
    def file_lock(self) -> Iterator[None]:
        """Held across processes for commits, and so for the checkpoints that they make.

        SQLite's own lock would make the event loop poll, and before 3.51.3 it lets a
        checkpoint race with another connection's write.
        """
        with self._lock_file.open("ab", buffering=0) as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self._offload(lambda: fcntl.flock(file, fcntl.LOCK_EX))
            yield
