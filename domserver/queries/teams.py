"""The teams in a contest."""

from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import ColumnElement, select

from domserver.auth.audience import Audience
from domserver.queries.contests import ContestView
from domserver.storage.models import Group, Organization, Participation, TeamStatus, db, memberships


class TeamView(NamedTuple):
    key: int  # of the participation
    id: str
    label: str
    name: str
    display_name: str | None
    icpc_id: str | None
    organization_id: str | None
    organization_name: str | None
    group_ids: list[str]
    hidden: bool

    @property
    def shown_name(self) -> str:
        return self.display_name or self.name


class GroupView(NamedTuple):
    id: str
    name: str


class OrganizationView(NamedTuple):
    id: str
    name: str
    formal_name: str | None
    country: str | None


def list_teams(contest: ContestView, team_id: str | None = None) -> list[TeamView]:
    return _teams(contest, *([Participation.external_id == team_id] if team_id else []))


def own_team(contest: ContestView, audience: Audience) -> TeamView | None:
    found = _teams(contest, Participation.team_id == audience.team_id) if audience.team_id else []
    return found[0] if found else None


def list_groups(contest: ContestView) -> list[GroupView]:
    query = select(Group.external_id, Group.name).filter_by(contest_id=contest.key)
    return [GroupView(*row) for row in db.session.execute(query.order_by(Group.id))]


def list_organizations(contest: ContestView) -> list[OrganizationView]:
    query = select(
        Organization.external_id, Organization.name, Organization.formal_name, Organization.country
    ).filter_by(contest_id=contest.key)
    return [OrganizationView(*row) for row in db.session.execute(query.order_by(Organization.id))]


def _teams(contest: ContestView, *conditions: ColumnElement[bool]) -> list[TeamView]:
    chosen = (Participation.contest_id == contest.key, *conditions)
    group_ids: dict[int, list[str]] = defaultdict(list)
    in_hidden_group = set()
    for key, group_id, hidden in db.session.execute(
        select(Participation.id, Group.external_id, Group.hidden)
        .select_from(memberships)
        .join(Participation)
        .join(Group)
        .where(*chosen)
        .order_by(Group.id)
    ):
        group_ids[key].append(group_id)
        if hidden:
            in_hidden_group.add(key)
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
        )
        .outerjoin(Participation.organization)
        .where(*chosen)
        .order_by(Participation.id)
    )
    return [
        TeamView._make(
            (key, *names, group_ids[key], status is not TeamStatus.ACTIVE or key in in_hidden_group)
        )
        for key, *names, status in rows
    ]
