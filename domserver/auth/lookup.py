"""Finds the account of a request.

Every request asks the database, so a change of an account holds at once on every server. This is
therefore the hottest query there is, and it goes past SQLAlchemy's compiler and its row objects.
"""

from domserver.auth.audience import Audience, Identity
from domserver.storage.base import db
from domserver.storage.models.accounts import Role

_SELECT = "SELECT role, id, team_id, username, password_hash, session_key FROM accounts"
_ROLES = {role.value: role for role in Role}


def with_login(login: str) -> Identity | None:
    return _find("login", login)


def with_session(session_key: str) -> Identity | None:
    return _find("session_key", session_key)


def _find(column: str, value: str) -> Identity | None:
    connection = db.session.connection()
    mark = "?" if connection.dialect.positional else "%s"
    row = connection.exec_driver_sql(f"{_SELECT} WHERE {column} = {mark}", (value,)).first()
    return None if row is None else Identity(Audience(_ROLES[row[0]], *row[1:4]), *row[4:])
