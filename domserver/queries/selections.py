"""What the jury typed into a filter, checked so that a slip does not look like "there are none"."""

from collections.abc import Collection
from dataclasses import replace

from domserver.auth.audience import JURY
from domserver.errors import RefusedError
from domserver.queries.contests import ContestView, list_languages
from domserver.queries.judging import list_judgehosts
from domserver.queries.places import meant_place
from domserver.queries.teams import list_teams
from domserver.storage.selection import PENDING, REJECTED, Selection
from judgehost.contract.languages import all_languages
from judgehost.contract.problem import OUTPUT_LANGUAGE


def meant_problem_id(contest: ContestView, given: str) -> str:
    """`given` is an id or a label."""
    return meant_place(contest, JURY, given, ()).problem.id


def checked(contest: ContestView, selection: Selection) -> Selection:
    if selection.team and not list_teams(contest, selection.team):
        raise RefusedError(f"The contest has no team with the id {selection.team!r}.")
    if selection.language:
        own = (it.id for it in list_languages(contest))
        _require("language", selection.language, {*all_languages(), *own, OUTPUT_LANGUAGE})
    if selection.verdict:
        verdicts = {*contest.judgement_types, REJECTED, PENDING}
        _require("verdict", selection.verdict.upper(), verdicts)
    if selection.judgehost:
        _require("judgehost", selection.judgehost, [it.name for it in list_judgehosts()])
    if selection.problem:
        return replace(selection, problem=meant_problem_id(contest, selection.problem))
    return selection


def _require(noun: str, given: str, known: Collection[str]) -> None:
    if given not in known:
        listed = ", ".join(sorted(known)) or "none"
        raise RefusedError(f"There is no {noun} {given!r}. There are: {listed}.")
