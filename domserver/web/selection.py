"""The filter that the jury's list and the rejudge form share."""

from typing import Any

from flask import request

from domserver.auth.audience import JURY
from domserver.errors import RefusedError
from domserver.formats.times import parse_span
from domserver.queries.contests import ContestView, list_languages
from domserver.queries.judging import list_judgehosts
from domserver.queries.problems import list_problems
from domserver.queries.selections import checked
from domserver.queries.teams import list_teams
from domserver.storage.selection import MARKS, PENDING, REJECTED, Selection
from judgehost.contract import values

MAX_SUGGESTED_TEAMS = 1000


_PARSERS: dict[str, Any] = {
    **dict.fromkeys(("problem", "team", "language", "verdict", "judgehost"), values.text),
    "mark": values.one_of(*MARKS),
    "since": parse_span,
    "until": parse_span,
}


def written_filter() -> dict[str, str]:
    return {name: text for name in _PARSERS if (text := request.values.get(name, "").strip())}


def requested_selection(contest: ContestView) -> Selection:
    given = {}
    for name, text in written_filter().items():
        try:
            given[name] = _PARSERS[name](text)
        except ValueError as error:
            raise RefusedError(f"{name.capitalize()}: {error}.") from None
    return checked(contest, Selection(**given))


def filter_choices(contest: ContestView) -> dict[str, list[tuple[str, str]]]:
    verdicts = [(it.id, it.name) for it in contest.judgement_types.values()]
    return {
        "problem": [(it.id, f"{it.label}: {it.name}") for it in list_problems(contest, JURY)],
        "team": [(it.id, it.shown_name) for it in list_teams(contest, limit=MAX_SUGGESTED_TEAMS)],
        "language": [(it.id, it.name) for it in list_languages(contest)],
        "verdict": [*verdicts, (REJECTED, "Any but accepted"), (PENDING, "Pending")],
        "judgehost": [(it.name, it.name) for it in list_judgehosts()],
        "mark": list(MARKS.items()),
    }
