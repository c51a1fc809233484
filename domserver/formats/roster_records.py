"""Groups, organisations, teams, persons and accounts as plain records.

In a record from a file, None means that the file does not say.
"""

from msgspec import Struct

from domserver.schedule import Window

# Starts the stand-in for an id that a file does not give. No real id does.
UNNUMBERED = "?"


class GroupRecord(Struct, frozen=True, gc=False):
    id: str
    name: str
    hidden: bool | None = None
    ranking: int | None = None
    wins_medals: bool | None = None


class OrganizationRecord(Struct, frozen=True, gc=False):
    id: str
    name: str
    formal_name: str | None = None
    country: str | None = None


class TeamRecord(Struct, frozen=True, gc=False):
    id: str
    name: str
    label: str | None = None
    display_name: str | None = None
    icpc_id: str | None = None
    location: str | None = None
    organization_id: str | None = None
    group_ids: tuple[str, ...] | None = None
    hidden: bool | None = None
    guest: bool | None = None
    disqualified: bool | None = None
    window: Window | None = None
    # What the team's own row spells out. Merging finds or makes these, and fills in the ids.
    organization: OrganizationRecord | None = None
    group_names: tuple[str, ...] | None = None

    @property
    def status(self) -> str:
        flags = {"disqualified": self.disqualified, "hidden": self.hidden, "guest": self.guest}
        return next((name for name, holds in flags.items() if holds), "active")


class PersonRecord(Struct, frozen=True, gc=False):
    id: str
    name: str
    role: str
    team_ids: tuple[str, ...] = ()
    icpc_id: str | None = None
    title: str | None = None
    email: str | None = None
    sex: str | None = None


class AccountRecord(Struct, frozen=True, gc=False):
    file: str
    username: str
    role: str
    password: str | None = None
    name: str | None = None
    team_id: str | None = None
    address: str | None = None


class Roster(Struct):
    groups: list[GroupRecord] = []
    organizations: list[OrganizationRecord] = []
    teams: list[TeamRecord] | None = None
    persons: list[PersonRecord] | None = None
    accounts: list[AccountRecord] = []

    def extend(self, other: "Roster") -> None:
        self.groups += other.groups
        self.organizations += other.organizations
        self.accounts += other.accounts
        if other.teams is not None:
            self.teams = (self.teams or []) + other.teams
        if other.persons is not None:
            self.persons = (self.persons or []) + other.persons


def status_flags(status: str) -> dict[str, bool]:
    return {name: status == name for name in ("hidden", "guest", "disqualified")}
