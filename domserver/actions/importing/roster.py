"""A contest's groups, organisations and teams, and their accounts."""

from collections import defaultdict
from dataclasses import asdict

from sqlalchemy import select
from sqlalchemy.orm import joinedload, selectinload

from domserver.actions.accounts import change_password, new_account
from domserver.actions.importing.passwords import Password
from domserver.actions.importing.rows import ContestImport, assign
from domserver.auth.credentials import login_of
from domserver.formats.roster import AccountRecord, Roster, TeamRecord
from domserver.storage.models.accounts import Account, Role
from domserver.storage.models.log import EventKind
from domserver.storage.models.submissions import Submission
from domserver.storage.models.teams import Group, Organization, Participation, Team, TeamStatus


def sync_roster(target: ContestImport, roster: Roster, passwords: list[Password]) -> None:
    stored = target.tx.session.scalars(select(Account).options(joinedload(Account.team)))
    accounts = {account.login: account for account in stored}
    participations = {} if roster.teams is None else _sync_teams(target, roster, accounts)
    for record, password in zip(roster.accounts, passwords, strict=True):
        team = participations[record.team_id].team if record.team_id else None
        account = accounts.get(login_of(record.username))
        if conflict := account and _conflict(account, record, team, password):
            target.faults.add(roster.accounts_file, f"{record.username}: {conflict}")
            continue
        account = account or new_account(record.username, Role(record.role))
        target.tx.session.add(account)
        changed = assign(account, name=record.name or account.name, team=team)
        if password.new_hash:
            change_password(account, password.new_hash)
        if changed or password.new_hash or account.id is None:
            target.tx.log(EventKind.ACCOUNT, account.username)
        if not account.password_hash:
            target.faults.note(
                roster.accounts_file,
                f"{record.username} has no password. `domserver accounts password` gives it one",
            )


def _sync_teams(
    target: ContestImport, roster: Roster, accounts: dict[str, Account]
) -> dict[str, Participation]:
    groups, organizations = target.rows(Group), target.rows(Organization)
    for group in roster.groups:
        values = asdict(group)
        target.put(EventKind.GROUP, groups, Group, values.pop("id"), **values)
    for organization in roster.organizations:
        values = asdict(organization)
        target.put(EventKind.ORGANIZATION, organizations, Organization, values.pop("id"), **values)

    rows = target.rows(
        Participation, selectinload(Participation.groups), joinedload(Participation.team)
    )
    teams_of_accounts: dict[str | None, list[Team]] = defaultdict(list)
    for record in roster.accounts:
        if (account := accounts.get(login_of(record.username))) and account.team:
            teams_of_accounts[record.team_id].append(account.team)
    taken = {row.team for row in rows.values()}
    for team in roster.teams or ():
        identity = rows[team.id].team if team.id in rows else None
        identity = identity or _returning_team(team, teams_of_accounts[team.id], taken)
        identity.name = team.name
        taken.add(identity)
        target.put(
            EventKind.TEAM,
            rows,
            Participation,
            team.id,
            team=identity,
            label=team.label,
            name=team.name,
            display_name=team.display_name,
            icpc_id=team.icpc_id,
            status=_status(team, rows[team.id].status if team.id in rows else TeamStatus.ACTIVE),
            organization=organizations.get(team.organization_id or ""),
            groups={groups[group] for group in team.group_ids},
        )
    kept = {team.id for team in roster.teams or ()}
    target.drop_others(EventKind.TEAM, rows, kept, (Submission.participation_id, "id"))
    target.drop_others(EventKind.GROUP, groups, {it.id for it in roster.groups})
    target.drop_others(
        EventKind.ORGANIZATION, organizations, {it.id for it in roster.organizations}
    )
    return rows


def _status(record: TeamRecord, current: TeamStatus) -> TeamStatus:
    """A package changes only what it speaks of, and never lifts a disqualification."""
    said = {TeamStatus.HIDDEN: record.hidden, TeamStatus.GUEST: record.guest}
    if current is TeamStatus.DISQUALIFIED:
        return current
    kept = TeamStatus.ACTIVE if said.get(current) is False else current
    return next((status for status, holds in said.items() if holds), kept)


def _returning_team(record: TeamRecord, candidates: list[Team], taken: set[Team]) -> Team:
    """A team of an earlier contest is the same team if it has the same name and account."""
    same = (team for team in candidates if team.name == record.name and team not in taken)
    return next(same, None) or Team()


def _conflict(
    account: Account, record: AccountRecord, team: Team | None, password: Password
) -> str | None:
    if account.role != record.role:
        return f"exists with the role {account.role}. Choose another username"
    if account.team and team and account.team is not team:
        return (
            f"belongs to the team {account.team.name!r}, not to {team.name!r}. "
            "Choose another username or, if it is the same team, give it the same name"
        )
    if password.conflicts:
        return (
            "exists with another password. Leave the password out to keep it, "
            "or import with --reset-passwords"
        )
    return None
