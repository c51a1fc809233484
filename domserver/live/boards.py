"""A contest's standings as one audience sees them, kept in memory."""

import gc
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar, cast

from cachetools import LRUCache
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
        self._derived: LRUCache[Hashable, Any] = LRUCache(64)
        # For whoever renders rows. Unlike `derived`, it outlives changes of the standings.
        self.row_cache: dict[int, Any] = {}
        with _without_garbage_collection():
            listed = [team for team in list_teams(contest) if team.is_listed]
            if group_id:
                listed = [team for team in listed if group_id in (it.id for it in team.groups)]
            listed.sort(key=lambda team: _collation_key(team.shown_name))
            self.teams = {team.key: team for team in listed}
            self._ranking_of = {team.key: 0 if group_id else team.ranking for team in listed}
            self.rankings = self._build_rankings()

    def is_current(self, contest: ContestView) -> bool:
        """The start and the thaw follow the clock, whether or not their event has come."""
        return self._basis == _basis(contest)

    def refresh(self, submission_keys: Collection[int]) -> None:
        for attempt in list_attempts(self.contest, self._audience, submission_keys):
            if (ranking := self.ranking_of(attempt.team)) and ranking.standings.record(attempt):
                self._derived.clear()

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
        if key not in self._derived:
            self._derived[key] = build()
        return cast(T, self._derived[key])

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
        for attempt in list_attempts(self.contest, self._audience):
            attempts[self._ranking_of.get(attempt.team)].append(attempt)
        guests = {team.key for team in self.teams.values() if not team.is_ranked}

        def name_of(number: int) -> str:
            names = [group.name for group in self.group_members if group.ranking == number]
            return "Main ranking" if number == min(members) else ", ".join(names)

        return {
            number: Ranking(
                number, name_of(number), Standings(self.rules, teams, attempts[number], guests)
            )
            for number, teams in sorted(members.items())
        }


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
