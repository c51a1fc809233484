"""Collects what is wrong with a package, so that one attempt lists all of it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, Self, TypeVar

T = TypeVar("T")


class PackageError(Exception):
    def __init__(self, faults: list[str]) -> None:
        super().__init__("\n".join(faults))
        self.faults = faults


@dataclass(frozen=True)
class Faults:
    """Faults refuse a package. Notes do not."""

    folder: str = ""
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def within(self, folder: str) -> Self:
        return type(self)(f"{self.folder}{folder}/", self.faults, self.notes)

    def add(self, file: str, message: str) -> None:
        self.faults.append(f"{self.folder}{file}: {message}")

    def note(self, file: str, message: str) -> None:
        self.notes.append(f"{self.folder}{file}: {message}")

    def raise_any(self) -> None:
        if self.faults:
            raise PackageError(list(dict.fromkeys(self.faults)))


class Fields:
    """The keys of one mapping in a file. A bad value becomes a fault, and reading goes on."""

    def __init__(self, content: Any, faults: Faults, file: str, place: str = "") -> None:
        self._faults, self._file, self._place = faults, file, place
        self._values: dict[str, Any] = {}
        self._unread: set[str] = set()
        self.asked_in_vain: list[str] = []
        if not isinstance(content, dict | None):
            faults.add(file, f"{place}expected keys with values")
        elif content:
            for written, value in content.items():
                key = written.strip().lower().replace("-", "_")
                if self._values.setdefault(key, value) != value:
                    self.fault(key, "is given twice, with different values")
            self._unread = set(self._values)

    def fault(self, key: str, message: str) -> None:
        self._faults.add(self._file, f"{self._place}{key}: {message}")

    def note(self, key: str, message: str) -> None:
        self._faults.note(self._file, f"{self._place}{key}: {message}")

    def has(self, key: str) -> bool:
        return self._values.get(key) not in (None, "")

    def is_blank(self, key: str) -> bool:
        return self._values.get(key) == ""

    def get(self, key: str, parse: Callable[[Any], T], *older_keys: str) -> T | None:
        """`parse` raises ValueError to say what is wrong."""
        self._unread -= {key, *older_keys}
        given = next((name for name in (key, *older_keys) if self.has(name)), None)
        if given is None:
            self.asked_in_vain.append(key)
            return None
        try:
            return parse(self._values[given])
        except ValueError as error:
            self.fault(given, str(error))
            return None

    def require(self, key: str, parse: Callable[[Any], T], *older_keys: str) -> T | None:
        if not any(map(self.has, (key, *older_keys))):
            self.fault(key, "is missing")
        return self.get(key, parse, *older_keys)

    def nested(self, key: str) -> "Fields":
        content = self.get(key, lambda value: value)
        return Fields(content, self._faults, self._file, f"{self._place}{key}: ")

    def unread(self) -> list[str]:
        return sorted(self._unread)

    def refuse_unread(self, harmless: Collection[str] = ()) -> None:
        for key in self.unread():
            if key not in harmless:
                close = get_close_matches(key, [*self.asked_in_vain, *harmless], 1)
                hint = f" Did you mean {close[0]}?" if close else ""
                self.fault(key, f"is not a key that the format has here.{hint}")
