"""Reads a roster from entries with the Contest API's keys, whatever file they came from."""

import ipaddress
from collections.abc import Callable, Container, Iterable
from typing import Any

from domserver.formats.listings import Listings, identifier
from domserver.formats.roster_records import (
    UNNUMBERED,
    AccountRecord,
    GroupRecord,
    OrganizationRecord,
    PersonRecord,
    Roster,
    TeamRecord,
)
from domserver.formats.roster_tsv import read_tsv
from domserver.formats.times import parse_instant, parse_span
from domserver.schedule import Window
from judgehost.contract import values
from judgehost.contract.documents import DocumentError, read_text
from judgehost.contract.faults import Faults, Fields

__all__ = ["Roster", "read_roster"]

_Ids = Container[str] | None

KINDS = ("groups", "organizations", "teams", "persons", "accounts")
_ROLES = {
    **{role: role for role in ("team", "jury", "admin", "balloons", "printing", "reader")},
    **dict.fromkeys(["contestant", "participant", "student"], "team"),
    **dict.fromkeys(["api_reader", "api_source_reader", "cds"], "reader"),
    **dict.fromkeys(["balloon", "balloon_runner", "runner"], "balloons"),
    "judge": "jury",
    "administrator": "admin",
    "printer": "printing",
}
_ROLES_WITHOUT_ACCESS = ("analyst", "staff")
_PERSON_ROLES = ("contestant", "coach", "staff", "other")


def read_roster(listings: Listings) -> Roster:
    """Of a contest package. A kind's JSON or YAML file goes before its TSV."""
    files = {kind: _file_in_package(listings, kind) for kind in KINDS}
    for kind in ("teams", "accounts"):
        if not files[kind]:
            listings.faults.note(f"{kind}.yaml", f"is not there, so the package brings no {kind}")
    unreadable = set()

    def entries(kind: str) -> list[Fields]:
        if listings.file_of(kind) or not (path := listings.path_of((files[kind] or "").lower())):
            return listings.entries(kind, "username" if kind == "accounts" else "id")
        try:
            if found := read_tsv(read_text(path), path.name, listings.faults, kind):
                return found[1]
            raise DocumentError(f"must start with the line '{kind}', a tab and '1'")
        except DocumentError as error:
            listings.faults.add(path.name, str(error))
            unreadable.add(kind)
            return []

    def ids(kind: str, records: Iterable[Any]) -> _Ids:
        return None if kind in unreadable else listings.ids(kind, (it.id for it in records))

    groups = list(map(read_group, entries("groups")))
    organizations = list(map(read_organization, entries("organizations")))
    # A TSV names its organisations itself, and often has no file for its groups.
    known = (ids("groups", groups), ids("organizations", organizations))
    known = known if listings.file_of("teams") else (None, None)
    teams = [read_team(entry, *known) for entry in entries("teams")]
    persons = list(map(read_person, entries("persons")))
    has_ids = files["teams"] and listings.file_of("accounts")
    accounts = read_accounts(
        entries("accounts"), files["accounts"] or "", ids("teams", teams) if has_ids else None
    )
    refuse_twins(accounts, listings.faults)
    return Roster(
        groups,
        organizations,
        teams if files["teams"] else None,
        persons if files["persons"] else None,
        accounts,
    )


def _file_in_package(listings: Listings, kind: str) -> str | None:
    names = {"teams": ["teams2", "teams"], "groups": ["groups"], "accounts": ["accounts"]}
    paths = (listings.path_of(f"{name}.tsv") for name in names.get(kind, ()))
    return listings.file_of(kind) or next((path.name for path in paths if path), None)


def read_group(entry: Fields) -> GroupRecord:
    return GroupRecord(
        id=entry.require("id", identifier) or "",
        name=entry.require("name", values.text) or "",
        hidden=entry.get("hidden", values.boolean),
        ranking=entry.get("sortorder", parse_ranking),
        wins_medals=entry.get("medals", values.boolean),
    )


def read_organization(entry: Fields) -> OrganizationRecord:
    return OrganizationRecord(
        id=entry.require("id", identifier) or "",
        name=entry.require("name", values.text) or "",
        formal_name=entry.get("formal_name", values.text),
        country=entry.get("country", values.text),
    )


def read_team(
    entry: Fields, groups: _Ids = None, organizations: _Ids = None, needs_id: bool = True
) -> TeamRecord:
    """Without `needs_id`, either its id or its name will do."""

    def group_ids(value: Any) -> tuple[str, ...]:
        return tuple(map(_one_of(groups, "group"), values.words(value)))

    team_id = (entry.require if needs_id else entry.get)("id", identifier)
    name = (entry.get if team_id and not needs_id else entry.require)("name", values.text) or ""
    organization = entry.get("organization", values.text, "affiliation")
    short_name = entry.get("organization_short_name", values.text, "affiliation_short_name")
    country = entry.get("country", values.text, "nationality")
    known = None if organization else organizations
    organization_id = entry.get("organization_id", _one_of(known, "organization"), "institution_id")
    own = None
    if shown := short_name or organization:
        own = OrganizationRecord(organization_id or "", shown, short_name and organization, country)
    return TeamRecord(
        id=team_id or f"{UNNUMBERED}{name}",
        name=name,
        label=entry.get("label", values.text),
        display_name=entry.get("display_name", values.text),
        icpc_id=entry.get("icpc_id", values.text),
        location=entry.get("location", _location),
        organization_id=organization_id,
        group_ids=entry.get("group_ids", group_ids, "group_id"),
        hidden=entry.get("hidden", values.boolean),
        guest=entry.get("guest", values.boolean),
        disqualified=entry.get("disqualified", values.boolean),
        window=_window(entry.nested("window")) if entry.has("window") else None,
        organization=own,
        group_names=entry.get("groups", parse_names),
    )


def _location(value: Any) -> str | None:
    """The Contest API's own form has coordinates, which are no seat."""
    written = value.get("description") if isinstance(value, dict) else value
    return values.text(written or "") or None


def _window(entry: Fields) -> Window:
    return Window(
        start=entry.get("start", parse_instant),
        duration=entry.get("duration", parse_span) or None,
        extra_time=entry.get("extra_time", parse_span) or 0,
    )


def read_person(entry: Fields) -> PersonRecord:
    role = (entry.get("role", values.text) or "").lower()
    sex = (entry.get("sex", values.text) or "").lower()
    return PersonRecord(
        id=entry.require("id", identifier) or "",
        name=entry.require("name", values.text) or "",
        role=role if role in _PERSON_ROLES else "other",
        team_ids=entry.get("team_ids", values.words, "team_id") or (),
        icpc_id=entry.get("icpc_id", values.text),
        title=entry.get("title", values.text),
        email=entry.get("email", values.text),
        sex=sex if sex in ("male", "female") else None,
    )


def read_accounts(entries: list[Fields], file: str, teams: _Ids = None) -> list[AccountRecord]:
    accounts = []
    for entry in entries:
        if role := read_role(entry):
            team = entry.require("team_id", _one_of(teams, "team")) if role == "team" else None
            accounts.append(read_account(entry, file, role, team))
    return accounts


def read_role(entry: Fields) -> str | None:
    kind = "_".join((entry.require("type", values.text) or "").lower().split())
    if kind in _ROLES_WITHOUT_ACCESS:
        username = entry.get("username", values.text)
        entry.note("type", f"{username} is left out, since there is no role {kind}")
    elif kind and kind not in _ROLES:
        others = "balloons, printing or reader"
        entry.fault("type", f"expected team, judge or admin, or else {others}, not {kind!r}")
    return _ROLES.get(kind)


def read_account(entry: Fields, file: str, role: str, team_id: str | None) -> AccountRecord:
    return AccountRecord(
        file=file,
        username=entry.require("username", parse_username) or "",
        role=role,
        password=entry.get("password", values.verbatim),
        name=entry.get("name", values.text),
        team_id=team_id,
        address=entry.get("ip", parse_address) if role == "team" else None,
    )


def refuse_twins(accounts: list[AccountRecord], faults: Faults) -> None:
    seen: dict[str, AccountRecord] = {}
    for account in accounts:
        twin = seen.setdefault(account.username.casefold(), account)
        if twin is not account and account.username:
            same = twin.username == account.username
            how = "is given twice" if same else f"differs from {twin.username!r} only in case"
            faults.add(account.file, f"username: {account.username!r} {how}")


def _one_of(known: _Ids, kind: str) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        found = identifier(value)
        if known is not None and found not in known:
            raise ValueError(f"the package has no {kind} {found!r}")
        return found

    return parse


def parse_username(value: Any) -> str:
    username = values.text(value)
    # HTTP Basic ends the username at the first colon.
    if not 0 < len(username) <= 100 or ":" in username or not username.isprintable():
        raise ValueError(f"expected 1 to 100 printable characters and no ':', not {username!r}")
    return username


def parse_address(value: Any) -> str:
    """In the one spelling that requests are compared in."""
    try:
        address = ipaddress.ip_address(values.text(value))
    except ValueError:
        raise ValueError(f"expected an IP address such as 10.0.0.17, not {value!r}") from None
    return str(getattr(address, "ipv4_mapped", None) or address)


def parse_names(value: Any) -> tuple[str, ...]:
    """Commas stand within names, so only semicolons part them."""
    names = value if isinstance(value, list) else values.text(value).split(";")
    return tuple(filter(None, map(values.text, names)))


parse_ranking = values.whole_number(0, 1_000_000)
