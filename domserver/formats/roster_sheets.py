"""A sheet with a row for each team, person or staff account."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

import msgspec

from domserver.formats.roster import read_account, read_role, read_team
from domserver.formats.roster_columns import REPEATABLE, meaning_of
from domserver.formats.roster_records import (
    UNNUMBERED,
    AccountRecord,
    PersonRecord,
    Roster,
    TeamRecord,
    status_flags,
)
from domserver.formats.sheets import FORMULA_ERROR, SEPARATORS, Row, csv_rows, whole, write_xlsx
from judgehost.contract import values
from judgehost.contract.faults import Faults, Fields

_HEADER_WITHIN = 30
_NAMING = {"team", "team_name", "name", "last_name", "username"}
_STATUSES = ("active", "guest", "hidden", "disqualified")
NO_HEADER = "has no row of column titles, such as Team, Organisation, Group, Seat and Username"


def sample_sheet() -> bytes:
    header = ["Id", "Team", "Organisation", "Country", "Group", "Seat", "Members", "Username"]
    rows = [
        ["1", "Off by One", "North University", "NLD", "Students", "A1", "Ada; Alan", "team1"],
        ["2", "Null Pointers", "South College", "BRA", "Students; Juniors", "A2", "", "team2"],
    ]
    return write_xlsx("Teams", header, rows)


def rows_of_csv(text: str) -> list[Row]:
    """The separator is the one that makes the most of the titles."""
    start = "\n".join(text[: 1 << 16].split("\n", 200)[:200])
    separator = max(SEPARATORS, key=lambda it: header_of(csv_rows(start, it))[0])
    return list(csv_rows(text, separator))


def header_of(rows: Iterable[Row]) -> tuple[int, int]:
    """How many titles are known in the best row, and its place."""
    best = (0, 0)
    filled = ((place, row) for place, row in enumerate(rows) if any(row))
    for place, row in islice(filled, _HEADER_WITHIN):
        known = {meaning_of(str(cell)) for cell in row} - {None}
        if (known & _NAMING or known > {"id"}) and len(known) > best[0]:
            best = (len(known), place)
    return best


def read_sheet(rows: list[Row], file: str, faults: Faults) -> Roster:
    """`header_of` has found a header."""
    place = header_of(rows)[1]
    header = [" ".join(str(cell).split()) for cell in rows[place]]
    body = {
        number: row
        for number, row in enumerate(rows[place + 1 :], place + 2)
        if any(str(cell).strip() for cell in row) and row != rows[place]
    }
    columns = _columns(header, list(body.values()), file, faults)
    sheet = _Sheet(file, faults, has_persons="person" in columns.values())
    for number, row in body.items():
        if any(str(cell).strip() for cell in row[len(header) :]):
            faults.add(file, f"row {number}: has more cells than there are titles")
        cells: dict[str, str] = {}
        for column, key in columns.items():
            cell = row[column] if column < len(row) else ""
            if cause := _flaw(cell, key):
                faults.add(file, f"row {number}: {header[column]}: {cause}")
            if text := whole(key, str(cell).strip()):
                joint = ";" if key in (*REPEATABLE, "groups") else " "
                cells[key] = cells[key] + joint + text if key in cells else text
        if set(cells) - {"id"}:  # a row with only its number waits to be filled in
            sheet.add(number, cells)
    return Roster([], [], list(sheet.teams.values()), sheet.persons, sheet.accounts)


def _flaw(cell: object, key: str) -> str | None:
    if not isinstance(cell, str):
        return "has become a date or time. Format the column as text, and type it again"
    if "\n" in cell.strip() and key not in REPEATABLE:
        return "has several lines. Is a quotation mark not closed?"
    return f"holds the error {cell}" if FORMULA_ERROR.match(cell) else None


def _columns(header: list[str], body: list[Row], file: str, faults: Faults) -> dict[int, str]:
    """The key that each column fills. Several with one key are joined in this order."""

    def cells(column: int) -> set[str]:
        return {str(row[column]).strip().lower() for row in body if column < len(row)} - {""}

    found = {column: meaning for column, it in enumerate(header) if (meaning := meaning_of(it))}
    first: dict[str, int] = {}
    for column, meaning in found.items():
        if first.setdefault(meaning, column) != column and meaning not in (*REPEATABLE, "groups"):
            both = f"{header[first[meaning]]!r} and {header[column]!r}"
            faults.add(file, f"the columns {both} mean the same. Remove or rename one")
    keys: dict[str, str | None] = {"team": "name", "team_name": "name", "room": "location"}
    if "team" in first and "id" not in first:
        is_number = all(map(str.isdigit, cells(first["team"]))) and len(_NAMING & set(first)) > 1
        keys["team"] = "id" if is_number or "team_name" in first else "name"
    elif "team" in first and "team_name" in first:
        keys["team"] = None
    names_teams = "team_name" in first or ("team" in first and keys["team"] == "name")
    own_name = "person" if names_teams else "name"
    keys |= {"name": own_name, "first_name": own_name, "last_name": own_name}
    if {"name", "first_name", "last_name"} <= set(first):
        keys["name"] = None
    if not (names_teams and {"name", "last_name"} & set(first)):
        keys["email"] = None
    if "status" in first and not cells(first["status"]) <= set(_STATUSES):
        keys["status"] = None
    keys["maybe_type"] = "type" if "username" in first and "type" not in first else None
    if "username" not in first:
        keys |= {"type": None, "ip": None}
        if "password" in first:
            faults.add(file, "has passwords, but no column Username")
    order = {"room": -1, "first_name": -1, "last_name": 1}
    columns = {
        column: key
        for column in sorted(found, key=lambda it: order.get(found[it], 0))
        if (key := keys.get(found[column], found[column]))
    }
    left = [repr(it) for column, it in enumerate(header) if it and column not in columns]
    if left:
        faults.note(file, f"these columns are left out: {', '.join(left)}")
    return columns


class _Sheet:
    def __init__(self, file: str, faults: Faults, has_persons: bool) -> None:
        self.teams: dict[str, TeamRecord] = {}
        self.persons: list[PersonRecord] = []
        self.accounts: list[AccountRecord] = []
        self._file, self._faults, self._has_persons = file, faults, has_persons
        self._rows: dict[str, int] = {}
        self._counts: Counter[tuple[str, str]] = Counter()

    def add(self, number: int, cells: dict[str, str]) -> None:
        def fields(**more: object) -> Fields:
            return Fields(cells | more, self._faults, self._file, f"row {number}: ")

        entry = fields(**status_flags(cells["status"].lower()) if "status" in cells else {})
        role = read_role(entry) if "type" in cells else "team"
        team_id = None
        if role == "team" and set(cells) <= {"id", "username", "password", "ip", "type"}:
            team_id = cells.get("id") or self._add_team(number, fields(name=cells.get("username")))
        elif role == "team":
            team_id = self._add_team(number, entry)
            self._add_persons(team_id, entry)
        if role and (role != "team" or {"username", "password"} & set(cells)):
            name = cells.get("person") or (None if team_id else cells.get("name"))
            account = read_account(fields(name=name), self._file, role, team_id)
            # A team's members may repeat its one account.
            last = self.accounts[-1] if self.accounts else None
            if not (last and last == msgspec.structs.replace(account, name=last.name)):
                self.accounts.append(account)

    def _add_team(self, number: int, entry: Fields) -> str:
        team = read_team(entry, needs_id=False)
        earlier = self.teams.setdefault(team.id, team)
        first = self._rows.setdefault(team.id, number)
        if earlier is not team and team.id != UNNUMBERED:
            pairs = zip(*map(msgspec.structs.astuple, (earlier, team)), strict=True)
            agrees = all(new is None or new == old for old, new in pairs)
            if not team.id.startswith(UNNUMBERED):
                if not agrees:
                    entry.fault("id", f"{team.id!r} is also that of row {first}")
            elif not (agrees and self._has_persons):
                entry.fault("name", f"{team.name!r} is also in row {first}. Add a column Id")
        return team.id

    def _add_persons(self, team_id: str, entry: Fields) -> None:
        listed = [("contestant", entry.get("person", values.text), entry.get("email", values.text))]
        for role, key in (("contestant", "members"), ("coach", "coaches")):
            written = entry.get(key, values.text) or ""
            names = re.split("[;\n]" if re.search("[;\n]", written) else ",", written)
            listed += [(role, name.strip(), None) for name in names]
        for role, name, email in listed:
            if name:
                self._counts[team_id, role] += 1
                place = f"{UNNUMBERED}{role}{self._counts[team_id, role]}"
                self.persons.append(PersonRecord(place, name, role, (team_id,), email=email))
