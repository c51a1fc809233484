"""Judging submissions again. New verdicts are a preview, until all are applied at once."""

from typing import Any, NamedTuple

from sqlalchemy import and_, delete, exists, insert, select, update
from sqlalchemy.orm import aliased

from domserver.actions import action
from domserver.actions.adjustments import find_part, find_submission
from domserver.actions.alerts import clear_alert
from domserver.actions.contests import lock_contest, lock_for_change
from domserver.actions.queue import hand_back, judging_error_cause
from domserver.errors import ConflictError, NotFoundError
from domserver.storage.models.contests import Contest, ContestLanguage
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.queue import Job, Lane
from domserver.storage.models.submissions import (
    Judgement,
    Rejudging,
    RejudgingState,
    Submission,
    SubmissionFile,
)
from domserver.storage.models.teams import Participation
from domserver.storage.selection import Selection
from domserver.storage.writing import Transaction
from judgehost.contract.verdicts import Verdict

_Other = aliased(Judgement)
_OF_SUBMISSION = and_(
    ContestLanguage.contest_id == Submission.contest_id,
    ContestLanguage.external_id == Submission.language,
)


class Started(NamedTuple):
    key: int | None  # None: nothing had a verdict to replace, so there is no preview
    queued: int
    overlap: int
    without_source: int

    def __str__(self) -> str:
        sentences = [f"Queued {self.queued} to be judged again."]
        if self.overlap:
            sentences.append(f"{self.overlap} were in the queue or in an open rejudging already.")
        if self.without_source:
            sentences.append(
                f"{self.without_source} came without a source that can be judged here."
            )
        return " ".join(sentences)


@action
def rejudge(tx: Transaction, contest_id: int, selection: Selection) -> Started:
    """A submission whose team is still waiting for a verdict is judged like a new one."""
    contest = lock_for_change(tx, contest_id)
    # Locked first, so that no report can end a job between this look and the next.
    of_contest = select(Job).join(Job.submission).where(Submission.contest_id == contest_id)
    jobs = {
        job.submission_id: job for job in tx.session.scalars(of_contest.with_for_update(of=Job))
    }
    chosen = _chosen(tx, contest, selection)
    for row in chosen:
        if (job := jobs.get(row.id)) and job.completes_id:
            tx.session.delete(jobs.pop(row.id))
        elif job and job.lease and job.version_id != row.version_id:
            hand_back(tx, job)
    free = [row for row in chosen if row.id not in jobs and not row.is_previewed]
    new = [row for row in free if row.has_source]

    key = None
    if any(map(_has_verdict, new)):
        rejudging = Rejudging(
            contest_id=contest_id,
            title=str(selection),
            started=tx.now,
            started_by=tx.actor.name,
            state=RejudgingState.OPEN,
        )
        tx.session.add(rejudging)
        tx.session.flush()
        key = rejudging.id
    if new:
        tx.session.execute(
            insert(Job),
            [
                {
                    "submission_id": row.id,
                    "contest_problem_id": row.contest_problem_id,
                    "contest_language_id": row.language,
                    "lane": Lane.REJUDGE if _has_verdict(row) else Lane.CONTEST,
                    "rejudging_id": key if _has_verdict(row) else None,
                    "queued": tx.now,
                }
                for row in new
            ],
        )
        tx.log(EventKind.JOB, "rejudging", contest_id)
        tx.audit(contest_id, f"Had {len(new)} judged again: {selection}")
    for row in new:
        if row.verdict == Verdict.JE:
            clear_alert(tx, judging_error_cause(row.id))
    return Started(key, len(new), len(chosen) - len(free), len(free) - len(new))


def _has_verdict(row: Any) -> bool:
    return row.verdict not in (None, Verdict.JE)


def _chosen(tx: Transaction, contest: Contest, selection: Selection) -> list[Any]:
    for model, name in (
        (ContestProblem, selection.problem),
        (Participation, selection.team),
        (ContestLanguage, selection.language),
    ):
        if name:
            find_part(tx, model, contest.id, name)
    still_open = select(Rejudging.id).filter_by(state=RejudgingState.OPEN)
    query = (
        select(
            Submission.id,
            ContestLanguage.id.label("language"),
            and_(
                exists().where(SubmissionFile.submission_id == Submission.id),
                ContestLanguage.name.is_(None),
            ).label("has_source"),
            Submission.id.in_(
                select(_Other.submission_id).where(_Other.rejudging_id.in_(still_open))
            ).label("is_previewed"),
            Judgement.verdict,
            Submission.contest_problem_id,
            ContestProblem.version_id,
        )
        .join(ContestProblem, ContestProblem.id == Submission.contest_problem_id)
        .join(ContestLanguage, _OF_SUBMISSION)
        .outerjoin(Judgement, and_(Judgement.submission_id == Submission.id, Judgement.is_current))
        .where(Submission.contest_id == contest.id)
        .where(*selection.conditions(contest.id, contest.schedule))
        .order_by(Submission.number)
    )
    if chosen := list(tx.session.execute(query)):
        return chosen
    raise NotFoundError("No submission matches.")


@action
def apply_rejudging(tx: Transaction, contest_id: int, key: int) -> None:
    """An override stands, and so does a verdict that could not be judged again."""
    lock_for_change(tx, contest_id)
    rejudging = _open(tx, contest_id, key)
    if tx.session.scalar(select(Job.id).filter_by(rejudging_id=key).limit(1)):
        raise ConflictError("Some of its submissions are still being judged.")
    _close(tx, rejudging, RejudgingState.APPLIED)
    is_overridden = exists().where(
        _Other.id == Judgement.replaces_id, _Other.override_reason.is_not(None)
    )
    takes_effect = (Judgement.rejudging_id == key, Judgement.verdict != Verdict.JE, ~is_overridden)
    affected = select(Judgement.submission_id).where(*takes_effect).correlate(None)
    connection = tx.session.connection()
    connection.execute(
        update(Judgement)
        .where(Judgement.submission_id.in_(affected))
        .values(is_current=False, is_held=False)
    )
    published = connection.execute(
        update(Judgement)
        .where(*takes_effect)
        .values(is_current=True)
        .returning(Judgement.submission_id, Judgement.external_id)
    )
    for submission_id, judgement_id in sorted(published):
        tx.log(EventKind.JUDGEMENT, judgement_id, contest_id, submission_id)


@action
def discard_rejudging(tx: Transaction, contest_id: int, key: int) -> None:
    lock_contest(tx, contest_id)
    rejudging = _open(tx, contest_id, key)
    tx.session.execute(delete(Job).filter_by(rejudging_id=key))
    _close(tx, rejudging, RejudgingState.DISCARDED)


def _open(tx: Transaction, contest_id: int, key: int) -> Rejudging:
    rejudging = tx.session.scalar(select(Rejudging).filter_by(id=key, contest_id=contest_id))
    if rejudging is None:
        raise NotFoundError(f"The contest has no rejudging {key}.")
    if rejudging.state is not RejudgingState.OPEN:
        raise ConflictError(f"Rejudging {key} was {rejudging.state} already.")
    return rejudging


def _close(tx: Transaction, rejudging: Rejudging, state: RejudgingState) -> None:
    rejudging.state = state
    current = select(_Other.id).where(
        _Other.submission_id == Judgement.submission_id, _Other.is_current
    )
    previews = update(Judgement).filter_by(rejudging_id=rejudging.id)
    tx.session.connection().execute(previews.values(replaces_id=current.scalar_subquery()))
    tx.log(EventKind.REVIEW, "rejudging", rejudging.contest_id)
    said = f"{state.capitalize()} rejudging {rejudging.id}: {rejudging.title}"
    tx.audit(rejudging.contest_id, said)


@action
def run_remaining_tests(tx: Transaction, contest_id: int, number: int, judgement_id: str) -> None:
    """Those that lazy judging skipped, on the same version of the problem. No verdict changes."""
    lock_contest(tx, contest_id)
    submission = find_submission(tx, contest_id, number)
    judged_here = select(Judgement.id).where(
        Judgement.submission_id == submission.id,
        Judgement.external_id == judgement_id,
        Judgement.judgehost_id.is_not(None),
        Judgement.verdict.not_in([Verdict.CE, Verdict.JE]),
    )
    if not (key := tx.session.scalar(judged_here)):
        raise NotFoundError("The submission has no such judgement with tests.")
    language = select(ContestLanguage.id).join(Submission, _OF_SUBMISSION)
    if not tx.insert_if_new(
        Job,
        submission_id=submission.id,
        completes_id=key,
        contest_problem_id=submission.contest_problem_id,
        contest_language_id=tx.session.scalar(language.where(Submission.id == submission.id)),
        lane=Lane.REJUDGE,
        queued=tx.now,
    ):
        raise ConflictError("The submission is in the queue already.")
    tx.log(EventKind.JOB, "remaining tests", contest_id)
    tx.audit(contest_id, f"Had the remaining tests of submission {number} run")
