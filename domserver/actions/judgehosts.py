"""Judgehosts: their tokens, and their signs of life."""

import re
from collections.abc import Collection

import msgspec
from sqlalchemy import Select, select

from domserver.actions import action
from domserver.actions.alerts import replace_alerts
from domserver.actions.queue import hand_back
from domserver.auth.hashing import hash_token, new_token
from domserver.clock import SECOND
from domserver.errors import ConflictError, NotFoundError, RefusedError
from domserver.storage.models.log import EventKind
from domserver.storage.models.queue import IS_RUNNING, Job, Judgehost, Lane, lanes_served
from domserver.storage.writing import Transaction
from judgehost.contract.messages import Heartbeat, HeartbeatReply

_PASSING = ("leases", "tests_done", "clock_ms", "free_disk_mib")
_ARRIVES_WITHIN = 4 * SECOND
_MAX_LOST_ANSWERS = 10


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
    tx.audit(None, f"Made a token for the judgehost {name}")
    return token


@action
def revoke_judgehost(tx: Transaction, name: str) -> None:
    """Its work goes to other hosts at once, and uses no try."""
    host = _change(tx, name, "Revoked the judgehost {}")
    for job in tx.session.scalars(_jobs_of(host).with_for_update()).all():
        hand_back(tx, job)
    host.token_hash = None  # after the jobs, as a report locks its job and then refers to the host
    replace_alerts(tx, _withdrawal_prefix(host), {})


@action
def drain_judgehost(tx: Transaction, name: str) -> None:
    _change(tx, name, "Drained the judgehost {}").is_drained = True


@action
def enable_judgehost(tx: Transaction, name: str) -> None:
    _change(tx, name, "Enabled the judgehost {}").is_drained = False


@action
def keep_for_lanes(tx: Transaction, name: str, words: Collection[str]) -> None:
    known = {lane.word: lane for lane in Lane}
    if not words or not set(words) <= set(known):
        raise RefusedError(f"Choose at least one of the lanes {', '.join(known)}.")
    lanes = tuple(lane for word, lane in known.items() if word in words)
    told = f"Kept the judgehost {{}} for the lanes {', '.join(lane.word for lane in lanes)}"
    _change(tx, name, told).kept_for = None if len(lanes) == len(known) else lanes


@action
def record_heartbeat(tx: Transaction, judgehost_id: int, heartbeat: Heartbeat) -> HeartbeatReply:
    """Extends the host's leases, and names those that it no longer has."""
    host = tx.session.get_one(Judgehost, judgehost_id, with_for_update={"key_share": True})
    host.last_seen = tx.now
    host.clock_offset = heartbeat.clock_ms and heartbeat.clock_ms - tx.now
    host.free_disk_mib = heartbeat.free_disk_mib
    jobs = tx.session.scalars(_jobs_of(host).with_for_update()).all()
    named, held = set(heartbeat.leases), {job.lease for job in jobs}
    for job in jobs:
        if job.lease in named:
            job.renewed, job.tests_done = tx.now, heartbeat.tests_done.get(job.lease or "")
        elif _never_arrived(job, heartbeat, tx.now):
            job.interruptions += 1
            hand_back(tx, job)
    status = msgspec.json.decode(msgspec.json.encode(heartbeat))  # as it comes back when read
    for name in _PASSING:
        del status[name]
    if status != host.status:
        host.status = status
        tx.log(EventKind.JUDGEHOST, host.name)
        withdrawals = {
            language: f"{host.name} has stopped judging {language}: {reason}"
            for language, reason in heartbeat.withdrawn.items()
        }
        replace_alerts(tx, _withdrawal_prefix(host), withdrawals)
    lanes = sorted(lanes_served(host.is_drained, host.kept_for))
    return HeartbeatReply(tuple(named - held), host.name, tuple(lane.word for lane in lanes))


@action
def note_concerns(tx: Transaction, messages: dict[str, str]) -> None:
    replace_alerts(tx, "concern/", messages)


def _jobs_of(host: Judgehost) -> Select[Job]:
    return select(Job).where(IS_RUNNING, Job.judgehost_id == host.id).order_by(Job.renewed)


def _never_arrived(job: Job, heartbeat: Heartbeat, now: int) -> bool:
    """The process that claimed it lives and knows nothing of it, so the job is not to blame."""
    return (
        bool(heartbeat.process)
        and (job.lease or "").startswith(f"{heartbeat.process}.")
        and (job.renewed or 0) < now - _ARRIVES_WITHIN
        and job.interruptions < _MAX_LOST_ANSWERS
    )


def _change(tx: Transaction, name: str, told: str) -> Judgehost:
    if not (host := _find(tx, name)):
        raise NotFoundError(f"There is no judgehost {name}.")
    tx.log(EventKind.JUDGEHOST, name)
    tx.audit(None, told.format(name))
    return host


def _withdrawal_prefix(host: Judgehost) -> str:
    return f"withdrawn/{host.id}/"


def _find(tx: Transaction, name: str) -> Judgehost | None:
    return tx.session.scalar(select(Judgehost).filter_by(name=name).with_for_update(key_share=True))
