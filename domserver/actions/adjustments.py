"""Who and what counts. Nothing is deleted, so each can be undone."""

from typing import TypeVar

from sqlalchemy import select

from domserver.actions import action
from domserver.actions.contests import lock_for_change
from domserver.errors import NotFoundError
from domserver.storage.models.contests import ContestLanguage, ContestPart
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.submissions import Submission
from domserver.storage.models.teams import Participation, TeamStatus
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
    change_status(tx, find_part(tx, Participation, contest_id, team), status)


def change_status(tx: Transaction, team: Participation, status: TeamStatus) -> None:
    """The contest must be locked for a change."""
    team.status = status
    tx.log(EventKind.TEAM, team.external_id, team.contest_id)
    tx.audit(team.contest_id, f"Set the status of team {team.external_id} to {status}")


@action
def set_voided(tx: Transaction, contest_id: int, problem: str, voided: bool) -> None:
    lock_for_change(tx, contest_id)
    find_part(tx, ContestProblem, contest_id, problem).voided = voided
    tx.log(EventKind.PROBLEM, problem, contest_id)
    tx.audit(contest_id, f"{'Voided' if voided else 'Restored'} problem {problem}")


@action
def set_ignored(tx: Transaction, contest_id: int, number: int, ignored: bool) -> None:
    lock_for_change(tx, contest_id)
    ignore(tx, find_submission(tx, contest_id, number), ignored)


def ignore(tx: Transaction, submission: Submission, ignored: bool) -> None:
    """The contest must be locked for a change."""
    submission.ignored = ignored
    tx.log(EventKind.SUBMISSION, submission.external_id or "", submission.contest_id, submission.id)
    tx.log(EventKind.STANDINGS, "", submission.contest_id)
    said = "Ignored submission {}" if ignored else "Let submission {} count again"
    tx.audit(submission.contest_id, said.format(submission.number))


def find_submission(tx: Transaction, contest_id: int, number: int) -> Submission:
    if found := tx.session.scalar(
        select(Submission).filter_by(contest_id=contest_id, number=number)
    ):
        return found
    raise NotFoundError(f"The contest has no submission {number}.")
