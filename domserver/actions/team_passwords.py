"""Gives a contest's teams accounts and passwords, all at once."""

import hmac
import os
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import Any, NamedTuple

from sqlalchemy import insert, select, update

from domserver.actions import action
from domserver.actions.contests import lock_contest
from domserver.auth.credentials import login_of
from domserver.auth.hashing import hash_password, password_from
from domserver.errors import ConflictError, NotFoundError
from domserver.formats.slips import Slip
from domserver.progress import Progress
from domserver.storage.base import db
from domserver.storage.models.accounts import Account, Role
from domserver.storage.models.log import EventKind
from domserver.storage.models.teams import Organization, Participation
from domserver.storage.writing import Transaction


class Grant(NamedTuple):
    slip: Slip
    team_key: int
    account_key: int | None  # None: a new one
    old_session_key: str | None
    session_key: str


def plan_passwords(
    contest_id: int, seed: bytes, replace: bool, only: Collection[str] = ()
) -> list[Grant]:
    """For those without one, or with `replace` for all. Nothing is stored yet.

    The same seed gives the same passwords, also once they are stored, so a task can be repeated.
    """
    rows = db.session.execute(
        select(Participation.__table__, Organization.name.label("organization"))
        .add_columns(Account.id.label("account"), Account.username)
        .add_columns(Account.password_hash, Account.session_key)
        .outerjoin(Organization, Organization.id == Participation.organization_id)
        .outerjoin(Account, Account.team_id == Participation.team_id)
        .where(Participation.contest_id == contest_id)
        .order_by(Participation.id, Account.id)
    ).all()
    if missing := set(only) - {row.external_id for row in rows}:
        raise NotFoundError(f"The contest has no team {min(missing)!r}.")
    taken = set(db.session.scalars(select(Account.login)))
    grants = []
    for row in rows:
        username = row.username or _free_username(row.external_id, taken)
        secret = hmac.digest(seed, username.encode(), "sha512")
        key = secret[32:56].hex()
        is_due = replace or not row.password_hash or row.session_key == key
        if is_due and (not only or row.external_id in only):
            name, password = row.display_name or row.name, password_from(secret[:32])
            slip = Slip(row.label, name, row.organization, row.location, username, password)
            grants.append(Grant(slip, row.team_id, row.account, row.session_key, key))
    if not grants:
        raise ConflictError("Every team has a password." if rows else "The contest has no teams.")
    return grants


def _free_username(team_id: str, taken: set[str]) -> str:
    stem = f"team{team_id}" if team_id.isdigit() else f"team-{team_id.removeprefix('team')}"
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    username = next(it for it in names if login_of(it) not in taken)
    taken.add(login_of(username))
    return username


def store_passwords(contest_id: int, grants: list[Grant], progress: Progress) -> None:
    grants = [it for it in grants if it.old_session_key != it.session_key]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        hashing = pool.map(hash_password, (it.slip.password for it in grants))
        hashes = list(progress(hashing, len(grants), "Hashing passwords"))
    if grants:
        _store(contest_id, grants, hashes)


@action
def _store(tx: Transaction, contest_id: int, grants: list[Grant], hashes: list[str]) -> None:
    lock_contest(tx, contest_id)
    keys = dict(tx.session.execute(select(Account.login, Account.session_key)).all())
    added, changed = [], []
    for grant, password_hash in zip(grants, hashes, strict=True):
        username = grant.slip.username
        if keys.get(login_of(username)) != grant.old_session_key:
            raise ConflictError(f"The account {username} has just changed. Nothing was done.")
        values: dict[str, Any] = {"password_hash": password_hash, "session_key": grant.session_key}
        if grant.account_key:
            changed.append(values | {"id": grant.account_key})
        else:
            values |= {"login": login_of(username), "username": username}
            added.append(values | {"role": Role.TEAM, "team_id": grant.team_key})
        tx.log(EventKind.ACCOUNT, username)
    for statement, rows in ((insert(Account), added), (update(Account), changed)):
        if rows:
            tx.session.execute(statement, rows)
    tx.audit(contest_id, f"Made passwords for {len(grants):,} accounts, {len(added):,} of them new")
