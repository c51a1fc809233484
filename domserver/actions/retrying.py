"""Giving submissions that ended in a judging error three more tries."""

from collections.abc import Collection

from sqlalchemy import and_, exists, select

from domserver.actions import action
from domserver.actions.alerts import clear_alert
from domserver.actions.contests import lock_contest, refuse_if_final
from domserver.actions.enqueuing import enqueue
from domserver.errors import NotFoundError
from domserver.storage.models.contests import ContestLanguage
from domserver.storage.models.log import Alert, EventKind
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.queue import JUDGING_ERROR, Job
from domserver.storage.models.submissions import Judgement, Submission
from domserver.storage.writing import Transaction
from judgehost.contract.verdicts import Verdict


@action
def retry(tx: Transaction, alert_keys: Collection[int]) -> int:
    """Takes the alerts of the errors. Returns how many submissions it queued."""
    failed = (
        select(Alert.cause, Submission, ContestLanguage)
        .join(Submission, Submission.id == Alert.submission_id)
        .join(ContestProblem, ContestProblem.id == Submission.contest_problem_id)
        .join(ContestLanguage, ContestLanguage.contest_id == ContestProblem.contest_id)
        .where(ContestLanguage.external_id == Submission.language)
        .where(Alert.id.in_(alert_keys), Alert.cause.startswith(JUDGING_ERROR))
        .order_by(Submission.id)
    )
    keys = sorted({language.contest_id for _, _, language in tx.session.execute(failed)})
    contests = {key: lock_contest(tx, key) for key in keys}
    has_verdict = and_(Judgement.is_current, Judgement.verdict != Verdict.JE)
    is_open = ~exists().where(Job.submission_id == Submission.id) & ~exists().where(
        Judgement.submission_id == Submission.id, has_verdict
    )
    found = tx.session.execute(failed.where(is_open)).all()
    if not found:
        raise NotFoundError("There is no judging error to retry.")
    for cause, submission, language in found:
        if submission.contest_id:
            refuse_if_final(contests[submission.contest_id])
        enqueue(tx, submission, language.id)
        clear_alert(tx, cause)
        tx.log(EventKind.JOB, "retry", submission.contest_id)
        tx.audit(submission.contest_id, f"Retried submission {submission.external_id}")
    return len(found)
