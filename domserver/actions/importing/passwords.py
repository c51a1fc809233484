"""The slow part of importing accounts, which happens before the transaction."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from sqlalchemy import select

from domserver.auth.credentials import login_of
from domserver.auth.hashing import hash_password, password_matches
from domserver.formats.roster_records import AccountRecord
from domserver.progress import Progress
from domserver.storage.base import db
from domserver.storage.models.accounts import Account


class Password(NamedTuple):
    new_hash: str | None = None  # None: the account keeps what it has
    replaces: str | None = None
    conflicts: bool = False


def stored_hashes() -> dict[str, str | None]:
    return dict(db.session.execute(select(Account.login, Account.password_hash)).all())


def prepare_password(
    record: AccountRecord,
    hashes: Mapping[str, str | None],
    reset: bool,
    hasher: Callable[[str], str] = hash_password,
) -> Password:
    stored = hashes.get(login_of(record.username))
    if record.password is None or (stored and password_matches(stored, record.password)):
        return Password()
    if stored and not reset:
        return Password(conflicts=True)
    return Password(hasher(record.password), stored)


def prepare_passwords(
    accounts: list[AccountRecord], reset: bool, progress: Progress, for_preview: bool = False
) -> list[Password]:
    hashes = stored_hashes()
    hasher = (lambda _: "never stored") if for_preview else hash_password
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        prepared = pool.map(lambda it: prepare_password(it, hashes, reset, hasher), accounts)
        return list(progress(prepared, len(accounts), "Checking passwords"))
