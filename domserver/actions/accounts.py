"""Accounts. Callers hash passwords beforehand, since that is too slow for a transaction."""

from typing import Any

from sqlalchemy import select, update

from domserver.actions import action
from domserver.auth.credentials import login_of
from domserver.auth.hashing import new_token
from domserver.errors import ConflictError, NotFoundError, RefusedError
from domserver.storage.models.accounts import Account, Role
from domserver.storage.models.log import EventKind
from domserver.storage.models.submissions import Submission
from domserver.storage.writing import Transaction


def create_account(tx: Transaction, username: str, role: Role, **columns: Any) -> str:
    """Returns its session key."""
    columns |= {"login": login_of(username), "session_key": new_token()}
    if not tx.insert_if_new(Account, username=username, role=role, **columns):
        raise ConflictError(f"The username {username} is taken.")
    tx.log(EventKind.ACCOUNT, username)
    return str(columns["session_key"])


@action
def add_account(
    tx: Transaction, username: str, role: Role, password_hash: str, name: str | None = None
) -> None:
    if role is Role.TEAM:
        raise RefusedError("A team's account is added on its team's page.")
    create_account(tx, username, role, password_hash=password_hash, name=name)
    tx.audit(None, f"Added the account {username}, with the role {role}")


@action
def set_password(tx: Transaction, username: str, password_hash: str) -> str:
    """Ends its sessions, and returns the key of new ones."""
    account = _find(tx, username)
    account.password_hash, account.session_key = password_hash, new_token()
    tx.log(EventKind.ACCOUNT, account.username)
    tx.audit(None, f"Gave the account {account.username} a new password")
    return account.session_key


@action
def edit_account(tx: Transaction, username: str, /, **changes: Any) -> None:
    """Takes `name`, `role` and `address`."""
    account = _find(tx, username)
    changes = {name: it for name, it in changes.items() if getattr(account, name) != it}
    if "role" in changes:
        if Role.TEAM in (account.role, changes["role"]):
            raise RefusedError("An account cannot change between a team and the staff.")
        _keep_an_admin(tx, account)
        account.session_key = new_token()
    if changes.get("address") and account.role is not Role.TEAM:
        raise RefusedError("Only teams log in by their address.")
    for name, value in changes.items():
        setattr(account, name, value)
    if changes:
        tx.log(EventKind.ACCOUNT, account.username)
        said = ", ".join(f"{name} to {value or 'none'}" for name, value in changes.items())
        tx.audit(None, f"Set the account {account.username}'s {said}")


@action
def remove_account(tx: Transaction, username: str) -> None:
    delete_account(tx, _find(tx, username))


def delete_account(tx: Transaction, account: Account) -> None:
    """Its submissions stay with its team."""
    _keep_an_admin(tx, account)
    tx.session.execute(update(Submission).filter_by(account_id=account.id).values(account_id=None))
    tx.session.delete(account)
    tx.log(EventKind.ACCOUNT, account.username)
    tx.audit(None, f"Removed the account {account.username}")


def _keep_an_admin(tx: Transaction, leaving: Account) -> None:
    if leaving.role is not Role.ADMIN:
        return
    # Locked, so that two admins cannot remove each other at once.
    admins = select(Account.id, Account.password_hash).filter_by(role=Role.ADMIN)
    rows = tx.session.execute(admins.order_by(Account.id).with_for_update()).all()
    if not any(password_hash for key, password_hash in rows if key != leaving.id):
        raise ConflictError(f"{leaving.username} is the last admin. Add another first.")


def _find(tx: Transaction, username: str) -> Account:
    if found := tx.session.scalar(select(Account).filter_by(login=login_of(username))):
        return found
    raise NotFoundError(f"There is no account {username}.")
