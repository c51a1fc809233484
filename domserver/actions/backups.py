"""A backup is a zipped data folder: a SQLite database, whichever is in use, and the blobs."""

import hashlib
import shutil
import tempfile
import zlib
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from sqlalchemy import Connection, delete, func, select
from sqlalchemy.exc import DatabaseError, OperationalError

from domserver import clock
from domserver.actions import action
from domserver.errors import ConflictError, RefusedError
from domserver.progress import Progress
from domserver.storage import copying
from domserver.storage.blobs import SHA256, sync_to_disk
from domserver.storage.models.accounts import Secret
from domserver.storage.models.backups import Backup
from domserver.storage.models.contests import Contest
from domserver.storage.models.problems import ProblemVersion
from domserver.storage.models.submissions import Submission
from domserver.storage.models.tasks import Task
from domserver.storage.store import SQLITE_FILE, current_store
from domserver.storage.writing import Transaction


class Contents(NamedTuple):
    contests: int
    submissions: int
    files: int


def back_up(file: Path, progress: Progress) -> tuple[Contents, list[str]]:
    """Also returns the blobs that it had to leave out, as damaged or missing."""
    if file.exists():
        raise ConflictError(f"{file} exists already.")
    if not file.parent.is_dir():
        raise RefusedError(f"There is no folder {file.parent}.")
    store, time = current_store(), clock.now()
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup-") as folder:
        database, draft = Path(folder, SQLITE_FILE), Path(folder, "draft")
        copying.write_snapshot(store.writer.engine, database, progress)
        # A blob is stored before any row refers to it, and never changes.
        names = store.blobs.names()
        with copying.opened_snapshot(database) as snapshot:
            contents = _contents(snapshot, names)
            lost = set(snapshot.scalars(select(ProblemVersion.manifest))) - set(names)
        draft.touch(mode=0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(database, SQLITE_FILE)
            for name in progress(iter(names), len(names), "Copying files"):
                if _hash_of(path := store.blobs.path(name)) == name:
                    archive.write(path, f"blobs/{name}")
                else:
                    lost.add(name)
        sync_to_disk(draft)
        draft.rename(file)
    sync_to_disk(file.parent)
    if not lost:
        _note_backup(time, str(file.absolute()))
    return contents, sorted(lost)


def restore(file: Path, scratch: Path, progress: Progress) -> Contents:
    """The rows come in one transaction, after the blobs."""
    store = current_store()
    with store.writer.engine.connect() as connection:
        _require_empty(connection)
    try:
        with ZipFile(file) as archive, tempfile.TemporaryDirectory(dir=scratch) as folder:
            if SQLITE_FILE not in archive.namelist():
                raise RefusedError(f"{file} is not a backup: it holds no {SQLITE_FILE}.")
            database = Path(folder, SQLITE_FILE)
            with archive.open(SQLITE_FILE) as packed, database.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            with copying.opened_snapshot(database) as snapshot:
                names = _restore_blobs(archive, progress)
                _restore_rows(snapshot, file.name, progress)
                return _contents(snapshot, names)
    except OperationalError:
        raise
    except (BadZipFile, zlib.error, EOFError, DatabaseError) as error:
        cause = getattr(error, "orig", error)
        raise RefusedError(f"{file} is damaged, or not a backup: {cause}") from None


def _restore_blobs(archive: ZipFile, progress: Progress) -> list[str]:
    blobs = current_store().blobs
    names = [it[6:] for it in archive.namelist() if it[:6] == "blobs/" and SHA256.fullmatch(it[6:])]
    for name in progress(iter(names), len(names), "Storing files"):
        with archive.open(f"blobs/{name}") as content:
            if not blobs.put_stream(name, content):
                raise BadZipFile(f"blobs/{name} has been changed")
    blobs.sync()
    return names


@action
def _restore_rows(tx: Transaction, snapshot: Connection, name: str, progress: Progress) -> None:
    target = tx.session.connection()
    _require_empty(target)
    target.execute(delete(Secret))
    copying.copy_rows(snapshot, target, progress)
    # Readers of the event feed may know of more than the backup does, and must start anew.
    target.execute(delete(Secret).filter_by(name="feed"))
    # They may have run since, and their files are gone.
    target.execute(delete(Task))
    if target.dialect.name == "postgresql":
        target.exec_driver_sql("ANALYZE")
    tx.audit(None, f"Restored the backup {name}")


@action
def _note_backup(tx: Transaction, time: int, place: str) -> None:
    tx.session.add(Backup(time=time, place=place))
    tx.audit(None, f"Made the backup {place}")


def _require_empty(connection: Connection) -> None:
    if used := [it for it in copying.tables_with_rows(connection) if it != Secret.__tablename__]:
        raise ConflictError(
            f"This installation has data already ({', '.join(used[:3])}). "
            "Restore into a new data folder or an empty database."
        )


def _contents(snapshot: Connection, names: list[str]) -> Contents:
    def count(model: type[Contest | Submission]) -> int:
        return snapshot.scalar(select(func.count(model.id))) or 0

    return Contents(count(Contest), count(Submission), len(names))


def _hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
