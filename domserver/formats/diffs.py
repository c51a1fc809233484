"""Marks where a program's output differs from the answer."""

import re
from itertools import zip_longest
from typing import NamedTuple


class Line(NamedTuple):
    differs: bool
    pieces: list[tuple[str, bool]]  # each with whether it differs


def compare(output: str, answer: str) -> tuple[list[Line], list[Line]]:
    """Line by line and word by word, as answers are read. Spacing is not marked."""
    pairs = list(zip_longest(output.splitlines(), answer.splitlines()))
    return (
        [_marked(own, other or "") for own, other in pairs if own is not None],
        [_marked(own, other or "") for other, own in pairs if own is not None],
    )


def _marked(line: str, other: str) -> Line:
    if line.split() == other.split():
        return Line(False, [(line, False)])
    words = iter(other.split())
    pieces = re.findall(r"\s+|\S+", line)
    return Line(True, [(it, not it.isspace() and it != next(words, None)) for it in pieces])
