"""The awards that one ranking's standings give."""

from collections.abc import Container, Iterable, Mapping
from itertools import groupby, takewhile
from typing import NamedTuple

from domserver.scoring.standings import Standings

MEDALS = ("gold", "silver", "bronze")


class Award(NamedTuple):
    id: str
    citation: str
    teams: list[int]


class Named(NamedTuple):
    id: str
    name: str


def awards_of(
    standings: Standings,
    problems: Mapping[int, Named],
    groups: Mapping[Named, Iterable[int]],
    without_medals: Container[int] = (),
) -> list[Award]:
    """Guests, and teams that have scored nothing, get none."""
    awards = [Award("winner", "Winner", _leaders(standings, (it.team for it in standings.rows())))]
    awards += _medals(standings, without_medals)
    firsts = standings.first_to_solve()
    awards += [
        Award(
            f"first-to-solve-{problem.id}",
            f"First to solve problem {problem.name}",
            [firsts[key].team] if key in firsts else [],
        )
        for key, problem in problems.items()
        if key in standings.statistics
    ]
    for group, members in groups.items():
        if ranked := standings.in_order(members):
            citation = f"Winner of {group.name}"
            awards.append(Award(f"group-winner-{group.id}", citation, _leaders(standings, ranked)))
    return awards


def _leaders(standings: Standings, in_order: Iterable[int]) -> list[int]:
    rows = (row for row in map(standings.row_of, in_order) if row.rank)
    first = next(rows, None)
    if first is None or not first.total.has_scored:
        return []
    return [first.team, *(row.team for row in takewhile(lambda it: it.rank == first.rank, rows))]


def _medals(standings: Standings, without_medals: Container[int]) -> list[Award]:
    options = standings.rules.options
    counts = (options.gold_medals, options.silver_medals, options.bronze_medals)
    eligible = (row for row in standings.rows() if row.rank and row.team not in without_medals)
    ties = groupby(takewhile(lambda row: row.total.has_scored, eligible), lambda row: row.rank)
    awards = []
    given = available = 0
    for metal, count in zip(MEDALS, counts, strict=True):
        available += count
        teams: list[int] = []
        # Teams that tie share the better medal, and leave fewer of the next.
        while given + len(teams) < available and (tie := next(ties, None)):
            teams += (row.team for row in tie[1])
        given += len(teams)
        if count:
            awards.append(Award(f"{metal}-medal", f"{metal.capitalize()} medal", teams))
    return awards
