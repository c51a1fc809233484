"""Imports a contest's groups, organisations, teams and persons, and their accounts."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import msgspec
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from domserver.actions import action
from domserver.actions.contests import lock_contest, log_contest, refuse_if_final
from domserver.actions.importing.passwords import Password, prepare_passwords
from domserver.actions.importing.roster_accounts import StoredAccounts, write_accounts
from domserver.actions.importing.roster_rows import (
    Difference,
    RosterWriter,
    differences,
    identities,
    stored_roster,
)
from domserver.actions.importing.rows import ContestImport
from domserver.actions.scheduling import reschedule
from domserver.formats.roster_merging import merged
from domserver.formats.roster_records import Roster
from domserver.progress import Progress, silently
from domserver.storage import events
from domserver.storage.base import db
from domserver.storage.models.log import Event, EventKind
from domserver.storage.models.submissions import Submission
from domserver.storage.models.teams import Participation, WaitingRoster
from domserver.storage.writing import Transaction
from judgehost.contract.faults import Faults

_KINDS = (
    EventKind.GROUP,
    EventKind.ORGANIZATION,
    EventKind.TEAM,
    EventKind.PERSON,
    EventKind.ACCOUNT,
)
_TITLES = {
    "organization_id": "organisation",
    "group_ids": "groups",
    "location": "seat",
    "team_id": "team",
    "team_ids": "teams",
}


class Change(NamedTuple):
    verb: str  # new or changed
    noun: str
    id: str
    name: str
    details: str


class _Plan:
    def __init__(
        self,
        session: Session,
        contest_id: int,
        given: Roster,
        passwords: list[Password],
        faults: Faults,
        is_complete: bool = False,
    ) -> None:
        stored = stored_roster(session, contest_id)
        wanted = merged(stored, given, is_complete, faults)
        teams = {it.id: it for it in wanted.teams or ()}
        self.contest_id = contest_id
        self.differences = list(differences(stored, wanted))
        self.teams = identities(session, contest_id)
        self._stored = StoredAccounts(session)
        self._stored.recognise(wanted.accounts, teams, self.teams)
        self.accounts = self._stored.changes(wanted.accounts, passwords, teams, self.teams, faults)

    def write(self, tx: Transaction) -> None:
        RosterWriter(tx, self.contest_id).write(self.differences, self.teams)
        write_accounts(tx, self.accounts, self.teams)
        teams = (it for it in self.differences if it.kind is EventKind.TEAM)
        come_or_gone = {self.teams[it.id] for it in teams if not (it.old and it.new)}
        for username in self._stored.usernames_of(come_or_gone):
            tx.log(EventKind.ACCOUNT, username)

    def kinds(self) -> Iterator[tuple[str, str]]:
        yield from map(_kind, self.differences)
        yield from (("changed" if it.key else "new", "account") for it in self.accounts)

    def changes(self) -> list[Change]:
        changes = list(map(_described, self.differences))
        for record, key, values in self.accounts:
            said = [
                f"{_TITLES.get(it, it)} {values[it]}"
                for it in ("team_id", "address")
                if it in values
            ]
            said += ["a new password"] * ("password_hash" in values)
            said[:0] = [record.role] * (not key and not record.team_id)
            verb = "changed" if key else "new"
            changes.append(
                Change(verb, "account", record.username, record.name or "", ", ".join(said))
            )
        return changes


def _described(change: Difference) -> Change:
    def shown(value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return (
            ", ".join(map(str, value)) if isinstance(value, tuple) else str(value or "")
        ) or "none"

    said = []
    for name, value in msgspec.structs.asdict(change.new).items():
        title = _TITLES.get(name, name.replace("_", " "))
        if change.old and (was := getattr(change.old, name)) != value:
            said.append(f"{title}: {shown(was)} → {shown(value)}")
        elif not change.old and value not in (change.id, change.new.name) and value:
            said += [f"{title}: {shown(value)}"] * (name != "wins_medals")
    return Change(*_kind(change), change.id, change.new.name, "; ".join(said))


def _kind(change: Difference) -> tuple[str, str]:
    return "changed" if change.old else "new", change.kind.replace("organization", "organisation")


def summary(changes: list[Change]) -> str:
    return _counted((it.verb, it.noun) for it in changes)


def _counted(kinds: Iterable[tuple[str, str]]) -> str:
    counts = Counter(kinds)
    said = (f"{n:,} {verb} {noun}{'s' * (n > 1)}" for (verb, noun), n in counts.items())
    return ", ".join(said) or "nothing new"


def sync_roster(target: ContestImport, roster: Roster, passwords: list[Password]) -> None:
    """For a package, which also removes what it lacks."""
    tx, faults = target.tx, target.faults
    plan = _Plan(tx.session, target.contest.id, roster, passwords, faults, is_complete=True)
    if gone := [it for it in plan.differences if not it.new]:
        submitting = select(Participation.external_id).filter_by(contest_id=target.contest.id)
        has_submitted = select(Submission.id).where(Submission.participation_id == Participation.id)
        busy = set(tx.session.scalars(submitting.where(has_submitted.exists())))
        for it in gone:
            if it.kind is EventKind.TEAM and it.id in busy:
                faults.add("teams", f"{it.id} is missing, but has submissions. Keep it")
            else:
                faults.note(f"{it.kind}s", f"{it.id} is no longer in the package, and was removed")
    if not faults.faults:
        plan.write(tx)


def copy_roster(tx: Transaction, source_id: int, target_id: int) -> None:
    """Into a contest with no teams. They are the same teams, so their accounts work in both."""
    roster = stored_roster(tx.session, source_id)
    roster.teams = [
        msgspec.structs.replace(it, window=None, disqualified=False) for it in roster.teams or ()
    ]
    changes = list(differences(stored_roster(tx.session, target_id), roster))
    RosterWriter(tx, target_id).write(changes, teams := identities(tx.session, source_id))
    for username in StoredAccounts(tx.session).usernames_of(set(teams.values())):
        tx.log(EventKind.ACCOUNT, username)


def preview_roster(
    contest_id: int, roster: Roster, reset: bool, faults: Faults, progress: Progress = silently
) -> list[Change]:
    """What `merge_roster` would do. Both raise PackageError with every conflict."""
    passwords = prepare_passwords(roster.accounts, reset, progress, for_preview=True)
    plan = _Plan(db.session(), contest_id, roster, passwords, faults)
    faults.raise_any()
    return plan.changes()


def merge_roster(
    contest_id: int,
    roster: Roster,
    reset: bool,
    faults: Faults,
    progress: Progress = silently,
    waiting: tuple[int, ...] = (),
) -> list[Change]:
    """Adds and changes, all or nothing, and removes nothing. `waiting` are where it came from."""
    passwords = prepare_passwords(roster.accounts, reset, progress)

    def plan(session: Session) -> _Plan:
        made = _Plan(session, contest_id, roster, passwords, faults)
        faults.raise_any()
        return made

    position = events.last_id()
    return _merge(contest_id, plan(db.session()), position, plan, waiting).changes()


@action
def _merge(
    tx: Transaction,
    contest_id: int,
    plan: _Plan,
    position: int,
    plan_again: Callable[[Session], _Plan],
    waiting: tuple[int, ...],
) -> _Plan:
    """The plan was made at this position in the log, so as not to keep other writers waiting."""
    contest = lock_contest(tx, contest_id)
    since = select(Event.id).where(Event.id > position, Event.kind.in_(_KINDS))
    if tx.session.scalar(since.limit(1)):
        plan = plan_again(tx.session)
    if plan.differences:
        refuse_if_final(contest)
    plan.write(tx)
    teams = (it for it in plan.differences if it.kind is EventKind.TEAM)
    if any(it.new.window != (it.old and it.old.window) for it in teams):
        reschedule(tx, contest, contest.schedule)
        log_contest(tx, contest)
    tx.session.execute(delete(WaitingRoster).where(WaitingRoster.id.in_(waiting)))
    if plan.differences or plan.accounts:
        tx.audit(contest_id, f"Imported {_counted(plan.kinds())}")
    return plan
