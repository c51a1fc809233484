"""Copies a whole database, between SQLite and PostgreSQL in either direction."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DataError, IntegrityError

from domserver.errors import RefusedError
from domserver.progress import Progress
from domserver.runtime import call_directly
from domserver.storage.base import Base
from domserver.storage.schema import migrate
from domserver.storage.store import sqlite_writer

_BATCH = 1000


def write_snapshot(source: Engine, file: Path, progress: Progress) -> None:
    """Makes a SQLite file of one instant, and holds up no writer."""
    if source.dialect.name == "sqlite":
        with source.connect() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(file),))
        return
    with (
        opened_snapshot(file) as target,
        source.connect().execution_options(isolation_level="REPEATABLE READ") as connection,
    ):
        target.exec_driver_sql("BEGIN")
        copy_rows(connection, target, progress)


@contextmanager
def opened_snapshot(file: Path) -> Iterator[Connection]:
    """With today's schema, whichever release made it."""
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(file)))
    try:
        migrate(sqlite_writer(engine, call_directly))
        with engine.begin() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = DELETE")  # so that it is one file
            yield connection
    finally:
        engine.dispose()


def tables_with_rows(connection: Connection) -> list[str]:
    return [
        table.name
        for table in Base.metadata.sorted_tables
        if connection.scalar(sa.select(sa.exists().select_from(table)))
    ]


def copy_rows(source: Connection, target: Connection, progress: Progress) -> None:
    """Into empty tables."""
    tables = Base.metadata.sorted_tables
    for table in progress(iter(tables), len(tables), "Copying tables"):
        raw = sa.table(table.name, *map(_raw, table.columns))
        # In the order of the keys, so that a row comes after an older one that it refers to.
        query = sa.select(raw).order_by(*(raw.c[it.name] for it in table.primary_key))
        try:
            for rows in source.execute(query.execution_options(yield_per=_BATCH)).partitions():
                target.execute(sa.insert(raw), [row._asdict() for row in rows])
        except (DataError, IntegrityError, ValueError) as error:
            cause = getattr(error, "orig", error)
            raise RefusedError(f"The table {table.name} cannot be copied: {cause}") from None
        if target.dialect.name == "postgresql" and (key := table.autoincrement_column) is not None:
            sequence = sa.func.pg_get_serial_sequence(table.name, key.name)
            target.execute(sa.select(sa.func.setval(sequence, sa.func.max(key))))


def _raw(column: sa.Column[object]) -> sa.ColumnClause[object]:
    """Values go as they are stored, except those that the two databases spell differently."""
    differs = isinstance(column.type, sa.Boolean | sa.LargeBinary)
    return sa.column(column.name, column.type if differs else None)
