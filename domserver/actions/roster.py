"""Adds, changes and removes a single team."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from sqlalchemy import func, select

from domserver.actions import action
from domserver.actions.accounts import create_account, delete_account
from domserver.actions.adjustments import find_part
from domserver.actions.contests import lock_contest, lock_for_change, log_contest
from domserver.actions.scheduling import reschedule
from domserver.actions.team_parts import find_or_make, set_columns, spelt_out
from domserver.errors import ConflictError, ForbiddenError
from domserver.storage.models.accounts import Account, Role
from domserver.storage.models.log import EventKind
from domserver.storage.models.submissions import Submission
from domserver.storage.models.teams import (
    Group,
    Organization,
    Participation,
    Person,
    Team,
    TeamStatus,
)
from domserver.storage.writing import Transaction


@action
def add_team(
    tx: Transaction, contest_id: int, team_id: str | None, values: Mapping[str, Any]
) -> str:
    """Returns its id. `values` are as for `edit_team`, and have a name."""
    lock_for_change(tx, contest_id)
    team = _join(tx, contest_id, team_id or _free_id(tx, contest_id), Team(name=values["name"]))
    _assign(tx, team, values)
    tx.audit(contest_id, f"Added team {team.external_id}, {team.name}")
    return team.external_id


@action
def edit_team(tx: Transaction, contest_id: int, team_id: str, values: Mapping[str, Any]) -> None:
    """`values` are its columns, but `organization` and `groups` go by name or id."""
    lock_for_change(tx, contest_id)
    if changed := _assign(tx, find_part(tx, Participation, contest_id, team_id), values):
        tx.audit(contest_id, f"Changed team {team_id}: {spelt_out(changed)}")


@action
def remove_team(tx: Transaction, contest_id: int, team_id: str) -> None:
    """With its accounts, unless it is in another contest too."""
    contest = lock_for_change(tx, contest_id)
    team = find_part(tx, Participation, contest_id, team_id)
    if tx.session.scalar(select(Submission.id).filter_by(participation_id=team.id).limit(1)):
        raise ConflictError(f"{team.name} has submissions. Hide or disqualify it instead.")
    places = tx.session.scalar(select(func.count()).where(Participation.team_id == team.team_id))
    for account in tx.session.scalars(select(Account).filter_by(team_id=team.team_id)).all():
        if places == 1:
            delete_account(tx, account)
        else:
            tx.log(EventKind.ACCOUNT, account.username)
    members = select(Person).filter_by(contest_id=contest_id).where(Person.is_of(team_id))
    for person in tx.session.scalars(members).all():
        if team_id in person.team_ids:
            person.team_ids = tuple(it for it in person.team_ids if it != team_id)
            if not person.team_ids:
                tx.session.delete(person)
            tx.log(EventKind.PERSON, person.external_id, contest_id)
    tx.session.delete(team)
    tx.log(EventKind.TEAM, team_id, contest_id)
    tx.audit(contest_id, f"Removed team {team_id}, {team.name}")
    if team.window:
        reschedule(tx, contest, contest.schedule)
        log_contest(tx, contest)


@action
def add_team_account(
    tx: Transaction, contest_id: int, team_id: str, username: str, password_hash: str
) -> None:
    team = find_part(tx, Participation, contest_id, team_id)
    create_account(tx, username, Role.TEAM, password_hash=password_hash, team_id=team.team_id)
    tx.audit(contest_id, f"Added the account {username} to team {team_id}")


@action
def register(
    tx: Transaction, contest_id: int, values: Mapping[str, Any], username: str, password_hash: str
) -> str:
    """A visitor's own new team. Returns the account's session key."""
    team = _admit(tx, contest_id, Team(name=values["name"]))
    _assign(tx, team, values)
    tx.session.flush()
    return create_account(
        tx, username, Role.TEAM, password_hash=password_hash, team_id=team.team_id
    )


@action
def register_again(tx: Transaction, contest_id: int, team_key: int, username: str) -> None:
    """A team of another contest joins this one."""
    lock_contest(tx, contest_id)
    joined = select(Participation.id).filter_by(contest_id=contest_id, team_id=team_key)
    if not tx.session.scalar(joined):
        _admit(tx, contest_id, tx.session.get_one(Team, team_key))
        tx.log(EventKind.ACCOUNT, username)


def _admit(tx: Transaction, contest_id: int, identity: Team) -> Participation:
    contest = lock_for_change(tx, contest_id)
    if not contest.options.self_registration or contest.schedule.state(tx.now).ended:
        raise ForbiddenError("The contest is not open for registration.")
    same = func.lower(Participation.name) == func.lower(identity.name)
    if tx.session.scalar(select(Participation.id).filter_by(contest_id=contest_id).where(same)):
        raise ConflictError(f"A team is named {identity.name} already.")
    # Not a plain number, which a later import may mean for another team.
    team = _join(tx, contest_id, _free_id(tx, contest_id, "r"), identity)
    tx.audit(contest_id, f"Registered team {team.external_id}, {team.name}")
    return team


def _join(tx: Transaction, contest_id: int, team_id: str, identity: Team) -> Participation:
    if _exists(tx, Participation, contest_id, team_id):
        raise ConflictError(f"A team has the id {team_id} already.")
    team = Participation(
        contest_id=contest_id,
        external_id=team_id,
        team=identity,
        label=team_id,
        name=identity.name,
        status=TeamStatus.ACTIVE,
    )
    tx.session.add(team)
    tx.log(EventKind.TEAM, team_id, contest_id)
    return team


def _free_id(tx: Transaction, contest_id: int, prefix: str = "") -> str:
    ids = select(Participation.external_id).filter_by(contest_id=contest_id)
    start = tx.session.scalar(select(func.count()).select_from(ids.subquery())) or 0
    numbered = (f"{prefix}{number}" for number in count(start + 1))
    if not _exists(tx, Participation, contest_id, first := next(numbered)):
        return first
    taken = set(tx.session.scalars(ids))
    return next(it for it in numbered if it not in taken)


def _exists(tx: Transaction, model: Any, contest_id: int, external_id: str) -> bool:
    query = select(model.id).filter_by(contest_id=contest_id, external_id=external_id)
    return tx.session.scalar(query) is not None


def _assign(tx: Transaction, team: Participation, values: Mapping[str, Any]) -> dict[str, Any]:
    """Returns what changed."""
    logged = len(tx.changes)
    columns = dict(values)
    if name := columns.get("organization"):
        columns["organization"] = find_or_make(tx, Organization, team.contest_id, name)
    if "groups" in columns:
        names = columns["groups"] or ()
        columns["groups"] = {find_or_make(tx, Group, team.contest_id, it) for it in names}
    if "label" in columns:
        columns["label"] = columns["label"] or team.external_id
    changed = set_columns(team, columns)
    team.team.name = team.name
    if changed or len(tx.changes) > logged:
        tx.log(EventKind.TEAM, team.external_id, team.contest_id)
    return {name: values[name] for name in changed}
