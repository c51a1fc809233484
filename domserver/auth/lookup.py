"""Finds the account or judgehost of a request, mostly from memory.

Every change of one logs an event, and so holds at once on every server.
"""

from typing import Any

from sqlalchemy import Select, bindparam, select

from domserver.auth.audience import Identity
from domserver.storage.base import db
from domserver.storage.memory import remembered
from domserver.storage.models.accounts import Account
from domserver.storage.models.log import EventKind
from domserver.storage.models.queue import Judgehost

_ACCOUNTS = select(*(getattr(Account, name) for name in Identity._fields))
_WITH_LOGIN = _ACCOUNTS.where(Account.login == bindparam("value"))
_WITH_SESSION = _ACCOUNTS.where(Account.session_key == bindparam("value"))


@remembered(EventKind.ACCOUNT)
def with_login(login: str) -> Identity | None:
    return _find(_WITH_LOGIN, login)


@remembered(EventKind.ACCOUNT)
def with_session(session_key: str) -> Identity | None:
    return _find(_WITH_SESSION, session_key)


@remembered(EventKind.JUDGEHOST)
def host_with_token(token_hash: str) -> int | None:
    return db.session.scalar(select(Judgehost.id).filter_by(token_hash=token_hash))


def _find(query: "Select[*tuple[Any, ...]]", value: str) -> Identity | None:
    row = db.session.connection().execute(query, {"value": value}).first()
    return None if row is None else Identity._make(row)
