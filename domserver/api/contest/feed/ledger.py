"""Compares objects with what a feed has told of them, and collects the lines that it lacks."""

import time
from collections import defaultdict
from collections.abc import Container, Iterable
from typing import NamedTuple

import msgspec

from domserver.live.api_objects import Json
from domserver.storage.models.feeds import Line

Name = tuple[str, str | None]  # a kind and an id

_OBJECTS_IN_A_TURN = 2000
_SINGLETONS = ("contest", "state")
_SETUP_KINDS = {
    *_SINGLETONS,
    *("judgement-types", "languages", "problems"),
    *("groups", "organizations", "teams", "persons", "accounts"),
}
# Setup is sent before the rest, so only references within each of the two can get out of order.
_REFERENCES = {
    "teams": (("organization_id", "organizations"), ("group_ids", "groups")),
    "persons": (("team_ids", "teams"),),
    "judgements": (("submission_id", "submissions"),),
    "runs": (("judgement_id", "judgements"),),
    "clarifications": (("reply_to_id", "clarifications"),),
}


class Shown(NamedTuple):
    kind: str
    item: Json

    @property
    def name(self) -> Name:
        return self.kind, None if self.kind in _SINGLETONS else self.item["id"]

    def references(self) -> Iterable[Name]:
        for field, kind in _REFERENCES.get(self.kind, ()):
            ids = self.item.get(field) or ()
            yield from ((kind, it) for it in ([ids] if isinstance(ids, str) else ids))


class Ledger:
    def __init__(self, head: int) -> None:
        self.head = self._stored_head = head
        self._outdated: dict[tuple[int, Name], Line] = {}
        self._parts: dict[int, dict[Name, Line]] = defaultdict(dict)
        self._added: dict[int, Line] = {}

    @property
    def added(self) -> list[Line]:
        return list(self._added.values())

    def replaced_by(self, lines: Iterable[Line]) -> list[Line]:
        """The stored lines whose place these take."""
        keys = ((it.part, (it.kind, it.object_id)) for it in lines)
        return [self._outdated[key] for key in keys if key in self._outdated]

    def load(self, lines: Iterable[Line]) -> None:
        """All that is stored of some parts. What was said here before stands."""
        for line in lines:
            self._parts[line.part].setdefault((line.kind, line.object_id), line)

    def knows(self, part: int) -> bool:
        return bool(self._parts[part])

    def has_told(self, part: int, name: Name) -> bool:
        line = self._parts[part].get(name)
        return line is not None and line.data is not None

    def tell(self, part: int, objects: Iterable[Shown], team: str | None = None) -> None:
        """Each object must come after those that it refers to, and moves when they do."""
        lines = self._parts[part]
        for count, shown in enumerate(objects, 1):
            if count % _OBJECTS_IN_A_TURN == 0:
                time.sleep(0)  # lets other requests in
            name, data = shown.name, msgspec.json.encode(shown.item)
            line = lines.get(name)
            if (
                line is None
                or (line.data, line.team) != (data, team)
                or any(
                    it in lines and lines[it].position > line.position for it in shown.references()
                )
            ):
                self._add(part, name, team, data)

    def keep_only(self, part: int, kept: Container[Name]) -> None:
        """Deletes the part's other objects, each before those that it refers to."""
        gone = (it for name, it in self._parts[part].items() if it.data and name not in kept)
        for line in sorted(gone, reverse=True):
            self._add(part, (line.kind, line.object_id), line.team, None)

    def match(self, part: int, objects: list[Shown], team: str | None = None) -> None:
        self.keep_only(part, {it.name for it in objects})
        self.tell(part, objects, team)

    def _add(self, part: int, name: Name, team: str | None, data: bytes | None) -> None:
        if earlier := self._parts[part].get(name):
            if earlier.position > self._stored_head:
                del self._added[earlier.position]
            else:
                self._outdated[part, name] = earlier
        self.head += 1
        is_setup = data is not None and name[0] in _SETUP_KINDS
        line = Line(self.head, is_setup, part, *name, team, data)
        self._parts[part][name] = self._added[self.head] = line
