"""Groups, organisations, teams and accounts, from a contest package."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Any

from domserver.formats.listings import Listings, identifier
from judgehost.contract import values

_Ids = Container[str] | None

_ROLES = {"admin": "admin", "judge": "jury", "jury": "jury", "team": "team"}
_ROLES_WITHOUT_ACCESS = ("analyst", "staff", "cds", "balloon", "api_reader")


@dataclass(frozen=True)
class GroupRecord:
    id: str
    name: str
    hidden: bool
    ranking: int
    wins_medals: bool


@dataclass(frozen=True)
class OrganizationRecord:
    id: str
    name: str
    formal_name: str | None
    country: str | None


@dataclass(frozen=True)
class TeamRecord:
    id: str
    label: str
    name: str
    display_name: str | None
    icpc_id: str | None
    organization_id: str | None
    group_ids: tuple[str, ...]
    hidden: bool | None  # None: the file does not say
    guest: bool | None


@dataclass(frozen=True)
class AccountRecord:
    username: str
    password: str | None
    name: str | None
    role: str
    team_id: str | None


@dataclass(frozen=True)
class Roster:
    groups: list[GroupRecord]
    organizations: list[OrganizationRecord]
    teams: list[TeamRecord] | None  # None: the package says nothing about teams
    accounts: list[AccountRecord]
    accounts_file: str


def read_roster(listings: Listings) -> Roster:
    for kind, file in (
        ("teams", "teams.tsv"),
        ("teams", "teams2.tsv"),
        ("accounts", "accounts.tsv"),
    ):
        if listings.path_of(file) and not listings.file_of(kind):
            listings.faults.add(file, f"is not supported. Give {kind}.json or {kind}.yaml")
    for kind in ("teams", "accounts"):
        if not listings.file_of(kind):
            listings.faults.note(f"{kind}.yaml", f"is not there, so the package brings no {kind}")
    groups = [
        GroupRecord(
            id=entry.require("id", identifier) or "",
            name=entry.require("name", values.text) or "",
            hidden=entry.get("hidden", values.boolean) or False,
            ranking=entry.get("sortorder", values.whole_number(0, 1_000_000)) or 0,
            wins_medals=entry.get("medals", values.boolean) is not False,
        )
        for entry in listings.entries("groups")
    ]
    organizations = [
        OrganizationRecord(
            id=entry.require("id", identifier) or "",
            name=entry.require("name", values.text) or "",
            formal_name=entry.get("formal_name", values.text),
            country=entry.get("country", values.text),
        )
        for entry in listings.entries("organizations")
    ]
    teams = _teams(
        listings,
        listings.ids("groups", (it.id for it in groups)),
        listings.ids("organizations", (it.id for it in organizations)),
    )
    return Roster(
        groups,
        organizations,
        teams if listings.file_of("teams") else None,
        _accounts(listings, listings.ids("teams", (team.id for team in teams))),
        listings.file_of("accounts") or "accounts.yaml",
    )


def _one_of(known: _Ids, kind: str) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        found = identifier(value)
        if known is not None and found not in known:
            raise ValueError(f"the package has no {kind} {found!r}")
        return found

    return parse


def _teams(listings: Listings, groups: _Ids, organizations: _Ids) -> list[TeamRecord]:
    def group_ids(value: Any) -> tuple[str, ...]:
        return tuple(map(_one_of(groups, "group"), values.words(value)))

    return [
        TeamRecord(
            id=(team_id := entry.require("id", identifier) or ""),
            label=entry.get("label", values.text) or team_id,
            name=entry.require("name", values.text) or "",
            display_name=entry.get("display_name", values.text),
            icpc_id=entry.get("icpc_id", values.text),
            organization_id=entry.get("organization_id", _one_of(organizations, "organization")),
            group_ids=entry.get("group_ids", group_ids, "group_id") or (),
            hidden=entry.get("hidden", values.boolean),
            guest=entry.get("guest", values.boolean),
        )
        for entry in listings.entries("teams")
    ]


def _accounts(listings: Listings, teams: _Ids) -> list[AccountRecord]:
    accounts: dict[str, AccountRecord] = {}
    for entry in listings.entries("accounts", unique_key="username"):
        username = entry.require("username", parse_username) or ""
        kind = (entry.require("type", values.text) or "").lower()
        if kind in _ROLES_WITHOUT_ACCESS:
            entry.note("type", f"{username} is left out, since there is no role {kind}")
            continue
        if kind and kind not in _ROLES:
            entry.fault("type", f"expected team, judge or admin, not {kind!r}")
        account = AccountRecord(
            username=username,
            password=entry.get("password", values.verbatim),
            name=entry.get("name", values.text),
            role=_ROLES.get(kind, "team"),
            team_id=entry.require("team_id", _one_of(teams, "team")) if kind == "team" else None,
        )
        if (twin := accounts.setdefault(username.casefold(), account)).username != username:
            entry.fault("username", f"{username!r} differs from {twin.username!r} only in case")
    return list(accounts.values())


def parse_username(value: Any) -> str:
    username = values.text(value)
    # HTTP Basic ends the username at the first colon.
    if not 0 < len(username) <= 100 or ":" in username or not username.isprintable():
        raise ValueError(f"expected 1 to 100 printable characters and no ':', not {username!r}")
    return username
