"""Who changed what. For the jury."""

from typing import NamedTuple

from sqlalchemy import select

from domserver.storage.base import db
from domserver.storage.models.contests import Contest
from domserver.storage.models.log import AuditEntry


class AuditView(NamedTuple):
    key: int
    time: int
    actor: str
    address: str | None
    contest_id: str | None
    text: str


def list_audit(
    limit: int, contest_id: str | None = None, search: str = "", before: int | None = None
) -> list[AuditView]:
    """The newest first. The search looks in the actor and the text."""
    columns = (AuditEntry.id, AuditEntry.time, AuditEntry.actor, AuditEntry.address)
    query = select(*columns, Contest.external_id, AuditEntry.text).outerjoin(
        Contest, Contest.id == AuditEntry.contest_id
    )
    if contest_id:
        query = query.where(Contest.external_id == contest_id)
    if search:
        query = query.where(
            AuditEntry.actor.icontains(search, autoescape=True)
            | AuditEntry.text.icontains(search, autoescape=True)
        )
    if before:
        query = query.where(AuditEntry.id < before)
    rows = db.session.execute(query.order_by(AuditEntry.id.desc()).limit(limit))
    return list(map(AuditView._make, rows))
