"""The JSON and YAML files at the top of a contest package."""

import re
from collections.abc import Container, Iterable
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

from judgehost.contract import values
from judgehost.contract.documents import DocumentError, read_document
from judgehost.contract.faults import Faults, Fields


def identifier(value: Any) -> str:
    written = values.text(value)
    if not re.fullmatch(r"(?![.-])[A-Za-z0-9_.-]{1,36}(?<!\.)", written):
        raise ValueError(
            f"{written!r} is not an id: up to 36 letters, digits, '_', '-' and '.', "
            "not starting with '-' or '.', nor ending with '.'"
        )
    return written


def refuse_misspelt_keys(fields: Fields) -> None:
    """Other tools add keys of their own, so only near misses of ours are faults."""
    for key in fields.unread():
        for meant in _close_matches(key, tuple(fields.asked_in_vain)):
            fields.fault(key, f"is not a known key. Did you mean {meant}?")


@lru_cache(maxsize=1024)  # every entry of a long list asks the same
def _close_matches(key: str, known: tuple[str, ...]) -> list[str]:
    return get_close_matches(key, known, 1, cutoff=0.85)


class Listings:
    def __init__(self, folder: Path, faults: Faults) -> None:
        self.faults = faults
        self._files = {path.name.lower(): path for path in folder.iterdir()}
        self._unreadable: set[str] = set()
        self._handed_out: list[Fields] = []

    def path_of(self, name: str) -> Path | None:
        return self._files.get(name)

    def file_of(self, kind: str) -> str | None:
        return next((path.name for path in self._paths(kind)), None)

    def ids(self, kind: str, found: Iterable[str]) -> Container[str] | None:
        """None if the file could not be read, so that nothing can be checked against it."""
        return None if kind in self._unreadable else set(found)

    def document(self, kind: str) -> Any:
        """Raises DocumentError after adding the fault, so that callers can stop reading."""
        first, *others = self._paths(kind)
        for other in others:
            self.faults.add(other.name, f"stands beside {first.name}. Keep only one of them")
        try:
            return read_document(first)
        except DocumentError as error:
            self.faults.add(first.name, str(error))
            self._unreadable.add(kind)
            raise

    def entries(self, kind: str, unique_key: str = "id") -> list[Fields]:
        if not (file := self.file_of(kind)):
            return []
        try:
            content = self.document(kind) or []
        except DocumentError:
            return []
        if isinstance(content, dict) and list(content) == [kind]:
            content = content[kind]
        if not isinstance(content, list):
            self.faults.add(file, f"expected a list of {kind}")
            return []
        entries = []
        places: dict[str, int] = {}
        for place, entry in enumerate(content, 1):
            if not entry:
                continue
            fields = Fields(entry, self.faults, file, f"entry {place}: ")
            name = fields.get(unique_key, values.text)
            if name and places.setdefault(name, place) != place:
                fields.fault(unique_key, f"{name!r} is also that of entry {places[name]}")
            entries.append(fields)
        self._handed_out += entries
        return entries

    def check_spelling(self) -> None:
        """Once all entries have been read."""
        for fields in self._handed_out:
            refuse_misspelt_keys(fields)

    def _paths(self, kind: str) -> list[Path]:
        names = (f"{kind}.{extension}" for extension in ("json", "yaml", "yml"))
        return [self._files[name] for name in names if name in self._files]
