"""The collections of a contest, for both the addresses and the event feed."""

from collections.abc import Callable, Iterator, Mapping

import msgspec

from domserver.api.contest.dialects import MAIN_GROUP
from domserver.auth.audience import Audience
from domserver.live import api_objects as objects
from domserver.live.api_objects import Json
from domserver.live.hub import current_hub
from domserver.queries import contests, problems, teams
from domserver.queries.accounts import contest_accounts
from domserver.queries.awards import given_awards
from domserver.queries.clarifications import list_clarifications
from domserver.queries.contests import ContestView
from domserver.queries.run_results import runs_of
from domserver.queries.submissions import SubmissionView, list_submissions

# Values that the caller will filter by, which let a collection fetch less.
Hints = Mapping[str, str | None]
Collection = Callable[[ContestView, Audience], list[Json]]

# About how many objects are made between two chances for other requests.
CHUNK = 400


def _groups(contest: ContestView, _: Audience) -> list[Json]:
    groups = {it.id: objects.group(it) for it in teams.list_groups(contest)}
    groups.setdefault(MAIN_GROUP["id"], MAIN_GROUP)
    return list(groups.values())


def _teams(contest: ContestView, _: Audience) -> list[Json]:
    views = teams.list_teams(contest)
    main_ranking = min((it.ranking for it in views if it.is_listed), default=0)
    return [objects.team(view, main_ranking) for view in views]


def _awards(contest: ContestView, audience: Audience) -> list[Json]:
    given = given_awards(contest, audience)
    with current_hub().scoreboards.read(contest, audience) as board:
        return objects.awards(board, given)


# Each comes after those that it refers to.
SMALL: dict[str, Collection] = {
    "judgement-types": lambda contest, _: msgspec.to_builtins(
        list(contest.judgement_types.values())
    ),
    "languages": lambda contest, _: list(map(objects.language, contests.list_languages(contest))),
    "problems": lambda contest, audience: [
        objects.problem(contest, view) for view in problems.list_problems(contest, audience)
    ],
    "groups": _groups,
    "organizations": lambda contest, _: list(
        map(objects.organization, teams.list_organizations(contest))
    ),
    "teams": _teams,
    "persons": lambda *asker: list(map(objects.person, teams.list_persons(*asker))),
    "accounts": lambda *asker: list(map(objects.account, contest_accounts(*asker))),
    "clarifications": lambda *asker: list(map(objects.clarification, list_clarifications(*asker))),
    "awards": _awards,
}
LARGE = ("submissions", "judgements", "runs")


def chunk_size(contest: ContestView, audience: Audience, with_runs: bool) -> int:
    """In submissions. A run costs about a quarter of what they do."""
    listed = problems.list_problems(contest, audience) if with_runs and audience.is_jury else []
    return CHUNK // (1 + max((it.test_count for it in listed), default=0) // 4) + 1


def pages_of(
    kind: str, contest: ContestView, audience: Audience, hints: Hints
) -> Iterator[list[Json]]:
    if kind in SMALL:
        items = SMALL[kind](contest, audience)
        yield from (items[first : first + CHUNK] for first in range(0, len(items), CHUNK))
        return
    for views in _submissions_for(kind, contest, audience, hints):
        views = [view for view in views if view.in_time]
        if kind == "submissions":
            yield [objects.submission(contest, view) for view in views]
        elif kind == "judgements":
            yield [objects.judgement(contest, audience, it) for it in views if it.verdict]
        else:
            found = runs_of(audience, views)
            yield [
                run
                for view in views
                if view.key in found
                for run in objects.runs(contest, view, found[view.key])
            ]


def _submissions_for(
    kind: str, contest: ContestView, audience: Audience, hints: Hints
) -> Iterator[list[SubmissionView]]:
    if kind == "runs" and not audience.is_jury:
        return
    submission = hints.get("id" if kind == "submissions" else "submission_id")
    judgement = hints.get("id" if kind == "judgements" else "judgement_id")
    if kind == "runs" and (run := hints.get("id")):
        yield list_submissions(contest, audience, number=_number_in(run))
    elif kind != "runs" and submission:
        yield list_submissions(contest, audience, submission_id=submission)
    elif kind != "submissions" and judgement:
        yield list_submissions(contest, audience, judgement_id=judgement)
    else:
        first = _number_in(hints.get("first_id") or "") if kind == "runs" else 0
        size = chunk_size(contest, audience, with_runs=kind == "runs")
        while views := list_submissions(contest, audience, after=first - 1, oldest=size):
            yield views
            first = views[-1].number + 1


def _number_in(run_id: str) -> int:
    is_possible = run_id.isascii() and run_id.isdecimal() and len(run_id) < 20
    return int(run_id) // objects.RUN_IDS_PER_SUBMISSION if is_possible else 0
