"""Who and what counts. Nothing is deleted, so each can be undone."""

from typing import TypeVar

from sqlalchemy import select

from domserver.actions import action
from domserver.actions.contests import lock_for_change
from domserver.errors import NotFoundError
from domserver.storage.models import (
    ContestLanguage,
    ContestPart,
    ContestProblem,
    EventKind,
    Participation,
    TeamStatus,
)
from domserver.storage.writing import Transaction

Part = TypeVar("Part", bound=ContestPart)

_NOUNS = {Participation: "team", ContestProblem: "problem", ContestLanguage: "language"}


def find_part(tx: Transaction, model: type[Part], contest_id: int, external_id: str) -> Part:
    query = select(model).filter_by(contest_id=contest_id, external_id=external_id)
    if "\0" not in external_id and (found := tx.session.scalar(query)):
        return found
    raise NotFoundError(f"The contest has no {_NOUNS[model]} {external_id!r}.")


@action
def set_team_status(tx: Transaction, contest_id: int, team: str, status: TeamStatus) -> None:
    """Whatever its status, a team can submit and is judged."""
    lock_for_change(tx, contest_id)
    find_part(tx, Participation, contest_id, team).status = status
    tx.log(EventKind.TEAM, team, contest_id)


@action
def set_voided(tx: Transaction, contest_id: int, problem: str, voided: bool) -> None:
    lock_for_change(tx, contest_id)
    find_part(tx, ContestProblem, contest_id, problem).voided = voided
    tx.log(EventKind.PROBLEM, problem, contest_id)
