"""Accounts, for admins."""

from typing import NamedTuple

from sqlalchemy import select

from domserver.storage.base import db
from domserver.storage.models.accounts import Account, Role
from domserver.storage.models.teams import Team


class AccountView(NamedTuple):
    username: str
    role: Role
    team: str | None


def list_accounts() -> list[AccountView]:
    query = select(Account.username, Account.role, Team.name).outerjoin(Account.team)
    return list(map(AccountView._make, db.session.execute(query.order_by(Account.login))))
