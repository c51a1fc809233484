"""Finds the stretches of two programs that match."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from domserver.similarity.fingerprints import NO_HASHES, RUN, Hashes, runs
from domserver.similarity.tokens import Tokens

_MAX_REPEATS = 20  # places of one run that are tried


class Passage(NamedTuple):
    first: tuple[int, int]  # its first and last line, from 0
    second: tuple[int, int]
    tokens: int


def passages(one: Tokens, other: Tokens, ignored: Hashes = NO_HASHES) -> list[Passage]:
    """In the first program's order. Longer matches take their tokens first."""
    places = defaultdict(list)
    starts, hashes = runs(other)
    counted = ~np.isin(hashes, ignored)
    for start, run in zip(starts[counted].tolist(), hashes[counted].tolist(), strict=True):
        places[run].append(start)
    # The length of each match so far, by where its last run starts in both.
    ends: dict[tuple[int, int], int] = {}
    for start, run in zip(*(it.tolist() for it in runs(one)), strict=True):
        for place in places.get(run, [])[:_MAX_REPEATS]:
            ends[start, place] = ends.pop((start - 1, place - 1), RUN - 1) + 1

    found = []
    taken, taken_other = bytearray(len(one.symbols)), bytearray(len(other.symbols))
    for (start, place), length in sorted(ends.items(), key=lambda it: -it[1]):
        start, place = start + RUN - length, place + RUN - length
        while length and (taken[start] or taken_other[place]):
            start, place, length = start + 1, place + 1, length - 1
        while length and (taken[start + length - 1] or taken_other[place + length - 1]):
            length -= 1
        if length >= RUN:
            taken[start : start + length] = taken_other[place : place + length] = b"\1" * length
            found.append(Passage(_span(one, start, length), _span(other, place, length), length))
    return sorted(found)


def _span(tokens: Tokens, start: int, length: int) -> tuple[int, int]:
    lines = tokens.lines[start : start + length]
    return int(lines.min()), int(lines.max())
