"""A ranking that takes one changed attempt in logarithmic time."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sortedcontainers import SortedList

from domserver.scoring.icpc import Attempt, Cell, IcpcRules, Total


class Row(NamedTuple):
    rank: int
    team: int
    total: Total
    cells: Mapping[int, Cell]  # by problem, for those that the team has tried


class Standings:
    def __init__(self, rules: IcpcRules, teams: Sequence[int], attempts: Iterable[Attempt]) -> None:
        """Teams that tie are listed in the order given. Attempts of other teams are ignored."""
        self._rules = rules
        self._place_in_ties = {team: place for place, team in enumerate(teams)}
        self._attempts: dict[tuple[int, int], dict[int, Attempt]] = defaultdict(dict)
        self._cells: dict[int, dict[int, Cell]] = {team: {} for team in teams}
        self._contenders: dict[int, SortedList[Attempt]] = defaultdict(SortedList)
        self.solve_counts: Counter[int] = Counter()
        for attempt in attempts:
            if attempt.team in self._cells:
                self._attempts[attempt.team, attempt.problem][attempt.number] = attempt
        for team, problem in self._attempts:
            self._score_cell(team, problem)
        self._totals = {team: rules.total(cells.values()) for team, cells in self._cells.items()}
        self._ranking = SortedList(map(self._entry, teams))

    def __len__(self) -> int:
        return len(self._ranking)

    def record(self, attempt: Attempt) -> bool:
        """Adds an attempt, or replaces the one with its number. False if that is no news."""
        team = attempt.team
        known = self._attempts.get((team, attempt.problem), {}).get(attempt.number)
        if team not in self._cells or attempt == known:
            return False
        self._ranking.remove(self._entry(team))
        self._attempts[team, attempt.problem][attempt.number] = attempt
        self._score_cell(team, attempt.problem)
        self._totals[team] = self._rules.total(self._cells[team].values())
        self._ranking.add(self._entry(team))
        return True

    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[Row]:
        return (self._row(entry[-1]) for entry in self._ranking.islice(start, stop))

    def row_of(self, team: int) -> Row | None:
        return self._row(team) if team in self._cells else None

    def first_to_solve(self) -> dict[int, int]:
        """The team, by problem. Nobody is first while an earlier attempt is pending."""
        earliest = (contenders[0] for contenders in self._contenders.values() if contenders)
        return {attempt.problem: attempt.team for attempt in earliest if not attempt.is_pending}

    def _entry(self, team: int) -> tuple[int, ...]:
        return *self._totals[team].order, self._place_in_ties[team], team

    def _row(self, team: int) -> Row:
        total = self._totals[team]
        return Row(self._ranking.bisect_left(total.order) + 1, team, total, dict(self._cells[team]))

    def _score_cell(self, team: int, problem: int) -> None:
        old = self._cells[team].get(problem, Cell())
        new = self._cells[team][problem] = self._rules.cell(self._attempts[team, problem].values())
        if old.contender:
            self._contenders[problem].remove(old.contender)
        if new.contender:
            self._contenders[problem].add(new.contender)
        self.solve_counts[problem] += (new.solved_minute is not None) - (
            old.solved_minute is not None
        )
