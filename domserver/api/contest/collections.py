"""The collections of a contest.

Each takes the id that is asked for, if one is, so that it can fetch less. The route filters.
"""

from collections.abc import Callable, Iterable

from domserver.api.contest import objects
from domserver.api.contest.objects import Json
from domserver.auth.audience import Audience
from domserver.queries import contests, problems, submissions, teams
from domserver.queries.contests import ContestView
from judgehost.contract.verdicts import Verdict

Collection = Callable[[ContestView, Audience, str | None], Iterable[Json]]


def submission_number(written: str | None) -> int | None:
    """No submission has the number 0."""
    if written is None:
        return None
    return int(written) if written.isdecimal() and len(written) < 10 else 0


def _submissions(contest: ContestView, audience: Audience, wanted: str | None) -> Iterable[Json]:
    views = submissions.list_submissions(contest, audience, number=submission_number(wanted))
    return (objects.submission(contest, view) for view in views if view.in_time)


def _judgements(contest: ContestView, audience: Audience, wanted: str | None) -> Iterable[Json]:
    views = submissions.list_submissions(contest, audience, judgement_id=wanted)
    return (objects.judgement(contest, view) for view in views if view.in_time and view.verdict)


COLLECTIONS: dict[str, Collection] = {
    "judgement-types": lambda *_: map(objects.judgement_type, Verdict),
    "languages": lambda contest, *_: map(objects.language, contests.list_languages(contest)),
    "problems": lambda contest, audience, _: map(
        objects.problem, problems.list_problems(contest, audience)
    ),
    "groups": lambda contest, *_: (it._asdict() for it in teams.list_groups(contest)),
    "organizations": lambda contest, *_: (it._asdict() for it in teams.list_organizations(contest)),
    "teams": lambda contest, _, wanted: map(objects.team, teams.list_teams(contest, wanted)),
    "submissions": _submissions,
    "judgements": _judgements,
}
