"""Works out the roster that a contest has after an import."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container
from itertools import count
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import astuple, replace

from domserver.formats.roster_records import (
    UNNUMBERED,
    AccountRecord,
    GroupRecord,
    OrganizationRecord,
    PersonRecord,
    Roster,
    TeamRecord,
    status_flags,
)
from domserver.schedule import Window
from judgehost.contract.faults import Faults

Record = TypeVar("Record", bound=Struct)


def merged(stored: Roster, given: Roster, is_complete: bool, faults: Faults) -> Roster:
    """Every record of the result says all. Its accounts are the given ones, with real team ids.

    A complete roster, which is a package's, replaces what is stored. Another adds to it.
    """
    replaces = is_complete and given.teams is not None
    merger = _Merger(Roster() if replaces else stored, faults)
    for group in given.groups:
        merger.put_group(group)
    for organization in given.organizations:
        merger.put_organization(organization)
    merger.put_teams(given.teams or [], {it.id: it for it in stored.teams or ()})
    kept_persons = [] if is_complete and given.persons is not None else stored.persons or []
    persons = {it.id: it for it in kept_persons}
    for person in map(merger.placed, given.persons or ()):
        persons[person.id] = _over(persons.get(person.id), person)
    present = (within_teams(person, merger.teams) for person in persons.values())
    return Roster(
        list(merger.groups.values()),
        list(merger.organizations.values()),
        list(merger.teams.values()),
        list(filter(None, present)),
        list(map(merger.linked, given.accounts)),
    )


def within_teams(person: PersonRecord, teams: Container[str]) -> PersonRecord | None:
    """None for a contestant or coach with no team left."""
    person = replace(person, team_ids=tuple(it for it in person.team_ids if it in teams))
    return person if person.team_ids or person.role not in ("contestant", "coach") else None


def id_from_name(name: str, taken: Container[str]) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    stem = "-".join(re.findall("[a-z0-9]+", plain))[:28].rstrip("-")
    if len(stem) * 2 < min(len(name), 28):  # another script
        stem = f"{int.from_bytes(name.encode()) % 999_999_937:09}"
    numbered = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(it for it in numbered if it not in taken)


def _over(old: Record | None, new: Record) -> Record:
    if old is None:
        return new
    pairs = zip(astuple(old), astuple(new), strict=True)
    return type(new)(*(was if said is None else said for was, said in pairs))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.casefold().split()))


class _Merger:
    def __init__(self, base: Roster, faults: Faults) -> None:
        self.groups: dict[str, GroupRecord] = {}
        self.organizations: dict[str, OrganizationRecord] = {}
        self.teams = {it.id: it for it in base.teams or ()}
        self._faults = faults
        self._unnamed: dict[str, list[str]] = defaultdict(list)
        self._group_named: dict[str, str] = {}
        self._organization_named: dict[str, str] = {}
        self._team_ids: dict[str, str] = {}  # by what a file may call the team
        for group in base.groups:
            self.put_group(group)
        for organization in base.organizations:
            self.put_organization(organization)

    def put_group(self, group: GroupRecord) -> str:
        plain = GroupRecord(group.id, group.name, hidden=False, ranking=0, wins_medals=True)
        self.groups[group.id] = _over(self.groups.get(group.id, plain), group)
        self._group_named.setdefault(_folded(group.name), group.id)
        return group.id

    def put_organization(self, record: OrganizationRecord) -> str:
        self.organizations[record.id] = _over(self.organizations.get(record.id), record)
        for name in filter(None, (record.name, record.formal_name)):
            self._organization_named.setdefault(_folded(name), record.id)
        return record.id

    def put_teams(self, given: list[TeamRecord], stored: dict[str, TeamRecord]) -> None:
        named = defaultdict(list)
        for team in {**self.teams, **{it.id: it for it in given}}.values():
            if not team.id.startswith(UNNUMBERED):
                named[_folded(team.name)].append(team.id)
        taken = {*self.teams, *(it.id for it in given)}
        numbers = count(max((int(it) for it in taken if it.isdecimal()), default=0) + 1)
        for team in given:
            if team.id.startswith(UNNUMBERED):
                same = named[_folded(team.name)]
                if len(same) > 1:
                    self._faults.add("teams", f"several are named {team.name!r}. Add a column Id")
                same += [] if same else [str(next(numbers))]
                self._team_ids[team.id] = same[0]
                team = replace(team, id=same[0])
            elif not team.name and team.id in self.teams:
                team = replace(team, name=self.teams[team.id].name)
            elif not team.name:
                self._faults.add(
                    "teams", f"there is no team {team.id!r}, and a new one needs a name"
                )
            self.teams[team.id] = self._team(team, stored.get(team.id))
        for kind, (first, *more) in self._unnamed.items():
            which = f"{first} and {len(more):,} more" if more else first
            self._faults.note(kind, f"no file names {which}, so the id stands for the name")
        # accounts.tsv gives a team's number, which its id may pad with zeros.
        self._team_ids |= {it.lstrip("0"): it for it in self.teams if it.isdigit()}
        self._team_ids |= {it: it for it in self.teams}

    def _team(self, said: TeamRecord, stored: TeamRecord | None) -> TeamRecord:
        plain = TeamRecord(said.id, said.name, label=said.id, group_ids=())
        if stored:  # what the jury has set outlasts even a package that does not speak of it
            kept = ("location", "window", "hidden", "guest", "disqualified")
            plain = replace(plain, **{name: getattr(stored, name) for name in kept})
        team = _over(
            self.teams.get(said.id, plain),
            replace(
                said, organization_id=self._organization_of(said), group_ids=self._groups_of(said)
            ),
        )
        if stored and stored.disqualified:
            team = replace(team, disqualified=True)
        elif said.guest and not said.hidden:
            team = replace(team, hidden=False)
        return replace(
            team,
            window=None if team.window == Window() else team.window,
            organization=None,
            group_names=None,
            **status_flags(team.status),
        )

    def _groups_of(self, team: TeamRecord) -> tuple[str, ...] | None:
        if team.group_ids is None and team.group_names is None:
            return None
        found = set(team.group_ids or ())
        for missing in sorted(found - self.groups.keys()):
            self._unnamed["groups"].append(missing)
            self.put_group(GroupRecord(missing, missing))
        for name in team.group_names or ():
            known = self._group_named.get(_folded(name)) or (name in self.groups and name)
            found.add(known or self.put_group(GroupRecord(id_from_name(name, self.groups), name)))
        return tuple(sorted(found))

    def _organization_of(self, team: TeamRecord) -> str | None:
        own, wanted = team.organization, team.organization_id
        if own is None:
            if wanted and wanted not in self.organizations:
                self._unnamed["organizations"].append(wanted)
                self.put_organization(OrganizationRecord(wanted, wanted))
            return wanted
        wanted = wanted or self._organization_named.get(_folded(own.formal_name or own.name))
        wanted = wanted or (own.name if own.name in self.organizations else None)
        own = replace(own, id=wanted or id_from_name(own.name, self.organizations))
        # A team's row only fills gaps: many rows may spell one organisation differently.
        known = self.organizations.get(own.id)
        return self.put_organization(_over(own, known) if known and known.name != own.id else own)

    def placed(self, person: PersonRecord) -> PersonRecord:
        teams = tuple(self._team_ids.get(it, it) for it in person.team_ids)
        if person.id.startswith(UNNUMBERED):
            person = replace(person, id=f"{teams[0][-22:].lstrip('.-')}-{person.id[1:]}")
        for missing in (it for it in teams if it not in self.teams):
            self._faults.note("persons", f"{person.id}: there is no team {missing!r}")
        return replace(person, team_ids=teams)

    def linked(self, account: AccountRecord) -> AccountRecord:
        if account.team_id is None:
            return account
        if not (team := self._team_ids.get(account.team_id)):
            cause = f"the contest has no team {account.team_id!r}"
            self._faults.add(account.file, f"{account.username}: {cause}")
        return replace(account, team_id=team)
