"""Brings a database's schema up to date, with Alembic."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from domserver.errors import CannotRunError
from domserver.storage.writing import SqliteWriter, Writer

_MIGRATION_LOCK = 0x4A52_0002


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")))
    return config


def migrate(writer: Writer) -> None:
    """In one transaction, and one process at a time."""
    if not isinstance(writer, SqliteWriter):
        with writer.engine.begin() as connection:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
            _upgrade(connection)
        return
    with writer.file_lock(), writer.engine.begin() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        # SQLite changes a table by copying and dropping it, which foreign keys would forbid.
        connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        _upgrade(connection)
    writer.engine.dispose()  # so that the next connection has its foreign keys again


def _upgrade(connection: Connection) -> None:
    config = alembic_config(connection)
    known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
    current = MigrationContext.configure(connection).get_current_revision()
    if current is not None and current not in known:
        raise CannotRunError(
            f"The data has schema {current}, from a newer Juryroom than this. Upgrade Juryroom."
        )
    if current != known[0]:
        command.upgrade(config, "head")
