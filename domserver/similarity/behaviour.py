"""What the teams did around a flagged pair, in words. It orders cases, and never makes one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from domserver.clock import MINUTE
from domserver.similarity.fingerprints import Program, overlap
from domserver.similarity.habits import Style

_CLOSE = 15 * MINUTE
_REWRITTEN = 0.25  # of its fingerprints that an earlier try had
_MIN_HABIT = 2  # submissions to other problems
_MAX_ADDRESS_SHARE = 0.25  # of the teams; more means a site behind one router


@dataclass(frozen=True, slots=True)
class Entry:
    """A submission. Its program's owner is the team."""

    key: int
    team_name: str
    problem_key: int
    time: int
    address: str | None
    is_accepted: bool
    program: Program
    style: Style


class Sign(NamedTuple):
    weight: float  # added to the pair's score
    text: str


class History:
    def __init__(self, entries: Iterable[Entry]) -> None:
        """They come in the order in which they were submitted."""
        self._by_team: defaultdict[str, list[Entry]] = defaultdict(list)
        self._by_address: defaultdict[str, set[str]] = defaultdict(set)
        for entry in entries:
            self._by_team[entry.program.owner].append(entry)
            if entry.address:
                self._by_address[entry.address].add(entry.program.owner)

    def other_solutions(self, entry: Entry) -> list[Program]:
        """The team's last accepted program for each other problem."""
        solved = {it.problem_key: it.program for it in self._elsewhere(entry) if it.is_accepted}
        return list(solved.values())

    def signs(self, earlier: Entry | None, later: Entry) -> Iterator[Sign]:
        """`earlier` is None for an outside source."""
        if earlier:
            if (gap := later.time - earlier.time) <= _CLOSE:
                minutes = max(round(gap / MINUTE), 1)
                span = f"{minutes} minutes" if minutes > 1 else "a minute"
                yield Sign(0.1, f"They were submitted within {span} of each other.")
            yield from self._addresses(earlier, later)
            yield from self._habits(earlier)
        yield from self._tries(later)
        yield from self._habits(later)

    def _elsewhere(self, entry: Entry) -> list[Entry]:
        own = self._by_team[entry.program.owner]
        return [it for it in own if it.problem_key != entry.problem_key]

    def _addresses(self, one: Entry, other: Entry) -> Iterator[Sign]:
        ones, others = (
            {it.address for it in self._by_team[entry.program.owner] if it.address}
            for entry in (one, other)
        )
        if shared := sorted((len(self._by_address[it]), it) for it in ones & others):
            teams, address = shared[0]
            if teams <= max(2, _MAX_ADDRESS_SHARE * len(self._by_team)):
                rest = f"as did {teams - 2} more" if teams > 2 else "and no other team did"
                yield Sign(0.4 / teams, f"Both teams submitted from {address}, {rest}.")

    def _tries(self, entry: Entry) -> Iterator[Sign]:
        own = self._by_team[entry.program.owner]
        tries = [it for it in own if it.problem_key == entry.problem_key and it.key < entry.key]
        if not tries:
            yield Sign(0.05, f"{entry.team_name} had not tried the problem before.")
        elif all(overlap(entry.program, it.program) < _REWRITTEN for it in tries):
            yield Sign(0.1, f"It has little in common with what {entry.team_name} tried before.")

    def _habits(self, entry: Entry) -> Iterator[Sign]:
        others, language = self._elsewhere(entry), entry.program.language
        alike = [it for it in others if it.program.language == language]
        if len(others) >= _MIN_HABIT and not alike:
            yield Sign(0.15, f"{entry.team_name} used {language} for no other problem.")
        for trait, way in enumerate(entry.style):
            usual = [it.style[trait] for it in alike if it.style[trait]]
            if way and len(usual) >= _MIN_HABIT and way not in usual:
                yield Sign(0.05, f"Here {entry.team_name} {way}, and elsewhere it {usual[0]}.")
