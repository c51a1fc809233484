"""Deleting a contest or a problem. Teams, accounts and the audit log outlive both."""

from itertools import repeat
from typing import Any

from sqlalchemy import ColumnElement, delete, func, select

from domserver.actions import action
from domserver.actions.adjustments import find_part
from domserver.actions.contests import lock_contest, lock_for_change
from domserver.actions.timing import UnconfirmedError
from domserver.actions.versions import cancel_verification
from domserver.errors import ConflictError, NotFoundError
from domserver.progress import Progress, silently
from domserver.storage.base import db
from domserver.storage.models.contests import Contest
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.queue import Job
from domserver.storage.models.submissions import Mode, Submission
from domserver.storage.models.teams import Participation
from domserver.storage.purging import purge, purge_dependants
from domserver.storage.writing import Transaction

_BATCH = 500


def key_to_delete(contest_id: str) -> int:
    """Also of one whose import was cut short."""
    if key := db.session.scalar(select(Contest.id).filter_by(external_id=contest_id)):
        return key
    raise NotFoundError(f"There is no contest {contest_id!r}.")


@action
def withdraw_contest(tx: Transaction, contest_id: int, with_submissions: bool) -> None:
    """It is gone for everyone at once. `erase_contest` must follow."""
    contest = lock_contest(tx, contest_id)
    problems = tx.session.scalars(select(ContestProblem).filter_by(contest_id=contest_id)).all()
    keys = [problem.id for problem in problems]
    count = _count_submitted(tx, keys)
    said = f"{count:,} submission{'s' * (count != 1)}"
    if count and not with_submissions:
        raise UnconfirmedError(f"That would destroy {said}.")
    for problem in problems:
        cancel_verification(tx, problem)
    tx.session.execute(delete(Job).where(Job.contest_problem_id.in_(keys)))
    tx.log(EventKind.CONTEST, contest.external_id, contest_id)
    tx.log(EventKind.JOB, contest.external_id)
    tx.audit(contest_id, f"Deleted the contest {contest.external_id}, with {said}")
    # No id has a space, so this one is free for another contest.
    contest.external_id, contest.is_absent = f"{contest.external_id} (deleted {contest_id})", True
    contest.problemset = None


def erase_contest(contest_id: int, progress: Progress = silently) -> None:
    """In short transactions, so that a contest which runs meanwhile never waits."""
    problems = select(ContestProblem.id).filter_by(contest_id=contest_id).correlate(None)
    for model, chosen, title in (
        (Submission, Submission.contest_problem_id.in_(problems), "Deleting submissions"),
        (Participation, Participation.contest_id == contest_id, "Deleting teams"),
    ):
        batches = -(-(db.session.scalar(select(func.count()).where(chosen)) or 0) // _BATCH)
        for _ in progress(repeat(None, batches), batches, title):
            _erase_some(model, chosen)
    _erase_the_rest(contest_id)


@action
def _erase_some(tx: Transaction, model: Any, chosen: ColumnElement[bool]) -> None:
    keys = tx.session.scalars(select(model.id).where(chosen).limit(_BATCH)).all()
    purge(tx.session.connection(), model.__table__, model.id.in_(keys))


@action
def _erase_the_rest(tx: Transaction, contest_id: int) -> None:
    purge_dependants(tx.session.connection(), Contest.__table__, Contest.id == contest_id)


@action
def remove_problem(tx: Transaction, contest_id: int, name: str) -> None:
    lock_for_change(tx, contest_id)
    problem = find_part(tx, ContestProblem, contest_id, name)
    if _count_submitted(tx, [problem.id]):
        raise ConflictError(f"Problem {name} has submissions. Void it instead, which keeps them.")
    cancel_verification(tx, problem)
    purge(tx.session.connection(), ContestProblem.__table__, ContestProblem.id == problem.id)
    tx.log(EventKind.PROBLEM, name, contest_id)
    tx.audit(contest_id, f"Removed problem {name}")


def _count_submitted(tx: Transaction, problems: list[int]) -> int:
    """Practice counts too, but test runs do not."""
    chosen = (Submission.contest_problem_id.in_(problems), Submission.mode == Mode.SUBMIT)
    return tx.session.scalar(select(func.count()).where(*chosen)) or 0
