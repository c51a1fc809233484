"""A ranking that takes one changed attempt in logarithmic time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from itertools import chain
from operator import add
from typing import Any, NamedTuple

from sortedcontainers import SortedList

from domserver.clock import MINUTE
from domserver.scoring.attempts import Attempt, Cell, Outcome, Total
from domserver.scoring.rules import Rules


class Row(NamedTuple):
    rank: int | None  # None for a guest
    team: int
    total: Total
    cells: Mapping[int, Cell]  # by problem, for those that the team has tried; never changed


@dataclass
class Statistics:
    """Of one problem."""

    solvers: int = 0
    judged: int = 0
    pending: int = 0

    def __add__(self, other: "Statistics") -> "Statistics":
        return Statistics(*map(add, astuple(self), astuple(other)))

    def add(self, cell: Cell, sign: int) -> None:
        self.solvers += sign * cell.solved
        self.judged += sign * cell.judged
        self.pending += sign * cell.pending


class Standings:
    def __init__(
        self,
        rules: Rules,
        teams: Sequence[int],
        attempts: Iterable[Attempt],
        guests: Collection[int] = frozenset(),
        paced: Callable[[Iterable[Any]], Iterable[Any]] = iter,
    ) -> None:
        """Teams that tie are listed in the order given. Guests are listed, but take no rank.

        Attempts of other teams, and on problems that the rules do not know, are ignored.
        The long loops go through `paced`.
        """
        self.rules = rules
        self.statistics = {problem: Statistics() for problem in rules.worth}
        self._guests = guests
        self._timeline: Counter[tuple[int, Outcome]] | None = None
        self._place_in_ties = {team: place for place, team in enumerate(teams)}
        self._attempts: dict[tuple[int, int], list[Attempt]] = defaultdict(list)
        self._cells: dict[int, dict[int, Cell]] = {team: {} for team in teams}
        for attempt in paced(filter(self._counts, attempts)):
            self._attempts[attempt.team, attempt.problem].append(attempt)

        contenders: dict[int, list[Attempt]] = {problem: [] for problem in rules.worth}
        for (team, problem), its_attempts in paced(self._attempts.items()):
            cell = self._cells[team][problem] = rules.cell(its_attempts)
            self.statistics[problem].add(cell, 1)
            if cell.contender and team not in guests:
                contenders[problem].append(cell.contender)
        self._contenders = {problem: SortedList(found) for problem, found in contenders.items()}
        self._totals = {
            team: rules.total(cells.values()) for team, cells in paced(self._cells.items())
        }
        self._listed = SortedList(map(self._entry, teams))
        self._listed_guests = SortedList(self._entry(team) for team in teams if team in guests)

    def __len__(self) -> int:
        return len(self._listed)

    def __contains__(self, team: int) -> bool:
        return team in self._cells

    def record(self, attempt: Attempt) -> bool:
        """Adds an attempt, or replaces the one with its number. False if that is no news."""
        team, problem = attempt.team, attempt.problem
        if not self._counts(attempt) or attempt in self._attempts[team, problem]:
            return False
        self._count_in_timeline(attempt)
        others = (it for it in self._attempts[team, problem] if it.number != attempt.number)
        attempts = self._attempts[team, problem] = [*others, attempt]
        old, new = self._cells[team].get(problem, Cell()), self.rules.cell(attempts)
        self.statistics[problem].add(old, -1)
        self.statistics[problem].add(new, 1)
        if old.contender and team not in self._guests:
            self._contenders[problem].remove(old.contender)
        if new.contender and team not in self._guests:
            self._contenders[problem].add(new.contender)

        lists = (self._listed, self._listed_guests) if team in self._guests else (self._listed,)
        for listed in lists:
            listed.remove(self._entry(team))
        self._cells[team] = {**self._cells[team], problem: new}
        self._totals[team] = self.rules.total(self._cells[team].values())
        for listed in lists:
            listed.add(self._entry(team))
        return True

    @contextmanager
    def with_results(self, attempts: Iterable[Attempt]) -> Iterator[None]:
        """Within the block, these stand in for the attempts with their numbers."""
        replaced = []
        try:
            for attempt in attempts:
                if old := self._recorded(attempt):
                    replaced.append(old)
                    self.record(attempt)
            yield
        finally:
            for old in reversed(replaced):
                self.record(old)

    def timeline(self) -> Counter[tuple[int, Outcome]]:
        """How many attempts have each outcome, by minute. Once asked for, it is kept current."""
        if self._timeline is None:
            attempts = chain.from_iterable(self._attempts.values())
            self._timeline = Counter((it.time // MINUTE, it.outcome) for it in attempts)
        return self._timeline

    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[Row]:
        return (
            Row(rank, team, self._totals[team], self._cells[team])
            for rank, team in self.ranks(start, stop)
        )

    def ranks(self, start: int = 0, stop: int | None = None) -> list[tuple[int | None, int]]:
        """Each row's rank and team. Only the first costs a search."""
        entries = list(self._listed.islice(start, stop))
        if not entries:
            return []
        found: list[tuple[int | None, int]] = []
        tied, rank = entries[0][:-2], self._rank_of(entries[0][:-2])
        above = start - self._listed_guests.bisect_left(entries[0])
        for entry in entries:
            if (order := entry[:-2]) != tied:
                tied, rank = order, above + 1
            if (team := entry[-1]) in self._guests:
                found.append((None, team))
            else:
                found.append((rank, team))
                above += 1
        return found

    def in_order(self, teams: Iterable[int]) -> list[int]:
        return sorted((team for team in teams if team in self._cells), key=self._entry)

    def row_of(self, team: int) -> Row:
        total = self._totals[team]
        rank = None if team in self._guests else self._rank_of(total.order)
        return Row(rank, team, total, self._cells[team])

    def place_of(self, team: int) -> int:
        """Its row's index."""
        return self._listed.bisect_left(self._entry(team))

    def first_on(self, problem: int) -> Attempt | None:
        """Nobody is first while an earlier attempt is pending."""
        contenders = self._contenders.get(problem)
        return (
            contenders[0] if contenders and contenders[0].outcome is not Outcome.PENDING else None
        )

    def first_to_solve(self) -> dict[int, Attempt]:
        """By problem."""
        return {it.problem: it for it in map(self.first_on, self._contenders) if it}

    def _rank_of(self, order: tuple[Any, ...]) -> int:
        return self._listed.bisect_left(order) - self._listed_guests.bisect_left(order) + 1

    def _recorded(self, attempt: Attempt) -> Attempt | None:
        known = self._attempts.get((attempt.team, attempt.problem), ())
        return next((it for it in known if it.number == attempt.number), None)

    def _count_in_timeline(self, attempt: Attempt) -> None:
        if self._timeline is not None:
            if old := self._recorded(attempt):
                self._timeline[old.time // MINUTE, old.outcome] -= 1
            self._timeline[attempt.time // MINUTE, attempt.outcome] += 1

    def _counts(self, attempt: Attempt) -> bool:
        return attempt.team in self._cells and attempt.problem in self.statistics

    def _entry(self, team: int) -> tuple[Any, ...]:
        return *self._totals[team].order, self._place_in_ties[team], team
