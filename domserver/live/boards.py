"""A contest's standings as one audience sees them, kept in memory."""

from collections.abc import Callable, Collection, Hashable
from functools import cache, lru_cache
from typing import Any, TypeVar, cast

from cachetools import LRUCache
from pyuca import Collator

from domserver.auth.audience import Audience
from domserver.queries import visibility
from domserver.queries.contests import ContestView
from domserver.queries.problems import list_problems
from domserver.queries.submissions import list_attempts
from domserver.queries.teams import list_teams
from domserver.scoring.icpc import IcpcRules
from domserver.scoring.standings import Standings

T = TypeVar("T")


class Board:
    def __init__(self, contest: ContestView, audience: Audience, group_id: str | None) -> None:
        self.contest = contest
        self._audience = audience
        self._basis = _basis(contest, audience)
        self.problems = list_problems(contest, audience)
        ranked = [
            team
            for team in list_teams(contest)
            if not team.hidden and group_id in (None, *team.group_ids)
        ]
        ranked.sort(key=lambda team: _collation_key(team.shown_name))
        self.teams = {team.key: team for team in ranked}
        self.standings = Standings(
            IcpcRules(contest.penalty_minutes), list(self.teams), list_attempts(contest, audience)
        )
        self._derived: LRUCache[Hashable, Any] = LRUCache(64)

    def is_current(self, contest: ContestView) -> bool:
        """The start and the thaw follow the clock, whether or not their event has come."""
        return self._basis == _basis(contest, self._audience)

    def refresh(self, submission_keys: Collection[int]) -> None:
        for attempt in list_attempts(self.contest, self._audience, submission_keys):
            if self.standings.record(attempt):
                self._derived.clear()

    def derived(self, key: Hashable, build: Callable[[], T]) -> T:
        """Something made from the standings, such as a page, which is kept until they change."""
        if key not in self._derived:
            self._derived[key] = build()
        return cast(T, self._derived[key])


def _basis(contest: ContestView, audience: Audience) -> Hashable:
    return (
        contest.schedule,
        visibility.sees_problems(contest, audience),
        visibility.hidden_from(contest, audience),
    )


@cache
def _collator() -> Collator:
    return Collator()


@lru_cache(maxsize=200_000)
def _collation_key(name: str) -> tuple[int, ...]:
    return cast(tuple[int, ...], _collator().sort_key(name))
