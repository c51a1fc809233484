"""What changed between two tries of a team."""

import difflib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from judgehost.contract.messages import SourceFile

# Comparing takes quadratic time at worst.
MAX_LINES = 2000


class Line(NamedTuple):
    sign: str  # "+", "-", " ", or "@" for a heading
    text: str


def differences(old: Sequence[SourceFile], new: Sequence[SourceFile]) -> list[Line] | None:
    """None if they are too long to compare. Two lone files are compared whatever their names."""
    if max(sum(it.content.count(b"\n") for it in files) for files in (old, new)) > MAX_LINES:
        return None
    before, after = ({it.name: it.content for it in files} for files in (old, new))
    if len(old) == len(new) == 1:
        before = {new[0].name: old[0].content}
    return [
        line
        for name in sorted(before | after)
        for line in _compare(name, before.get(name, b""), after.get(name, b""))
    ]


def _compare(name: str, old: bytes, new: bytes) -> Iterator[Line]:
    before, after = (
        [
            line.rstrip("\r")
            for line in it.decode("utf-8-sig", "replace").removesuffix("\n").split("\n")
        ]
        if it
        else []
        for it in (old, new)
    )
    for group in difflib.SequenceMatcher(None, before, after).get_grouped_opcodes():
        yield Line("@", f"{name}, line {group[0][3] + 1}")
        for kind, start, end, new_start, new_end in group:
            yield from (Line(" " if kind == "equal" else "-", it) for it in before[start:end])
            if kind != "equal":
                yield from (Line("+", it) for it in after[new_start:new_end])
