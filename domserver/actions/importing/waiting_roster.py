"""Roster files that come through the API before their contest, as DOMjudge's scripts send them.

Accounts belong to the server, so they are made at once. The rest waits, without passwords.
"""

import msgspec
from msgspec.structs import replace
from sqlalchemy import delete, select

from domserver import clock
from domserver.actions import action
from domserver.actions.importing.passwords import Password, prepare_passwords
from domserver.actions.importing.roster_accounts import StoredAccounts, write_accounts
from domserver.formats.roster_records import Roster
from domserver.progress import Progress
from domserver.storage.base import db
from domserver.storage.models.teams import WaitingRoster
from domserver.storage.writing import Transaction
from judgehost.contract.faults import Faults

FRESH_FOR = clock.HOUR


def keep_roster(roster: Roster, faults: Faults, progress: Progress) -> None:
    _keep(roster, prepare_passwords(roster.accounts, False, progress), faults)


@action
def _keep(tx: Transaction, roster: Roster, passwords: list[Password], faults: Faults) -> None:
    teamless = [replace(it, team_id=None) for it in roster.accounts]
    changes = StoredAccounts(tx.session).changes(teamless, passwords, {}, {}, faults)
    faults.raise_any()
    write_accounts(tx, changes, {})
    links = [replace(it, password=None) for it in roster.accounts if it.team_id]
    if changes:
        tx.audit(None, f"Imported {len(changes):,} accounts")
    if links or roster.groups or roster.organizations or roster.teams or roster.persons:
        content = msgspec.json.encode(replace(roster, accounts=links)).decode()
        tx.session.execute(delete(WaitingRoster).filter_by(content=content))
        tx.session.add(WaitingRoster(sender=tx.actor.name, received=tx.now, content=content))
        tx.audit(None, "Sent a roster that waits for its contest")


def waiting_roster(sender: str | None = None) -> tuple[Roster, tuple[int, ...]]:
    """All that waits, or what this sender has just sent, with its keys."""
    query = select(WaitingRoster.id, WaitingRoster.content).order_by(WaitingRoster.id)
    if sender:
        query = query.filter_by(sender=sender).where(
            WaitingRoster.received > clock.now() - FRESH_FOR
        )
    rows = db.session.execute(query).all()
    roster = Roster()
    for _, content in rows:
        roster.extend(msgspec.json.decode(content, type=Roster))
    roster.accounts = list({it.username.casefold(): it for it in roster.accounts}.values())
    return roster, tuple(key for key, _ in rows)


@action
def discard_waiting(tx: Transaction) -> None:
    if tx.session.execute(delete(WaitingRoster).returning(WaitingRoster.id)).all():
        tx.audit(None, "Discarded the roster that waited for a contest")
