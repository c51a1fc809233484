"""Reads roster files that come without a package, and tells what each holds."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from domserver.formats import roster as readers
from domserver.formats.listings import refuse_misspelt_keys
from domserver.formats.roster_records import Roster, TeamRecord
from domserver.formats.roster_sheets import NO_HEADER, header_of, read_sheet, rows_of_csv
from domserver.formats.roster_tsv import read_tsv
from domserver.formats.sheets import Row, xlsx_sheets
from judgehost.contract.documents import DocumentError, read_document, read_text
from judgehost.contract.faults import Faults, Fields

EXTENSIONS = (".xlsx", ".csv", ".tsv", ".txt", ".json", ".yaml", ".yml")
_TELLING_KEYS = {
    "accounts": {"username"},
    "persons": {"role"},
    "teams": {"group_ids", "organization_id", "display_name", "label", "organization"},
    "organizations": {"formal_name"},
    "groups": {"sortorder"},
}


def read_roster_files(paths: Iterable[Path], faults: Faults) -> Roster:
    """Raises PackageError with every fault."""
    roster = Roster()
    teams: dict[str, TeamRecord] = {}
    for path in paths:
        try:
            for part in _parts(path, faults):
                roster.extend(part)
                for team in part.teams or ():
                    twin = teams.setdefault(team.id, team)
                    if twin.name and team.name and twin.name != team.name:
                        names = f"{twin.name!r} and {team.name!r}"
                        faults.add(path.name, f"the teams {names} both have the id {team.id!r}")
        except DocumentError as error:
            faults.add(path.name, str(error))
    readers.refuse_twins(roster.accounts, faults)
    faults.raise_any()
    return roster


def _parts(path: Path, faults: Faults) -> list[Roster]:
    file, extension = path.name, path.suffix.lower()
    if extension not in EXTENSIONS:
        raise DocumentError("expected an xlsx, CSV, TSV, JSON or YAML file")
    if extension == ".xlsx":
        return _sheets(xlsx_sheets(path), file, faults)
    if extension in (".json", ".yaml", ".yml"):
        kind, entries = _listing(path, faults)
        roster = _records(kind, entries, file)
        for entry in entries:
            refuse_misspelt_keys(entry)
        return [roster]
    text = read_text(path)
    if found := read_tsv(text, file, faults):
        return [_records(*found, file)]
    return _sheets({"": rows_of_csv(text)}, file, faults)


def _sheets(sheets: dict[str, list[Row]], file: str, faults: Faults) -> list[Roster]:
    filled = {title: rows for title, rows in sheets.items() if any(map(any, rows))}
    parts = []
    for title, rows in filled.items():
        place = f"{file}: {title}" if len(filled) > 1 else file
        if header_of(rows)[0]:
            parts.append(read_sheet(rows, place, faults))
        else:
            faults.note(place, f"is left out, since it {NO_HEADER}")
    if not parts:
        raise DocumentError(NO_HEADER)
    return parts


def _listing(path: Path, faults: Faults) -> tuple[str, list[Fields]]:
    content = _team_lines(read_text(path)) or read_document(path) or []
    named = re.findall("group|organi[sz]ation|team|person|account", path.stem.lower())
    kind = f"{named[-1].replace('isation', 'ization')}s" if named else None
    if isinstance(content, dict) and len(content) == 1 and set(content) <= set(readers.KINDS):
        [(kind, content)] = content.items()
    if not isinstance(content, list):
        raise DocumentError("expected a list of teams, groups, organizations, persons or accounts")
    keys = {key.lower() for entry in content if isinstance(entry, dict) for key in entry}
    kind = kind or next((it for it, telling in _TELLING_KEYS.items() if keys & telling), None)
    if not kind:
        raise DocumentError(f"must say in its name what it holds, as in teams{path.suffix}")
    entries = [
        Fields(entry, faults, path.name, f"entry {place}: ")
        for place, entry in enumerate(content, 1)
        if entry
    ]
    return kind, entries


def _team_lines(text: str) -> dict[str, Any] | None:
    """The form before the Contest API: a line of `{"team": {...}}` for each."""
    if not text.startswith('{"team":{'):
        return None
    try:
        lines = filter(str.strip, text.split("\n"))
        return {"teams": [json.loads(line, parse_int=str)["team"] for line in lines]}
    except (ValueError, LookupError, TypeError, RecursionError):
        raise DocumentError('expected {"team": {...}} on every line') from None


def _records(kind: str, entries: list[Fields], file: str) -> Roster:
    if kind == "accounts":
        return Roster(accounts=readers.read_accounts(entries, file))
    read: Any = getattr(readers, f"read_{kind.removesuffix('s')}")
    records: dict[str, Any] = {}
    for entry in entries:
        record = read(entry)
        if records.setdefault(record.id, record) is not record and record.id:
            entry.fault("id", f"{record.id!r} is also that of an earlier one")
    parts: dict[str, Any] = {kind: list(records.values())}
    return Roster(**parts)
