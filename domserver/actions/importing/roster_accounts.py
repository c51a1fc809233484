"""The accounts of a roster. None is ever silently given to another team or a new password."""

from typing import Any, NamedTuple

from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from domserver.actions.importing.passwords import Password
from domserver.auth.credentials import login_of
from domserver.auth.hashing import new_token
from domserver.formats.roster_records import AccountRecord, TeamRecord
from domserver.storage.models.accounts import Account, Role
from domserver.storage.models.log import EventKind
from domserver.storage.models.teams import Team
from domserver.storage.writing import Transaction
from judgehost.contract.faults import Faults


class AccountChange(NamedTuple):
    record: AccountRecord
    key: int | None  # None: the account is new
    values: dict[str, Any]  # the team goes by its id in the contest


class StoredAccounts:
    def __init__(self, session: Session) -> None:
        query = select(Account.__table__, Team.name.label("team_name")).outerjoin(Team)
        self._rows = {row.login: row for row in session.execute(query)}

    def recognise(
        self, accounts: list[AccountRecord], teams: dict[str, TeamRecord], known: dict[str, int]
    ) -> None:
        """A team of another contest is the same team if it has the same name and account."""
        taken = set(known.values())
        for record in accounts:
            row = self._rows.get(login_of(record.username))
            if not (row and record.team_id) or record.team_id in known:
                continue
            if row.team_name == teams[record.team_id].name and row.team_id not in taken:
                known[record.team_id] = row.team_id
                taken.add(row.team_id)

    def usernames_of(self, teams: set[int]) -> list[str]:
        return [row.username for row in self._rows.values() if row.team_id in teams]

    def changes(
        self,
        accounts: list[AccountRecord],
        passwords: list[Password],
        teams: dict[str, TeamRecord],
        known: dict[str, int],
        faults: Faults,
    ) -> list[AccountChange]:
        changes, without_password = [], []
        for record, password in zip(accounts, passwords, strict=True):
            row = self._rows.get(login_of(record.username))
            if conflict := row and _conflict(row, record, password, teams, known):
                faults.add(record.file, f"{record.username}: {conflict}")
                continue
            said = {
                "name": record.name,
                "address": record.address,
                "password_hash": password.new_hash,
                "team_id": None if row and row.team_id else record.team_id,
            }
            values = {key: it for key, it in said.items() if it and it != getattr(row, key, None)}
            if values or not row:
                changes.append(AccountChange(record, row.id if row else None, values))
            if not (password.new_hash or (row and row.password_hash)):
                without_password.append(record)
        if without_password:
            first, more = without_password[0], len(without_password) - 1
            who = f"{first.username} and {more:,} more have" if more else f"{first.username} has"
            command = "teams passwords" if first.role == "team" else "accounts password"
            faults.note(first.file, f"{who} no password. `domserver {command}` makes them")
        return changes


def _conflict(
    row: Any,
    record: AccountRecord,
    password: Password,
    teams: dict[str, TeamRecord],
    known: dict[str, int],
) -> str | None:
    if row.role != record.role:
        return f"exists with the role {row.role}. Choose another username"
    if row.team_id and record.team_id and row.team_id != known.get(record.team_id):
        return (
            f"belongs to the team {row.team_name!r}, not to {teams[record.team_id].name!r}. "
            "Choose another username or, if it is the same team, give it the same name"
        )
    if password.conflicts or (password.new_hash and password.replaces != row.password_hash):
        return (
            "exists with another password. Leave the password out to keep it, "
            "or ask for passwords to be replaced (--reset-passwords)"
        )
    return None


def write_accounts(tx: Transaction, changes: list[AccountChange], teams: dict[str, int]) -> None:
    added, changed = [], []
    for record, key, said in changes:
        values = said | ({"team_id": teams[said["team_id"]]} if "team_id" in said else {})
        if key is None or "password_hash" in values:
            values["session_key"] = new_token()
        if key is None:
            login, role = login_of(record.username), Role(record.role)
            added.append(values | {"login": login, "username": record.username, "role": role})
        else:
            changed.append(values | {"id": key})
        tx.log(EventKind.ACCOUNT, record.username)
    for statement, rows in ((insert(Account), added), (update(Account), changed)):
        if rows:
            tx.session.execute(statement, sorted(rows, key=list))  # like rows share a statement
