"""Scores pairs of programs in one language by the fingerprints they share, rare ones most."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from domserver.similarity.fingerprints import Program

ALL_PAIRS_UP_TO = 1000  # programs; beyond, each is scored against its likeliest only
CANDIDATES = 100
_POSTINGS = 4000  # holders of its rarest fingerprints that a program looks through
_SMOOTHING = 5  # owners; among few, what all share may still be a copy
_MIN_WEIGHT = 15  # a program with less of its own is too plain to score 1

Numbers = NDArray[np.intp]
Weights = NDArray[np.float64]


@dataclass(frozen=True)
class Pairs:
    """Best first."""

    first: Numbers
    second: Numbers
    scores: Weights  # 0 to 1
    shared: Weights  # where a fingerprint that only the two have counts 1


def rank(programs: Sequence[Program], owners: Numbers, voices: Numbers) -> Pairs:
    """Every pair of different owners that shares anything.

    Owners are numbered from 0. A fingerprint is as common as the number of voices that have it.
    """
    index = _Index(programs, owners, voices)
    count = len(programs)
    keys, shares = [], []
    for one in range(count):
        others = np.arange(one + 1, count) if count <= ALL_PAIRS_UP_TO else index.candidates(one)
        others = others[owners[others] != owners[one]]
        weights = index.shared(one, others)
        others = others[weights > 0]
        keys.append(np.minimum(one, others) * count + np.maximum(one, others))
        shares.append(weights[weights > 0])
    pairs, places = np.unique(np.concatenate(keys), return_index=True)
    first, second = np.divmod(pairs, count)
    shared = np.concatenate(shares)[places]
    scores = np.minimum(shared / (index.norms[first] * index.norms[second]), 1)
    order = np.lexsort((-shared.round(6), -scores.round(6)))
    return Pairs(first[order], second[order], scores[order], shared[order])


class _Index:
    """The fingerprints of each program, and the programs of each fingerprint, as numbers."""

    def __init__(self, programs: Sequence[Program], owners: Numbers, voices: Numbers) -> None:
        self.owners = owners
        self.sizes = np.array([len(it.fingerprints) for it in programs])
        self.starts = self.sizes.cumsum() - self.sizes
        every = np.concatenate([it.fingerprints for it in programs])
        _, self.prints, self.counts = np.unique(every, return_inverse=True, return_counts=True)
        holders = np.repeat(np.arange(len(programs)), self.sizes)
        order = np.argsort(self.prints, kind="stable")
        self.holders = holders[order]
        self.places = np.argsort(order)  # of each entry of `prints` in `holders`
        self.ends = self.counts.cumsum()

        owner_count = owners.max() + 1
        having = np.bincount(np.unique(self.prints * owner_count + voices[holders]) // owner_count)
        field = owner_count + _SMOOTHING
        self.weights = np.log(field / np.maximum(having, 2)) / np.log(field / 2)
        totals = np.bincount(holders, self.weights[self.prints], len(programs))
        self.norms = np.sqrt(np.maximum(totals, _MIN_WEIGHT))
        self.marked = np.zeros(len(self.weights))

    def _entries(self, one: int) -> slice:
        return slice(self.starts[one], self.starts[one] + self.sizes[one])

    def candidates(self, one: int) -> Numbers:
        """Those that share most of its rarest fingerprints."""
        prints, places = self.prints[self._entries(one)], self.places[self._entries(one)]
        order = np.argsort(self.counts[prints], kind="stable")
        prints, places = prints[order], places[order]
        # Of a fingerprint that many have, its neighbours only: a large group still hangs together.
        low = np.maximum(places - CANDIDATES, self.ends[prints] - self.counts[prints])
        lengths = np.minimum(places + CANDIDATES, self.ends[prints]) - low
        lengths[lengths.cumsum() > _POSTINGS] = 0
        others, which = np.unique(self.holders[_ranges(low, lengths)], return_inverse=True)
        likeness = np.bincount(which, np.repeat(self.weights[prints], lengths)) / self.norms[others]
        likeness[self.owners[others] == self.owners[one]] = 0
        return others[np.argsort(-likeness, kind="stable")[:CANDIDATES]]

    def shared(self, one: int, others: Numbers) -> Weights:
        prints = self.prints[self._entries(one)]
        self.marked[prints] = self.weights[prints]
        sizes = self.sizes[others]
        found = self.marked[self.prints[_ranges(self.starts[others], sizes)]]
        self.marked[prints] = 0
        sums = np.bincount(np.repeat(np.arange(len(others)), sizes), found, len(others))
        return sums.astype(np.float64)


def _ranges(starts: Numbers, lengths: Numbers) -> Numbers:
    """The numbers of several ranges, one after another."""
    shifts: Numbers = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
    return shifts + np.arange(len(shifts))
