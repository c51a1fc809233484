"""A contest's standings as one audience sees them, kept in memory."""

import gc
import time
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, lru_cache
from itertools import islice, product
from typing import Any, NamedTuple, TypeVar, cast

from pyuca import Collator

from domserver.auth.audience import Audience
from domserver.errors import NotFoundError
from domserver.queries import visibility
from domserver.queries.contests import ContestView
from domserver.queries.problems import list_problems, rules_of
from domserver.queries.submissions import list_attempts
from domserver.queries.teams import GroupView, TeamView, list_teams
from domserver.scoring.attempts import Attempt
from domserver.scoring.awards import Award, Named, awards_of
from domserver.scoring.standings import Standings

T = TypeVar("T")

_PACE = 5000
_BREATH_S = 0.0001  # with none, the event loop would not look at its sockets


class Ranking(NamedTuple):
    number: int
    name: str
    standings: Standings


class Board:
    def __init__(
        self, contest: ContestView, audience: Audience, group_id: str | None = None
    ) -> None:
        """With a group, it has one ranking, of that group alone."""
        visibility.require_standings(contest, audience)
        self.contest = contest
        self._audience = audience
        self.is_frozen = visibility.is_frozen_for(contest, audience)
        self._basis = _basis(contest)
        self.problems = list_problems(contest, audience)
        self.rules = rules_of(contest, self.problems)
        self._derived: dict[Hashable, Any] = {}
        self._fixed: dict[Hashable, Any] = {}
        self._rendered: dict[Hashable, dict[int, Any]] = defaultdict(dict)
        with _without_garbage_collection():
            listed = [team for team in list_teams(contest) if team.is_listed]
            if group_id:
                listed = [team for team in listed if group_id in (it.id for it in team.groups)]
            order = {team.key: _collation_key(team.shown_name) for team in _paced(listed)}
            listed.sort(key=lambda team: order[team.key])
            self.teams = {team.key: team for team in listed}
            self._ranking_of = {team.key: 0 if group_id else team.ranking for team in listed}
            self.rankings = self._build_rankings()
            if len(self.teams) > _PACE:
                gc.freeze()  # or each full collection would stall the server for half a second

    def is_current(self, contest: ContestView) -> bool:
        """The start and the thaw follow the clock, whether or not their event has come."""
        return self._basis == _basis(contest)

    def refresh(self, submission_keys: Collection[int]) -> None:
        for attempt in list_attempts(self.contest, self._audience, submission_keys):
            if not (ranking := self.ranking_of(attempt.team)):
                continue
            was_first = ranking.standings.first_on(attempt.problem)
            if ranking.standings.record(attempt):
                self._derived.clear()
                first = ranking.standings.first_on(attempt.problem)
                changed = (attempt, *((was_first, first) if first != was_first else ()))
                for rendered, it in product(self._rendered.values(), filter(None, changed)):
                    rendered.pop(it.team, None)

    def ranking(self, number: int | None = None) -> Ranking:
        """Without a number, the main one."""
        if found := self.rankings.get(min(self.rankings) if number is None else number):
            return found
        raise NotFoundError(f"The contest has no ranking {number}.")

    def ranking_of(self, team: int) -> Ranking | None:
        return self.rankings[self._ranking_of[team]] if team in self._ranking_of else None

    def awards(self, ranking: Ranking) -> list[Award]:
        return self.derived(("awards", ranking.number), lambda: self._awards(ranking))

    def derived(self, key: Hashable, build: Callable[[], T]) -> T:
        """Something made from the standings, which is kept until they change."""
        return _kept(self._derived, 64, key, build)

    def fixed(self, key: Hashable, caller: Callable[[], T]) -> T:
        """Something that no result changes. A template gives it as the body of a `call`."""
        return _kept(self._fixed, 4096, key, caller)

    def rendered(
        self, ranks: Iterable[tuple[int | None, int]], render: Callable[["Board", int], T]
    ) -> list[tuple[int | None, T]]:
        """A team's row is rendered again only when it changes, so a verdict costs one row."""
        known = self._rendered[render]
        return [
            (rank, known.get(team) or known.setdefault(team, render(self, team)))
            for rank, team in ranks
        ]

    def standings_of(self, team: int) -> Standings:
        return self.rankings[self._ranking_of[team]].standings

    @cached_property
    def group_members(self) -> dict[GroupView, list[int]]:
        members = defaultdict(list)
        for team in self.teams.values():
            for group in team.groups:
                members[group].append(team.key)
        return dict(sorted(members.items()))

    @cached_property
    def organization_members(self) -> dict[Named, list[int]]:
        members = defaultdict(list)
        for team in self.teams.values():
            if team.organization_id:
                members[Named(team.organization_id, team.organization_name or "")].append(team.key)
        return dict(sorted(members.items(), key=lambda item: _collation_key(item[0].name)))

    def search(self, text: str) -> list[int]:
        wanted = _searchable(text)
        return [team for team, names in self._searchable_names if wanted in names]

    @cached_property
    def _searchable_names(self) -> list[tuple[int, str]]:
        def names(team: TeamView) -> str:
            return _searchable(f"{team.shown_name}\n{team.organization_name or ''}\n{team.label}")

        return [(team.key, names(team)) for team in self.teams.values()]

    @cached_property
    def _without_medals(self) -> set[int]:
        groups = self.group_members.items()
        return {team for group, members in groups if not group.wins_medals for team in members}

    def _awards(self, ranking: Ranking) -> list[Award]:
        awards = awards_of(
            ranking.standings,
            {problem.key: Named(problem.id, problem.label) for problem in self.problems},
            {Named(group.id, group.name): teams for group, teams in self.group_members.items()},
            self._without_medals,
        )
        if ranking is self.ranking():
            return awards
        return [
            Award(f"{it.id}-ranking-{ranking.number}", f"{it.citation} ({ranking.name})", it.teams)
            for it in awards
        ]

    def _build_rankings(self) -> dict[int, Ranking]:
        members: dict[int, list[int]] = defaultdict(list, {} if self.teams else {0: []})
        for team, number in self._ranking_of.items():
            members[number].append(team)
        attempts: dict[int | None, list[Attempt]] = defaultdict(list)
        for attempt in _paced(list_attempts(self.contest, self._audience)):
            attempts[self._ranking_of.get(attempt.team)].append(attempt)
        guests = {team.key for team in self.teams.values() if not team.is_ranked}

        def name_of(number: int) -> str:
            names = [group.name for group in self.group_members if group.ranking == number]
            return "Main ranking" if number == min(members) else ", ".join(names)

        return {
            number: Ranking(
                number,
                name_of(number),
                Standings(self.rules, teams, attempts[number], guests, _paced),
            )
            for number, teams in sorted(members.items())
        }


def _kept(known: dict[Hashable, Any], most: int, key: Hashable, build: Callable[[], T]) -> T:
    if key not in known:
        if len(known) >= most:
            del known[next(iter(known))]
        known[key] = build()
    return cast(T, known[key])


def _paced(items: Iterable[T]) -> Iterator[T]:
    """A large board takes seconds to build, in which submissions must still be answered."""
    rest = iter(items)
    while some := list(islice(rest, _PACE)):
        yield from some
        if len(some) == _PACE:
            time.sleep(_BREATH_S)


def _basis(contest: ContestView) -> Hashable:
    return contest.schedule, contest.options, contest.state, contest.has_own_starts


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """A large board is a million objects, which the collector would walk again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _searchable(text: str) -> str:
    """Without case or accents."""
    return "".join(
        char
        for char in unicodedata.normalize("NFKD", text.casefold())
        if not unicodedata.combining(char)
    )


@cache
def _collator() -> Collator:
    return Collator()


@lru_cache(maxsize=200_000)
def _collation_key(name: str) -> tuple[int, ...]:
    return cast(tuple[int, ...], _collator().sort_key(name))
