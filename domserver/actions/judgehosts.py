"""Judgehosts: their tokens, and their signs of life."""

import re

import msgspec
from sqlalchemy import select, update

from domserver.actions import action
from domserver.actions.alerts import replace_alerts
from domserver.auth.hashing import hash_token, new_token
from domserver.errors import ConflictError, NotFoundError, RefusedError
from domserver.storage.models.log import EventKind
from domserver.storage.models.queue import Job, Judgehost
from domserver.storage.writing import Transaction
from judgehost.contract.messages import Heartbeat


@action
def add_judgehost(tx: Transaction, name: str, replace_token: bool = False) -> str:
    """Returns the token, which is not stored."""
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise RefusedError("A judgehost's name has up to 64 letters, digits, '_', '.' and '-'.")
    host = _find(tx, name) or Judgehost(name=name)
    if host.token_hash and not replace_token:
        raise ConflictError(f"The judgehost {name} exists. Revoke it first to give it a new token.")
    token = new_token()
    host.token_hash = hash_token(token)
    tx.session.add(host)
    tx.log(EventKind.JUDGEHOST, name)
    return token


@action
def revoke_judgehost(tx: Transaction, name: str) -> None:
    """Its leases run out by themselves, since it can no longer extend them."""
    if not (host := _find(tx, name)):
        raise NotFoundError(f"There is no judgehost {name}.")
    host.token_hash = None
    replace_alerts(tx, _withdrawal_prefix(host), {})
    tx.log(EventKind.JUDGEHOST, name)


@action
def record_heartbeat(tx: Transaction, judgehost_id: int, heartbeat: Heartbeat) -> list[str]:
    """Extends the host's leases. Returns those that it no longer has."""
    host = tx.session.get_one(Judgehost, judgehost_id, with_for_update={"key_share": True})
    host.last_seen = tx.now
    held = set(
        tx.session.scalars(
            update(Job)
            .where(Job.judgehost_id == judgehost_id, Job.lease.in_(heartbeat.leases))
            .values(renewed=tx.now)
            .returning(Job.lease)
        )
    )
    status = msgspec.json.decode(msgspec.json.encode(heartbeat))  # as it comes back when read
    del status["leases"]
    if status != host.status:
        host.status = status
        tx.log(EventKind.JUDGEHOST, host.name)
        withdrawals = {
            language: f"{host.name} has stopped judging {language}: {reason}"
            for language, reason in heartbeat.withdrawn.items()
        }
        replace_alerts(tx, _withdrawal_prefix(host), withdrawals)
    return [lease for lease in heartbeat.leases if lease not in held]


@action
def note_concerns(tx: Transaction, messages: dict[str, str]) -> None:
    replace_alerts(tx, "concern/", messages)


def _withdrawal_prefix(host: Judgehost) -> str:
    return f"withdrawn/{host.id}/"


def _find(tx: Transaction, name: str) -> Judgehost | None:
    return tx.session.scalar(select(Judgehost).filter_by(name=name))
