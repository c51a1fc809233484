"""A past contest's clarifications, from its package."""

from collections.abc import Container, Mapping
from typing import NamedTuple

import msgspec

from domserver.formats.history import reference
from domserver.formats.listings import Listings, identifier
from domserver.formats.long_lists import instant, read_each, storable

_Id = str | int


class _Clarification(msgspec.Struct, kw_only=True):
    id: _Id
    text: str
    time: str
    from_team_id: _Id | None = None
    to_team_id: _Id | None = None
    to_team_ids: list[_Id] | None = None
    to_group_ids: list[_Id] | None = None
    reply_to_id: _Id | None = None
    problem_id: _Id | None = None
    # Our own.
    category: str | None = None
    author: str | None = None
    open: bool | None = None


class PastClarification(NamedTuple):
    id: str
    sender: str | None
    recipient: str | None
    reply_to: str | None
    problem: str | None
    category: str | None
    text: str
    time: int
    author: str | None
    is_open: bool


def read_clarifications(
    listings: Listings, known: Mapping[str, Container[str]], members: Mapping[str, list[str]]
) -> list[PastClarification]:
    """One for each recipient. `members` has each group's teams."""
    found: dict[str, PastClarification] = {}
    unsaid: set[str] = set()  # whether they are open

    def optional(kind: str, value: _Id | None) -> str | None:
        return None if value is None else reference(known, kind, value)

    def add(entry: _Clarification, _text: msgspec.Raw) -> None:
        recipients = [entry.to_team_id]
        if entry.to_team_ids is not None or entry.to_group_ids is not None:
            groups = (members.get(str(group), ()) for group in entry.to_group_ids or ())
            named = (*(entry.to_team_ids or ()), *(team for teams in groups for team in teams))
            recipients = list(dict.fromkeys(map(str, named)))
        for place, recipient in enumerate([None] if entry.from_team_id else recipients):
            name = identifier(f"{str(entry.id)[-29:]}.{place}" if place else str(entry.id))
            if name in found:
                raise ValueError("its id is also that of an earlier one")
            found[name] = PastClarification(
                name,
                optional("team", entry.from_team_id),
                optional("team", recipient),
                None if entry.reply_to_id is None else str(entry.reply_to_id),
                optional("problem", entry.problem_id),
                entry.category and storable(entry.category),
                storable(entry.text),
                instant(entry.time),
                entry.author and storable(entry.author),
                entry.from_team_id is not None and entry.open is not False,
            )
            if entry.open is None:
                unsaid.add(name)

    name = "clarifications.json"
    read_each([(name, listings.path_of(name))], listings.faults, _Clarification, add)
    answered = unsaid & {it.reply_to for it in found.values() if not it.sender}
    return [
        it._replace(
            reply_to=it.reply_to if it.reply_to in found else None,
            is_open=it.is_open and it.id not in answered,
        )
        for it in found.values()
    ]
