"""Accounts, for admins."""

from typing import NamedTuple

from sqlalchemy import select

from domserver.auth.audience import Audience
from domserver.auth.credentials import login_of
from domserver.queries.contests import ContestView
from domserver.storage.base import db
from domserver.storage.models.accounts import Account, Role
from domserver.storage.models.teams import Participation, Team


class AccountView(NamedTuple):
    username: str
    role: Role
    team: str | None


class ContestAccount(NamedTuple):
    key: int
    username: str
    name: str | None
    role: Role
    team_id: str | None  # in this contest
    address: str | None


def contest_accounts(
    contest: ContestView, audience: Audience, username: str | None = None
) -> list[ContestAccount]:
    """The staff and this contest's teams. All but admins see only their own account."""
    takes_part = (Participation.team_id == Account.team_id) & (
        Participation.contest_id == contest.key
    )
    query = (
        select(
            Account.id,
            Account.username,
            Account.name,
            Account.role,
            Participation.external_id,
            Account.address,
        )
        .outerjoin(Participation, takes_part)
        .where((Account.role != Role.TEAM) | Participation.id.is_not(None))
        .order_by(Account.login)
    )
    if not audience.is_admin:
        query = query.where(Account.id == (audience.account_id or 0))
    if username is not None:
        query = query.where(Account.login == login_of(username))
    return list(map(ContestAccount._make, db.session.execute(query)))


def list_accounts() -> list[AccountView]:
    query = select(Account.username, Account.role, Team.name).outerjoin(Account.team)
    return list(map(AccountView._make, db.session.execute(query.order_by(Account.login))))
