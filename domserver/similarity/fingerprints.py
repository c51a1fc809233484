"""Hashes runs of tokens, and winnows them (Schleimer, Wilkerson and Aiken, 2003)."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from domserver.similarity.tokens import Tokens

RUN = 8  # tokens
_MIXER = np.uint64(0x9E3779B97F4A7C15)

Hashes = NDArray[np.uint64]
NO_HASHES: Hashes = np.zeros(0, np.uint64)


@dataclass(frozen=True)
class Program:
    owner: str  # programs of one owner are not compared, and count once towards an idiom
    language: str
    fingerprints: Hashes  # sorted, each once
    is_outside: bool = False  # no team wrote it


def overlap(one: Program, other: Program) -> float:
    """The share of the first one's fingerprints that the other has too."""
    shared = np.intersect1d(one.fingerprints, other.fingerprints, assume_unique=True)
    return len(shared) / max(len(one.fingerprints), 1)


def runs(tokens: Tokens) -> tuple[NDArray[np.intp], Hashes]:
    """Where each run starts, and its hash. None crosses from one function into another.

    A hash tells which of the run's names are the same, and not what they are.
    """
    count = max(len(tokens.symbols) - RUN + 1, 0)
    hashes = np.zeros(count, np.uint64)
    for offset in range(RUN):
        gaps = tokens.gaps[offset : offset + count]
        hashes = (
            hashes + tokens.symbols[offset : offset + count] + gaps * (gaps <= offset)
        ) * _MIXER
        hashes ^= hashes >> np.uint64(32)
    starts = np.flatnonzero(tokens.functions[:count] == tokens.functions[RUN - 1 :])
    return starts, hashes[starts]


def all_runs(programs: Iterable[Tokens]) -> Hashes:
    return np.unique(np.concatenate([NO_HASHES, *(runs(it)[1] for it in programs)]))


def fingerprint(owner: str, tokens: Tokens, ignored: Hashes = NO_HASHES) -> Program:
    """Keeps the lesser of each two neighbouring runs, so `RUN + 1` shared tokens always show."""
    starts, hashes = runs(tokens)
    kept = np.minimum(hashes[:-1], hashes[1:])[np.diff(starts) == 1]
    return Program(owner, tokens.language, np.setdiff1d(kept, ignored))
