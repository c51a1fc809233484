"""A contest's groups, organisations, teams and persons, read and written in bulk."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import asdict
from sqlalchemy import bindparam, delete, insert, select, update
from sqlalchemy.orm import Session

from domserver.formats.roster_records import (
    GroupRecord,
    OrganizationRecord,
    PersonRecord,
    Roster,
    TeamRecord,
    status_flags,
)
from domserver.storage.models.log import EventKind
from domserver.storage.models.teams import (
    Group,
    Organization,
    Participation,
    Person,
    Team,
    TeamStatus,
    memberships,
)
from domserver.storage.writing import Transaction

_MODELS: dict[EventKind, Any] = {
    EventKind.GROUP: Group,
    EventKind.ORGANIZATION: Organization,
    EventKind.TEAM: Participation,
    EventKind.PERSON: Person,
}
_TEAM_COLUMNS = ("name", "label", "display_name", "icpc_id", "location", "window")


class Difference(NamedTuple):
    kind: EventKind
    old: Any  # a record, or None
    new: Any

    @property
    def id(self) -> str:
        return str((self.new or self.old).id)


def stored_roster(session: Session, contest_id: int) -> Roster:
    def records(model: Any, record: Any) -> list[Any]:
        columns = (getattr(model, name) for name in record.__struct_fields__[1:])
        query = select(model.external_id, *columns).filter_by(contest_id=contest_id)
        return [record(*row) for row in session.execute(query.order_by(model.id))]

    groups = defaultdict(list)
    joined = select(memberships.c.participation_id, Group.external_id).join_from(memberships, Group)
    for key, group in session.execute(joined.where(Group.contest_id == contest_id)):
        groups[key].append(group)
    rows = session.execute(
        select(Participation.id, Participation.external_id, Organization.external_id)
        .add_columns(Participation.status, *(getattr(Participation, it) for it in _TEAM_COLUMNS))
        .outerjoin(Participation.organization)
        .where(Participation.contest_id == contest_id)
        .order_by(Participation.id)
    )
    teams = []
    for key, team, organization, status, *columns in rows:
        values: dict[str, Any] = dict(zip(_TEAM_COLUMNS, columns, strict=True))
        values |= status_flags(status)
        values["group_ids"] = tuple(sorted(groups[key]))
        teams.append(TeamRecord(team, organization_id=organization, **values))
    return Roster(
        records(Group, GroupRecord),
        records(Organization, OrganizationRecord),
        teams,
        records(Person, PersonRecord),
    )


def identities(session: Session, contest_id: int) -> dict[str, int]:
    """The `Team` of each of the contest's team ids."""
    query = select(Participation.external_id, Participation.team_id)
    return dict(session.execute(query.filter_by(contest_id=contest_id)).all())


def differences(stored: Roster, wanted: Roster) -> Iterator[Difference]:
    """In an order in which nothing refers to what is not there."""
    removed: list[Difference] = []
    for kind in _MODELS:
        old = {it.id: it for it in getattr(stored, f"{kind}s")}
        for new in getattr(wanted, f"{kind}s"):
            if (was := old.pop(new.id, None)) != new:
                yield Difference(kind, was, new)
        removed[:0] = (Difference(kind, it, None) for it in old.values())
    yield from removed


class RosterWriter:
    def __init__(self, tx: Transaction, contest_id: int) -> None:
        self._tx, self._contest_id = tx, contest_id

    def write(self, changes: Sequence[Difference], teams: dict[str, int]) -> None:
        """`teams` are the `identities`, with returning teams. New ones are added to it."""
        for change in changes:
            self._tx.log(change.kind, change.id, self._contest_id)
        for kind, model in _MODELS.items():
            put = [it for it in changes if it.kind is kind and it.new]
            if put and kind is EventKind.TEAM:
                self._put_teams(put, teams)
            elif put:
                self._put(model, put, [asdict(it.new) for it in put])
        for kind, model in reversed(_MODELS.items()):
            if gone := [it.id for it in changes if it.kind is kind and not it.new]:
                keys = self._keys(model)
                if kind is EventKind.TEAM:
                    self._delete(memberships.c.participation_id, [keys[it] for it in gone])
                self._delete(model.__table__.c.id, [keys[it] for it in gone])

    def _put_teams(self, put: list[Difference], teams: dict[str, int]) -> None:
        renamed = [it for it in put if it.old and it.old.name != it.new.name]
        self._run(update(Team), [{"id": teams[it.id], "name": it.new.name} for it in renamed])
        if unknown := [it for it in put if it.id not in teams]:
            adding = insert(Team).returning(Team.id, Team.name)
            # Teams of one name are still alike, so it does not matter which key goes to which.
            made = defaultdict(list)
            for key, name in self._tx.session.execute(
                adding, [{"name": it.new.name} for it in unknown]
            ):
                made[name].append(key)
            teams |= {it.id: made[it.new.name].pop() for it in unknown}
        organizations, groups = self._keys(Organization), self._keys(Group)
        rows = [
            {name: getattr(it.new, name) for name in _TEAM_COLUMNS}
            | {
                "team_id": teams[it.id],
                "status": TeamStatus(it.new.status),
                "organization_id": organizations.get(it.new.organization_id),
            }
            | ({} if it.old and it.new.window else dict.fromkeys(["starts", "freezes", "ends"]))
            for it in put
        ]
        self._put(Participation, put, rows)
        keys = self._keys(Participation)
        self._delete(memberships.c.participation_id, [keys[it.id] for it in put if it.old])
        joining = [
            {"participation_id": keys[it.id], "group_id": groups[group]}
            for it in put
            for group in it.new.group_ids
        ]
        self._run(insert(memberships), joining)

    def _put(self, model: Any, put: list[Difference], rows: list[dict[str, Any]]) -> None:
        keys = self._keys(model)
        added, changed = [], []
        for change, row in zip(put, rows, strict=True):
            row.pop("id", None)
            if change.old:
                changed.append(row | {"id": keys[change.id]})
            else:
                added.append(row | {"contest_id": self._contest_id, "external_id": change.id})
        self._run(insert(model.__table__), added)
        self._run(update(model), changed)

    def _keys(self, model: Any) -> dict[str, int]:
        query = select(model.external_id, model.id).filter_by(contest_id=self._contest_id)
        return dict(self._tx.session.execute(query).all())

    def _delete(self, column: Any, keys: list[int]) -> None:
        statement = delete(column.table).where(column == bindparam("key"))
        self._run(statement, [{"key": key} for key in keys])

    def _run(self, statement: Any, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            self._tx.session.execute(statement, rows)
