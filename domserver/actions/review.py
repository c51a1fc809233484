"""The jury's say in verdicts: holding, verifying and overriding them, and pausing a problem."""

from collections.abc import Collection, Sequence
from decimal import Decimal

from sqlalchemy import ColumnElement, select

from domserver.actions import action
from domserver.actions.adjustments import find_part, find_submission
from domserver.actions.alerts import clear_alert
from domserver.actions.contests import lock_contest, lock_for_change
from domserver.actions.publishing import lock_submission, new_judgement, publish, release_unheld
from domserver.actions.queue import judging_error_cause
from domserver.errors import ConflictError, NotFoundError, RefusedError
from domserver.scoring.attempts import MAX_SCORE
from domserver.scoring.judgement_types import JudgementType, judgement_types
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.submissions import Judgement, Rejudging, RejudgingState, Submission
from domserver.storage.store import current_store
from domserver.storage.unfinished import held_in
from domserver.storage.writing import Transaction
from judgehost.contract.grading import subtask_maxima
from judgehost.contract.text import printable
from judgehost.contract.verdicts import Verdict

MAX_REASON_BYTES = 2000


@action
def set_paused(tx: Transaction, contest_id: int, problem: str, paused: bool) -> None:
    """Submissions to a paused problem are taken, keep their time, and wait."""
    lock_contest(tx, contest_id)
    find_part(tx, ContestProblem, contest_id, problem).paused = paused
    tx.log(EventKind.JOB, problem, contest_id)
    tx.audit(contest_id, f"{'Paused' if paused else 'Resumed'} the judging of problem {problem}")


@action
def set_holding(tx: Transaction, contest_id: int, problem: str, holds: bool) -> None:
    contest = lock_for_change(tx, contest_id)
    find_part(tx, ContestProblem, contest_id, problem).holds_verdicts = holds
    release_unheld(tx, contest)
    tx.log(EventKind.REVIEW, problem, contest_id)
    tx.audit(contest_id, f"{'Began' if holds else 'Ceased'} to hold the verdicts on {problem}")


@action
def claim_verdict(
    tx: Transaction, contest_id: int, judgement_id: str, claims: bool, take_over: bool = False
) -> None:
    """Tells the other jury members that this one is looking at it, or no longer is."""
    lock_contest(tx, contest_id)
    [judgement] = _held(tx, contest_id, [judgement_id], take_over)
    judgement.claimed_by = tx.actor.name if claims else None
    tx.log(EventKind.REVIEW, judgement_id, contest_id)


@action
def claim_next(tx: Transaction, contest_id: int) -> int | None:
    """The oldest that no other jury member has. Returns its submission's number."""
    lock_contest(tx, contest_id)
    is_free = Judgement.claimed_by.is_(None) | (Judgement.claimed_by == tx.actor.name)
    oldest = select(Judgement).where(held_in(contest_id), is_free).order_by(Judgement.id).limit(1)
    if not (judgement := tx.session.scalar(oldest)):
        return None
    judgement.claimed_by = tx.actor.name
    tx.log(EventKind.REVIEW, judgement.external_id, contest_id)
    return tx.session.get_one(Submission, judgement.submission_id).number


@action
def verify(
    tx: Transaction, contest_id: int, judgement_ids: Collection[str], take_over: bool = False
) -> None:
    """By the judgements' ids, so that nobody verifies a newer one than they have seen."""
    lock_contest(tx, contest_id)
    for judgement in _held(tx, contest_id, judgement_ids, take_over):
        judgement.verified_by = tx.actor.name
        publish(tx, contest_id, judgement)
        number = tx.session.get_one(Submission, judgement.submission_id).number
        tx.audit(contest_id, f"Verified {judgement.verdict} for submission {number}")


def _held(
    tx: Transaction, contest_id: int, judgement_ids: Collection[str], take_over: bool
) -> Sequence[Judgement]:
    chosen: tuple[ColumnElement[bool], ...] = (
        Judgement.external_id.in_(judgement_ids),
        Submission.contest_id == contest_id,
    )
    locking = select(Submission.id).join(Judgement).where(*chosen).order_by(Submission.id)
    tx.session.execute(locking.with_for_update(of=Submission, key_share=True))
    held = select(Judgement).join(Submission).where(*chosen, Judgement.is_held)
    found = tx.session.scalars(held.order_by(Submission.number)).all()
    if len(found) != len(set(judgement_ids)):
        raise ConflictError("A verdict was verified or replaced meanwhile, so nothing was done.")
    for judgement in found:
        if judgement.claimed_by not in (None, tx.actor.name) and not take_over:
            raise ConflictError(f"{judgement.claimed_by} has claimed it. Take it over first.")
    return found


@action
def override(
    tx: Transaction,
    contest_id: int,
    number: int,
    verdict: str,
    reason: str,
    scores: Sequence[Decimal] = (),
) -> None:
    """`scores` are the subtasks'. Without them, AC earns all points and any other verdict none."""
    contest = lock_for_change(tx, contest_id)
    submission = find_submission(tx, contest_id, number)
    kind = judgement_types(contest.options, contest.imported_judgement_types).get(verdict.upper())
    if kind is None or kind.id == Verdict.JE:
        raise RefusedError(f"{verdict!r} is not a verdict that the jury can give.")
    if not (reason := printable(reason.strip().encode(errors="replace"), MAX_REASON_BYTES)):
        raise RefusedError("An override needs a reason.")
    version = tx.session.get_one(ContestProblem, submission.contest_problem_id).version
    maxima = [it for _, it in subtask_maxima(current_store().blobs.problem(version.manifest))]
    subtasks = _subtasks(kind, maxima if contest.options.scoring == "ioi" else [], scores)
    lock_submission(tx, submission.id)
    key, _ = new_judgement(
        tx,
        submission_id=submission.id,
        started=tx.now,
        version_id=version.id,
        verdict=kind.id,
        subtasks=subtasks or None,
        verified_by=tx.actor.name,
        override_reason=reason,
    )
    publish(tx, contest_id, tx.session.get_one(Judgement, key))
    clear_alert(tx, judging_error_cause(submission.id))
    tx.audit(contest_id, f"Overrode the verdict of submission {number} with {kind.id}: {reason}")


def _subtasks(
    kind: JudgementType, maxima: list[Decimal | None], scores: Sequence[Decimal]
) -> tuple[Decimal, ...]:
    if not scores and not (kind.solved and None in maxima):
        return tuple((kind.solved and it) or Decimal(0) for it in maxima)
    if len(scores) != len(maxima):
        raise RefusedError(f"The problem takes {len(maxima)} scores, one for each subtask.")
    for score, maximum in zip(scores, maxima, strict=True):
        if not 0 <= score <= (highest := MAX_SCORE - 1 if maximum is None else maximum):
            raise RefusedError(f"The score {score} is not between 0 and {highest}.")
    return tuple(scores)


@action
def undo_override(tx: Transaction, contest_id: int, number: int) -> None:
    """The judgehosts' last word counts again, without being held."""
    lock_for_change(tx, contest_id)
    submission = find_submission(tx, contest_id, number)
    lock_submission(tx, submission.id)
    own = select(Judgement).filter_by(submission_id=submission.id)
    current = tx.session.scalar(own.where(Judgement.is_current))
    if not (current and current.override_reason):
        raise NotFoundError(f"The verdict of submission {number} is not overridden.")
    applied = (Rejudging.state == RejudgingState.APPLIED) & (Judgement.verdict != Verdict.JE)
    latest = (
        own.outerjoin(Rejudging)
        .where(Judgement.override_reason.is_(None), Rejudging.id.is_(None) | applied)
        .order_by(Judgement.id.desc())
    )
    if judged := tx.session.scalar(latest.limit(1)):
        publish(tx, contest_id, judged)
    else:
        current.is_current = False
        tx.log(EventKind.JUDGEMENT, current.external_id, contest_id, submission.id)
    tx.audit(contest_id, f"Took back the override of submission {number}")
