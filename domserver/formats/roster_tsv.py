"""ICPC's groups.tsv, teams.tsv and accounts.tsv, whose columns go by position."""

import re
from typing import Any

from domserver.formats.sheets import FORMULA_ERROR, whole
from judgehost.contract.faults import Faults, Fields

_COLUMNS = {
    "groups": ("id", "name"),
    "teams": (
        *("id", "icpc_id", "group_ids", "name"),
        *("organization", "organization_short_name", "country", "organization_id"),
    ),
    "accounts": ("type", "name", "username", "password", "ip"),
    "userdata": ("type", "team_id", "name", "username", "password"),
}
_PLACEHOLDERS = ("null", "undefined", "XXX")
_CELL = re.compile(r'(?:^|\t)("(?:[^"]|"")*"(?=\t|$)|[^\t]*)')


def read_tsv(
    text: str, file: str, faults: Faults, expected: str | None = None
) -> tuple[str, list[Fields]] | None:
    """Its kind and entries, or None if it lacks the first line of such a file."""
    lines = [
        (number, _CELL.findall(line.rstrip("\t ")))
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip() and (not line.startswith("#") or FORMULA_ERROR.match(line))
    ]
    header = " ".join(lines[0][1]) if lines else ""
    if not (
        found := re.fullmatch(
            r"(?i)\W*(file_version|groups|teams|accounts|userdata)2?\W+\d\W*", header
        )
    ):
        return None
    rows = [(number, list(map(_unquoted, cells))) for number, cells in lines[1:]]
    form = found[1].lower()
    if form == "file_version":
        form = expected or _form_of([cells for _, cells in rows])
    kind = "accounts" if form == "userdata" else form
    if expected and kind != expected:
        faults.add(file, f"says that it holds {kind}, not {expected}")
        return expected, []
    entries = []
    places: dict[str, int] = {}
    for number, cells in rows:
        row = _row(form, cells)
        if len(cells) == 1:
            faults.add(file, f"line {number}: expected tabs between the columns")
            continue
        entries.append(entry := Fields(row, faults, file, f"line {number}: "))
        if row.get("id") and places.setdefault(row["id"], number) != number:
            entry.fault("id", f"{row['id']!r} is also that of line {places[row['id']]}")
    return kind, entries


def _unquoted(cell: str) -> str:
    """A spreadsheet quotes what it saves. A name such as `"Quoted" twice` stays as it is."""
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell) if cell.startswith('"') else None
    return quoted[1].replace('""', '"') if quoted else cell


def _form_of(rows: list[list[str]]) -> str:
    if all(len(cells) <= 2 for cells in rows):
        return "groups"
    is_account = any(cells[0].strip().lower() in ("team", "judge", "admin") for cells in rows)
    return "accounts" if is_account else "teams"


def _row(form: str, cells: list[str]) -> dict[str, Any]:
    row: dict[str, Any] = {
        key: cell if key == "password" else whole(key, cell.strip())
        for key, cell in zip(_COLUMNS[form], cells, strict=False)
        if key in ("name", "username", "password") or cell.strip() not in _PLACEHOLDERS
    }
    if form == "teams":
        row["id"] = row.get("id") or row.get("icpc_id")
        row["group_ids"] = row.get("group_ids", "").replace(",", " ")
        row["organization_id"] = re.sub("^INST-(U-)?", "", row.get("organization_id", ""))
    if form == "accounts" and (number := re.fullmatch(r"\D*(\d+)\D*", row.get("username", ""))):
        row["team_id"] = number[1].lstrip("0") or "0"
    return row
