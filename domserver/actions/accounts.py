"""Accounts. Callers hash passwords beforehand, since that is too slow for a transaction."""

from sqlalchemy import select

from domserver.actions import action
from domserver.auth.credentials import login_of
from domserver.auth.hashing import new_token
from domserver.errors import ConflictError, NotFoundError
from domserver.storage.models.accounts import Account, Role
from domserver.storage.models.log import EventKind
from domserver.storage.writing import Transaction


def new_account(username: str, role: Role) -> Account:
    return Account(login=login_of(username), username=username, role=role, session_key=new_token())


def change_password(account: Account, password_hash: str) -> None:
    account.password_hash = password_hash
    account.session_key = new_token()


@action
def add_account(tx: Transaction, username: str, role: Role, password_hash: str) -> None:
    if _find(tx, username):
        raise ConflictError(f"The account {username} exists already.")
    account = new_account(username, role)
    change_password(account, password_hash)
    tx.session.add(account)
    tx.log(EventKind.ACCOUNT, username)


@action
def set_password(tx: Transaction, username: str, password_hash: str) -> None:
    if not (account := _find(tx, username)):
        raise NotFoundError(f"There is no account {username}.")
    change_password(account, password_hash)
    tx.log(EventKind.ACCOUNT, account.username)


def _find(tx: Transaction, username: str) -> Account | None:
    return tx.session.scalar(select(Account).filter_by(login=login_of(username)))
