"""The collections of a contest.

Each takes the id that is asked for, if one is, so that it can fetch less. The route filters.
"""

from collections.abc import Callable, Iterable

import msgspec

from domserver.api.contest import objects
from domserver.api.contest.objects import Json
from domserver.auth.audience import Audience
from domserver.live.hub import current_hub
from domserver.queries import contests, problems, submissions, teams
from domserver.queries.contests import ContestView

Collection = Callable[[ContestView, Audience, str | None], Iterable[Json]]


def _submissions(contest: ContestView, audience: Audience, wanted: str | None) -> Iterable[Json]:
    views = submissions.list_submissions(contest, audience, submission_id=wanted)
    return (objects.submission(contest, view) for view in views if view.in_time)


def _judgements(contest: ContestView, audience: Audience, wanted: str | None) -> Iterable[Json]:
    views = submissions.list_submissions(contest, audience, judgement_id=wanted)
    return (objects.judgement(contest, view) for view in views if view.in_time and view.verdict)


def _awards(contest: ContestView, audience: Audience, _wanted: str | None) -> Iterable[Json]:
    with current_hub().scoreboards.read(contest, audience) as board:
        rankings = board.rankings.values()
        return [objects.award(board, it) for ranking in rankings for it in board.awards(ranking)]


COLLECTIONS: dict[str, Collection] = {
    "judgement-types": lambda contest, *_: msgspec.to_builtins(
        list(contest.judgement_types.values())
    ),
    "languages": lambda contest, *_: map(objects.language, contests.list_languages(contest)),
    "problems": lambda contest, audience, _: (
        objects.problem(contest, view) for view in problems.list_problems(contest, audience)
    ),
    "groups": lambda contest, *_: map(objects.group, teams.list_groups(contest)),
    "organizations": lambda contest, *_: (it._asdict() for it in teams.list_organizations(contest)),
    "teams": lambda contest, _, wanted: map(objects.team, teams.list_teams(contest, wanted)),
    "submissions": _submissions,
    "judgements": _judgements,
    "awards": _awards,
}
