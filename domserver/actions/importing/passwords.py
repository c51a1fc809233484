"""The slow part of importing accounts, which happens before the transaction."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import select

from domserver.auth.credentials import login_of
from domserver.auth.hashing import hash_password, password_matches
from domserver.formats.roster import AccountRecord
from domserver.storage.base import db
from domserver.storage.models.accounts import Account


class Password(NamedTuple):
    new_hash: str | None = None  # None: the account keeps what it has
    conflicts: bool = False


def stored_hashes() -> dict[str, str | None]:
    return dict(db.session.execute(select(Account.login, Account.password_hash)).all())


def prepare_password(
    record: AccountRecord, hashes: Mapping[str, str | None], reset: bool
) -> Password:
    stored = hashes.get(login_of(record.username))
    if record.password is None or (stored and password_matches(stored, record.password)):
        return Password()
    if stored and not reset:
        return Password(conflicts=True)
    return Password(hash_password(record.password))
