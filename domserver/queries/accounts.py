"""Accounts, for admins."""

from typing import NamedTuple

from sqlalchemy import select

from domserver.auth.audience import Audience
from domserver.auth.credentials import login_of
from domserver.errors import NotFoundError
from domserver.queries.contests import ContestView
from domserver.queries.searching import Page, matches, page_of
from domserver.storage.base import db
from domserver.storage.models.accounts import Account, Role
from domserver.storage.models.teams import Participation, Team


class AccountView(NamedTuple):
    key: int
    username: str
    name: str | None
    role: Role
    team: str | None
    address: str | None
    has_password: bool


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


_VIEWS = (
    select(Account.id, Account.username, Account.name, Account.role, Team.name, Account.address)
    .add_columns(Account.password_hash.is_not(None))
    .outerjoin(Account.team)
    .order_by(Account.role == Role.TEAM, Account.login)
)


def list_accounts() -> list[AccountView]:
    """The staff first."""
    return list(map(AccountView._make, db.session.execute(_VIEWS)))


def search_accounts(words: str, role: Role | None, number: int) -> Page[AccountView]:
    query = _VIEWS.where(matches(words, Account.username, Account.name, Team.name, Account.address))
    page = page_of(query.where(Account.role == role) if role else query, number)
    return page.of(list(map(AccountView._make, page.items)))


def get_account(which: int | str) -> AccountView:
    """By key or username."""
    chosen = Account.id == which if isinstance(which, int) else Account.login == login_of(which)
    if row := db.session.execute(_VIEWS.where(chosen)).first():
        return AccountView._make(row)
    raise NotFoundError("There is no such account.")


def has_admin() -> bool:
    admins = select(Account.id).filter_by(team_id=None, role=Role.ADMIN)
    return db.session.scalar(admins.where(Account.password_hash.is_not(None)).limit(1)) is not None
