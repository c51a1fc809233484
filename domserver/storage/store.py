"""Opens an installation's database and blobs."""

import secrets
import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from flask import Flask, current_app
from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from domserver.config import Settings
from domserver.errors import CannotRunError
from domserver.runtime import Offload
from domserver.storage.base import db
from domserver.storage.blobs import BlobStore
from domserver.storage.buckets import Bucket
from domserver.storage.models.accounts import Secret
from domserver.storage.schema import migrate
from domserver.storage.shared_blobs import SharedBlobStore
from domserver.storage.writing import PostgresWriter, SqliteWriter, Transaction, Writer

SQLITE_FILE = "juryroom.sqlite"


@dataclass(frozen=True)
class Store:
    writer: Writer
    blobs: BlobStore


def current_store() -> Store:
    return cast(Store, current_app.extensions["store"])


def open_store(app: Flask, settings: Settings, offload: Offload) -> None:
    folder = settings.data_folder
    url = _database_url(settings)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        blobs = _open_blobs(settings, offload)
        if settings.uses_sqlite:
            _create_privately(url)
    except OSError as error:
        raise CannotRunError(f"Cannot use {error.filename}: {error.strerror}") from None

    options: dict[str, Any] = (
        {"max_overflow": -1, "pool_size": 20}
        if settings.uses_sqlite
        else {"pool_pre_ping": True, "pool_size": 5, "max_overflow": 3}
    )
    app.config["SQLALCHEMY_DATABASE_URI"] = url
    app.config["SQLALCHEMY_ENGINE_OPTIONS"] = options | {"isolation_level": "AUTOCOMMIT"}
    db.init_app(app)

    # Writes have a pool of their own, since a request that writes may still hold a reader.
    engine = create_engine(url, **options)
    writer = sqlite_writer(engine, offload) if settings.uses_sqlite else PostgresWriter(engine)
    try:
        migrate(writer)
        app.secret_key = writer.write(_session_secret)
    except DBAPIError as error:
        raise CannotRunError(f"Cannot open the database {url}: {error.orig}".strip()) from None
    app.extensions["settings"] = settings
    app.extensions["store"] = Store(writer, blobs)


def sqlite_writer(engine: Engine, offload: Offload) -> SqliteWriter:
    event.listen(engine, "connect", _prepare_sqlite_writer)
    return SqliteWriter(engine, offload)


def _open_blobs(settings: Settings, offload: Offload) -> BlobStore:
    folder = settings.data_folder / "blobs"
    folder.mkdir(mode=0o700, exist_ok=True)
    if settings.s3_url:
        return SharedBlobStore(folder, offload, Bucket(settings))
    return BlobStore(folder, offload)


def _database_url(settings: Settings) -> URL:
    if not settings.database_url:
        return URL.create("sqlite", database=str(settings.data_folder / SQLITE_FILE))
    try:
        url = make_url(settings.database_url)
    except (ArgumentError, ValueError):
        url = URL.create("unreadable")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg2")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(database=str(Path(url.database or "").absolute()))
    raise CannotRunError(
        "database_url must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE"
    )


def _create_privately(url: URL) -> None:
    # Opening an existing file and closing it again would drop this process's locks on it.
    if not (file := Path(url.database or "")).exists():
        file.touch(mode=0o600)


def _prepare_sqlite_writer(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # the writer says BEGIN itself
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")


def _session_secret(transaction: Transaction) -> str:
    transaction.insert_if_new(Secret, name="sessions", value=secrets.token_urlsafe(32))
    return transaction.session.get_one(Secret, "sessions").value
