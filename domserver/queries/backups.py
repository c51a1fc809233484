"""What the readiness check asks about backups."""

from sqlalchemy import func, select

from domserver.storage.base import db
from domserver.storage.models.backups import Backup


def last_backup_time() -> int | None:
    return db.session.scalar(select(func.max(Backup.time)))
