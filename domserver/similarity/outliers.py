"""Flags the pairs that stand out among one problem's programs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from domserver.similarity.fingerprints import Program, overlap
from domserver.similarity.grouping import Groups
from domserver.similarity.ranking import Numbers, Pairs, Weights, rank

MIN_SHARED = 25  # fingerprints' weight; less is too little to tell a copy by
_HONEST_RANK = 3  # an owner's third closest match is seldom a copy
_DEVIATIONS = 4
_LIMITS = (0.3, 0.9)
_PRIOR, _PRIOR_OWNERS = 0.55, 6  # the threshold where there is no distribution to speak of
_RESEMBLES = 0.5  # of an outside source's fingerprints
_FLAGS_EACH = 3  # in a large group, not every pair is worth a look


class Flag(NamedTuple):
    first: int
    second: int
    score: float


@dataclass(frozen=True)
class Field:
    """The programs in one language. Pairs and flags number them as they were given."""

    language: str
    pairs: Pairs
    closest: Weights  # each owner's best score
    threshold: float
    flags: list[Flag]  # best first, and one for two owners


def compare(programs: Sequence[Program]) -> Iterator[Field]:
    languages = defaultdict(list)
    for number, program in enumerate(programs):
        languages[program.language].append(number)
    for language, members in languages.items():
        present = [programs[it] for it in members]
        _, owners = np.unique([it.owner for it in present], return_inverse=True)
        voices = _voices(present, owners)
        pairs = rank(present, owners, voices)
        best = _best_between_owners(pairs, owners)
        matches = _closest_matches(pairs, owners, best)
        threshold = _threshold(np.delete(matches[:, -1], owners[voices != owners]))
        outside = owners[[it.is_outside for it in present]]
        numbers = np.array(members)
        pairs = Pairs(numbers[pairs.first], numbers[pairs.second], pairs.scores, pairs.shared)
        flagged = np.flatnonzero((pairs.scores >= threshold) & (pairs.shared >= MIN_SHARED))
        columns = (it[flagged].tolist() for it in (pairs.first, pairs.second, pairs.scores))
        flags = _worth_a_look(map(Flag, *columns), programs)
        yield Field(language, pairs, np.delete(matches[:, 0], outside), threshold, flags)


def _voices(programs: Sequence[Program], owners: Numbers) -> Numbers:
    """Whom each counts for when idioms are found. However many take a leak, it is no idiom."""
    voices = owners.copy()
    for source, owner in zip(programs, owners, strict=True):
        if source.is_outside:
            voices[[overlap(source, it) >= _RESEMBLES for it in programs]] = owner
    return voices


def _best_between_owners(pairs: Pairs, owners: Numbers) -> Numbers:
    ones, others = np.sort([owners[pairs.first], owners[pairs.second]], axis=0)
    return np.sort(np.unique(ones * len(owners) + others, return_index=True)[1])


def _closest_matches(pairs: Pairs, owners: Numbers, best: Numbers) -> Weights:
    """A row for each owner, of its best scores with different others."""
    sides = np.column_stack([owners[pairs.first[best]], owners[pairs.second[best]]]).ravel()
    order = np.argsort(sides, kind="stable")
    sides, scores = sides[order], np.repeat(pairs.scores[best], 2)[order]
    ranks = np.arange(len(sides)) - np.searchsorted(sides, sides)
    kept = ranks < _HONEST_RANK
    matches = np.zeros((owners.max() + 1, _HONEST_RANK))
    matches[sides[kept], ranks[kept]] = scores[kept]
    return matches


def _threshold(honest: Weights) -> float:
    """The spread is that of the lower half, which copies do not widen."""
    if len(honest) <= _HONEST_RANK:
        return _PRIOR
    quartile, median = np.quantile(honest, (0.25, 0.5))
    own = np.clip(median + _DEVIATIONS * (median - quartile) / 0.6745, *_LIMITS)
    trust = len(honest) - _HONEST_RANK
    return float((own * trust + _PRIOR * _PRIOR_OWNERS) / (trust + _PRIOR_OWNERS))


def _worth_a_look(flags: Iterable[Flag], programs: Sequence[Program]) -> list[Flag]:
    """Each owner's best few, and all that hold a group together."""
    groups: Groups[str] = Groups()
    counts: Counter[str] = Counter()
    kept: dict[frozenset[str], Flag] = {}
    for flag in flags:
        one, other = programs[flag.first].owner, programs[flag.second].owner
        if frozenset((one, other)) not in kept and (
            groups.join(one, other) or min(counts[one], counts[other]) < _FLAGS_EACH
        ):
            kept[frozenset((one, other))] = flag
            counts.update((one, other))
    return list(kept.values())
