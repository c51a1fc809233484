"""What a team's other submissions tell: its own library, and the way it lays out code."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from domserver.similarity.fingerprints import Program

_SAME_PROGRAM = 0.9  # of its fingerprints
_MIN_SIGNS = 4

# For each trait, the ways to do it.
_TRAITS = (
    {"indents with tabs": rb"^\t+\S", "indents with spaces": rb"^  +\S"},
    {"opens braces on a new line": rb"^[ \t]*\{\s*?$", "opens braces on the same line": rb"\) ?\{"},
    {"puts spaces around =": rb"[\w\]] = ", "puts no spaces around =": rb"[\w\]]=\w"},
)
_PATTERNS = [{way: re.compile(it, re.MULTILINE) for way, it in ways.items()} for ways in _TRAITS]

Style = tuple[str | None, ...]  # for each trait, the way that clearly prevails


def style_of(source: bytes) -> Style:
    def prevailing(ways: dict[str, re.Pattern[bytes]]) -> str | None:
        (less, _), (more, way) = sorted((len(it.findall(source)), way) for way, it in ways.items())
        return way if more >= _MIN_SIGNS * max(less, 1) else None

    return tuple(map(prevailing, _PATTERNS))


def without_library(program: Program, other_problems: Iterable[Program]) -> Program:
    """Drops what its owner also used to solve other problems, unless that was this very program."""
    own = np.ones(len(program.fingerprints), bool)
    for other in other_problems:
        reused = np.isin(program.fingerprints, other.fingerprints, assume_unique=True)
        if reused.sum() < _SAME_PROGRAM * len(reused):
            own &= ~reused
    return replace(program, fingerprints=program.fingerprints[own])
