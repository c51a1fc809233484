"""Making a judgement the current one, which is when anyone but the jury can learn of it."""

import secrets
from typing import Any, NamedTuple

from sqlalchemy import insert, select, update

from domserver.storage.models.contests import Contest
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.submissions import Judgement, Submission
from domserver.storage.writing import Transaction

_NEW_JUDGEMENT = insert(Judgement).returning(Judgement.id)


class Stored(NamedTuple):
    id: int
    external_id: str


def lock_submission(tx: Transaction, key: int) -> None:
    """Before its judgements are looked at for a change. Contests and jobs are locked earlier."""
    tx.session.execute(select(Submission.id).filter_by(id=key).with_for_update(key_share=True))


def new_judgement(tx: Transaction, /, is_current: bool = False, **columns: Any) -> Stored:
    judgement_id = secrets.token_hex(12)
    columns |= {"external_id": judgement_id, "is_current": is_current, "ended": tx.now}
    return Stored(tx.connection.execute(_NEW_JUDGEMENT, columns).scalar_one(), judgement_id)


def publish(tx: Transaction, contest_id: int | None, judgement: Judgement) -> None:
    others = update(Judgement).filter_by(submission_id=judgement.submission_id)
    tx.session.execute(others.values(is_current=False, is_held=False))
    judgement.is_current = True
    tx.log(EventKind.JUDGEMENT, judgement.external_id, contest_id, judgement.submission_id)


def release_unheld(tx: Transaction, contest: Contest) -> None:
    """Must follow a change of what is held: publishes what waited and no longer has to."""
    if contest.options.hold_verdicts:
        return
    waiting = (
        select(Judgement)
        .join(Submission)
        .join(ContestProblem)
        .where(Judgement.is_held, Submission.contest_id == contest.id)
        .where(~ContestProblem.holds_verdicts)
        .order_by(Submission.id)
    )
    tx.session.execute(waiting.with_for_update(of=Submission, key_share=True))
    for judgement in tx.session.scalars(waiting).all():
        publish(tx, contest.id, judgement)
