"""The order in which a ceremony reveals results: from the bottom up, left to right."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from domserver.scoring.attempts import Attempt
from domserver.scoring.standings import Row, Standings


class Reveal(NamedTuple):
    problem: int
    row: Row  # afterwards
    place: int  # to which the row moves


class Settle(NamedTuple):
    """The team has nothing left to reveal, and nor has any below it."""

    team: int


def reveal(
    standings: Standings, withheld: Iterable[Attempt], problems: Sequence[int]
) -> Iterator[Reveal | Settle]:
    """Records the withheld attempts in `standings`, a cell at a time."""
    hidden: dict[int, dict[int, list[Attempt]]] = defaultdict(lambda: defaultdict(list))
    for attempt in withheld:
        if attempt.problem in standings.statistics:
            hidden[attempt.team][attempt.problem].append(attempt)
    settled = set()
    place = len(standings) - 1
    while place >= 0:
        [row] = standings.rows(place, place + 1)
        if cells := hidden.get(row.team):
            problem = min(cells, key=problems.index)
            for attempt in cells.pop(problem):
                standings.record(attempt)
            after = standings.row_of(row.team)
            # Tries that come after a solve were never shown, and change nothing.
            if after.cells != row.cells:
                yield Reveal(problem, after, standings.place_of(row.team))
            # A team can also fall, where its last submission counts.
            place = max(place, standings.place_of(row.team))
            continue
        if row.team not in settled:
            settled.add(row.team)
            yield Settle(row.team)
        place -= 1
