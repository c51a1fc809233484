"""The teams in a contest, with their groups and organisations."""

from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import ColumnElement, select

from domserver.auth.audience import Audience
from domserver.queries.contests import ContestView
from domserver.schedule import Window
from domserver.storage.base import db
from domserver.storage.memory import remembered
from domserver.storage.models.log import EventKind
from domserver.storage.models.teams import (
    Group,
    Organization,
    Participation,
    Person,
    TeamStatus,
    memberships,
)


class GroupView(NamedTuple):
    id: str
    name: str
    hidden: bool
    ranking: int
    wins_medals: bool


class TeamView(NamedTuple):
    key: int  # of the participation
    id: str
    label: str
    name: str
    display_name: str | None
    icpc_id: str | None
    organization_id: str | None
    organization_name: str | None
    status: TeamStatus
    window: Window | None
    location: str | None
    groups: tuple[GroupView, ...]

    @property
    def shown_name(self) -> str:
        return self.display_name or self.name

    @property
    def is_listed(self) -> bool:
        shown = self.status in (TeamStatus.ACTIVE, TeamStatus.GUEST)
        return shown and not any(group.hidden for group in self.groups)

    @property
    def is_ranked(self) -> bool:
        return self.is_listed and self.status is TeamStatus.ACTIVE

    @property
    def ranking(self) -> int:
        return max((group.ranking for group in self.groups), default=0)


class OrganizationView(NamedTuple):
    id: str
    name: str
    formal_name: str | None
    country: str | None


class PersonView(NamedTuple):
    id: str
    name: str
    role: str  # contestant, coach, staff or other
    team_ids: tuple[str, ...]
    icpc_id: str | None
    title: str | None
    email: str | None
    sex: str | None


def list_teams(
    contest: ContestView, team_id: str | None = None, limit: int | None = None
) -> list[TeamView]:
    return teams_where(
        contest.key, *([Participation.external_id == team_id] if team_id else []), limit=limit
    )


def adjusted_teams(contest: ContestView) -> list[TeamView]:
    """Those with another status or other times than the usual."""
    unusual = (Participation.status != TeamStatus.ACTIVE) | Participation.window.is_not(None)
    return teams_where(contest.key, unusual)


def own_team(contest: ContestView, audience: Audience) -> TeamView | None:
    return _team_of(contest.key, audience.team_id) if audience.team_id else None


@remembered(EventKind.TEAM, EventKind.GROUP, EventKind.ORGANIZATION)
def _team_of(contest_key: int, team_key: int) -> TeamView | None:
    return next(iter(teams_where(contest_key, Participation.team_id == team_key)), None)


_GROUP_COLUMNS = (Group.external_id, Group.name, Group.hidden, Group.ranking, Group.wins_medals)


def list_groups(contest: ContestView) -> list[GroupView]:
    query = select(*_GROUP_COLUMNS).filter_by(contest_id=contest.key).order_by(Group.id)
    return list(map(GroupView._make, db.session.execute(query)))


def list_organizations(contest: ContestView) -> list[OrganizationView]:
    query = select(
        Organization.external_id, Organization.name, Organization.formal_name, Organization.country
    ).filter_by(contest_id=contest.key)
    return [OrganizationView(*row) for row in db.session.execute(query.order_by(Organization.id))]


def list_persons(
    contest: ContestView, audience: Audience, person_id: str | None = None, team_id: str = ""
) -> list[PersonView]:
    """None outside the jury: importing a class's sheet must not publish its pupils' names."""
    if not audience.is_jury:
        return []
    columns = (getattr(Person, name) for name in PersonView._fields[1:])
    query = select(Person.external_id, *columns).filter_by(contest_id=contest.key)
    if person_id:
        query = query.filter_by(external_id=person_id)
    if team_id:
        query = query.where(Person.is_of(team_id))
    return list(map(PersonView._make, db.session.execute(query.order_by(Person.id))))


def teams_where(
    contest_key: int, *conditions: ColumnElement[bool], limit: int | None = None
) -> list[TeamView]:
    chosen = (Participation.contest_id == contest_key, *conditions)
    groups: dict[int, tuple[GroupView, ...]] = defaultdict(tuple)
    for key, *group in db.session.execute(
        select(Participation.id, *_GROUP_COLUMNS)
        .select_from(memberships)
        .join(Participation)
        .join(Group)
        .where(*chosen)
        .order_by(Group.id)
    ):
        groups[key] += (GroupView._make(group),)
    rows = db.session.execute(
        select(
            Participation.id,
            Participation.external_id,
            Participation.label,
            Participation.name,
            Participation.display_name,
            Participation.icpc_id,
            Organization.external_id,
            Organization.name,
            Participation.status,
            Participation.window,
            Participation.location,
        )
        .outerjoin(Participation.organization)
        .where(*chosen)
        .order_by(Participation.id)
        .limit(limit)
    )
    return [TeamView._make((*row, groups[row[0]])) for row in rows]
