"""A contest's teams with their accounts, for the jury's pages and for exports."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, func, or_, select

from domserver.auth.audience import JURY, Audience
from domserver.formats.roster_records import status_flags
from domserver.formats.sheets import write_xlsx
from domserver.formats.times import format_instant, format_span
from domserver.queries.accounts import ContestAccount, contest_accounts
from domserver.queries.contests import ContestView
from domserver.queries.searching import Page, matches, page_of
from domserver.queries.teams import (
    GroupView,
    OrganizationView,
    TeamView,
    list_groups,
    list_organizations,
    list_persons,
    list_teams,
    teams_where,
)
from domserver.schedule import Window
from domserver.storage.base import db
from domserver.storage.memory import remembered
from domserver.storage.models.accounts import Account, Role
from domserver.storage.models.log import EventKind
from domserver.storage.models.teams import (
    Group,
    Organization,
    Participation,
    WaitingRoster,
    memberships,
)

_ADMIN = Audience(Role.ADMIN)


class Login(NamedTuple):
    key: int
    username: str
    has_password: bool
    address: str | None


class Listed(NamedTuple):
    team: TeamView
    logins: list[Login]


class TeamCounts(NamedTuple):
    total: int
    locked_out: int  # without an account that has a password
    unseated: int


def count_waiting() -> int:
    return db.session.scalar(select(func.count(WaitingRoster.id))) or 0


def _cannot_log_in() -> ColumnElement[bool]:
    """Of a participation."""
    with_password = select(Account.id).where(
        Account.team_id == Participation.team_id, Account.password_hash.is_not(None)
    )
    return ~with_password.exists()


@remembered(EventKind.TEAM, EventKind.ACCOUNT)
def count_teams(contest_key: int) -> TeamCounts:
    unseated = Participation.location.is_(None)
    counts = (func.count(), *(func.count().filter(it) for it in (_cannot_log_in(), unseated)))
    query = select(*counts).where(Participation.contest_id == contest_key)
    return TeamCounts._make(db.session.execute(query).one())


def search_teams(
    contest: ContestView, words: str, number: int, group: str = "", locked_out: bool = False
) -> Page[Listed]:
    query = select(Participation.id).filter_by(contest_id=contest.key).order_by(Participation.id)
    if words:
        own = (Participation.name, Participation.display_name, Participation.location)
        organizations = select(Organization.id).filter_by(contest_id=contest.key)
        organizations = organizations.where(
            matches(words, Organization.name, Organization.formal_name)
        )
        query = query.where(
            or_(
                matches(words, *own),
                Participation.external_id == words,
                Participation.label == words,
                Participation.organization_id.in_(organizations),
                Participation.team_id.in_(
                    select(Account.team_id).filter_by(login=words.casefold())
                ),
            )
        )
    if group:
        members = select(memberships.c.participation_id).join(Group)
        members = members.where(Group.contest_id == contest.key, Group.external_id == group)
        query = query.where(Participation.id.in_(members))
    page = page_of(query.where(_cannot_log_in()) if locked_out else query, number)
    return page.of(listed_teams(contest, Participation.id.in_([row.id for row in page.items])))


def listed_teams(contest: ContestView, *chosen: ColumnElement[bool]) -> list[Listed]:
    logins = defaultdict(list)
    has_password = Account.password_hash.is_not(None)
    for key, *login in db.session.execute(
        select(Participation.id, Account.id, Account.username, has_password, Account.address)
        .join(Account, Account.team_id == Participation.team_id)
        .where(Participation.contest_id == contest.key, *chosen)
        .order_by(Account.id)
    ):
        logins[key].append(Login._make(login))
    return [Listed(team, logins[team.key]) for team in teams_where(contest.key, *chosen)]


def find_team(contest: ContestView, team_id: str) -> Listed | None:
    return next(iter(listed_teams(contest, Participation.external_id == team_id)), None)


def search_groups(contest: ContestView, words: str, number: int) -> Page[tuple[GroupView, int]]:
    """Each with its number of teams."""
    columns = (getattr(Group, name) for name in GroupView._fields[1:])
    query = select(Group.id, Group.external_id, *columns).filter_by(contest_id=contest.key)
    query = query.where(matches(words, Group.name, Group.external_id)).order_by(Group.id)
    return _with_sizes(page_of(query, number), GroupView, memberships.c.group_id)


def search_organizations(
    contest: ContestView, words: str, number: int
) -> Page[tuple[OrganizationView, int]]:
    """Each with its number of teams."""
    columns = [Organization.external_id, Organization.name, Organization.formal_name]
    query = select(Organization.id, *columns, Organization.country)
    query = query.filter_by(contest_id=contest.key).where(matches(words, *columns))
    page = page_of(query.order_by(Organization.name), number)
    return _with_sizes(page, OrganizationView, Participation.organization_id)


def organization_names(contest: ContestView, limit: int) -> list[str]:
    query = select(Organization.name).filter_by(contest_id=contest.key)
    return list(db.session.scalars(query.order_by(Organization.name).limit(limit)))


def _with_sizes(page: Page[Any], view: Any, column: Any) -> Page[Any]:
    counted = select(column, func.count()).where(column.in_([row[0] for row in page.items]))
    sizes: dict[int, int] = dict(db.session.execute(counted.group_by(column)).all())
    return page.of([(view(*row[1:]), sizes.get(row[0], 0)) for row in page.items])


def roster_sheet(contest: ContestView) -> bytes:
    """Importing it changes nothing."""
    header = ["Id", "Label", "Team", "Display name", "ICPC id", "Organisation", "Organisation id"]
    header += ["Country", "Groups", "Seat", "Status", "Username", "IP address"]
    return write_xlsx("Teams", header, _sheet_rows(contest))


def _sheet_rows(contest: ContestView) -> Iterator[list[str | None]]:
    countries = {it.id: it.country for it in list_organizations(contest)}
    uses = Counter(it.name.casefold() for it in list_groups(contest))
    for team, logins in listed_teams(contest):
        groups = (
            it.id if ";" in it.name or uses[it.name.casefold()] > 1 else it.name
            for it in team.groups
        )
        row = [team.id, team.label, team.name, team.display_name, team.icpc_id]
        row += [team.organization_name, team.organization_id]
        row += [countries.get(team.organization_id or ""), "; ".join(groups), team.location]
        row.append(team.status.value)
        yield from [[*row, it.username, it.address] for it in logins] or [row]


def roster_documents(contest: ContestView) -> dict[str, list[dict[str, Any]]]:
    """A package's JSON files, by kind. Accounts are the teams' only, without passwords."""
    groups = (
        {"id": it.id, "name": it.name, "hidden": it.hidden}
        | {"sortorder": it.ranking, "medals": it.wins_medals}
        for it in list_groups(contest)
    )
    accounts = contest_accounts(contest, _ADMIN)
    documents = {
        "groups": groups,
        "organizations": (it._asdict() for it in list_organizations(contest)),
        "teams": map(_team_document, list_teams(contest)),
        "persons": (it._asdict() for it in list_persons(contest, JURY)),
        "accounts": (_account_document(it) for it in accounts if it.team_id),
    }
    return {kind: list(map(_said, entries)) for kind, entries in documents.items()}


def _team_document(team: TeamView) -> dict[str, Any]:
    own = ("id", "label", "name", "display_name", "icpc_id", "organization_id")
    return {name: getattr(team, name) for name in own} | {
        "group_ids": [group.id for group in team.groups],
        "location": team.location and {"description": team.location},
        "window": team.window and _window_document(team.window),
        **status_flags(team.status),
    }


def _window_document(window: Window) -> dict[str, Any]:
    return _said(
        {
            "start": window.start and format_instant(window.start),
            "duration": window.duration and format_span(window.duration),
            "extra_time": format_span(window.extra_time),
        }
    )


def _account_document(account: ContestAccount) -> dict[str, Any]:
    return {"username": account.username, "type": "team", "team_id": account.team_id} | {
        "name": account.name,
        "ip": account.address,
    }


def _said(entry: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if value is not None}
