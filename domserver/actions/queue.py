"""What becomes of a leased job: its report, its expiry, and its bounded tries."""

from collections.abc import Collection

from sqlalchemy import bindparam, delete, select

from domserver.actions import action
from domserver.actions.alerts import clear_alert, raise_alert
from domserver.actions.contests import lock_contest
from domserver.actions.judgements import record_judgement, record_judging_error, record_trial
from domserver.actions.runs import record_failed_run, record_run
from domserver.actions.versions import record_verification
from domserver.clock import SECOND
from domserver.errors import ConflictError
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.queue import JUDGING_ERROR, Job, Judgehost, Lane, Trial, lanes_served
from domserver.storage.writing import Transaction
from judgehost.contract import messages
from judgehost.contract.grading import IncompleteResultsError
from judgehost.contract.text import printable
from judgehost.contract.verification import Verification

MAX_TRIES = 3
MAX_INTERRUPTIONS = 3  # so that a long job of another lane ends some time
LEASE = int(messages.LEASE_S * SECOND)
LEFT_TO_OTHERS = 15 * SECOND

_LEASED = select(Job).filter_by(lease=bindparam("lease"), judgehost_id=bindparam("host"))
_LOCKED = _LEASED.with_for_update()
_DELETE = delete(Job).where(Job.id == bindparam("key"))


@action
def report(tx: Transaction, judgehost_id: int, lease: str, outcome: messages.Report) -> None:
    given = {"lease": lease, "host": judgehost_id}
    if isinstance(outcome, messages.Verified) and (unlocked := tx.session.scalar(_LEASED, given)):
        # It may make a new version. Those who do that lock the contest before any job.
        lock_contest(tx, _problem_of(tx, unlocked).contest_id)
    job = tx.session.scalar(_LOCKED, given)
    if job is None:
        raise ConflictError("The lease is lost, or was reported on already.")
    match outcome:
        case messages.Released():
            hand_back(tx, job)
        case messages.Screened() if job.is_screening:
            job.screening = None
            hand_back(tx, job)
        case messages.Failed(reason):
            _leave_to_others(tx, job)
            _fail_try(tx, job, reason)
        case messages.Verified(found) if job.is_verification:
            record_verification(tx, job, found)
            _finish(tx, job)
        case messages.Judged() if not job.is_verification:
            try:
                record = record_run if job.lane == Lane.RUN else record_judgement
                (record_trial if job.trial_id else record)(tx, job, outcome)
            except IncompleteResultsError as error:
                _fail_try(tx, job, f"its results give no grade: {error}")
            else:
                _finish(tx, job)
        case _:
            _fail_try(tx, job, "its report is for another kind of work")


@action
def expire_leases(tx: Transaction, listening_since: int) -> None:
    """`listening_since` is when this server last became able to hear hosts."""
    if tx.now < listening_since + LEASE:
        return
    expired = select(Job).where(Job.renewed < tx.now - LEASE).with_for_update(skip_locked=True)
    for job in tx.session.scalars(expired).all():
        if (job.renewed or 0) < listening_since:
            hand_back(tx, job)
        else:
            _fail_try(tx, job, "it stopped answering")


@action
def interrupt(tx: Transaction, job_ids: Collection[int]) -> None:
    """Frees their slots for a contest. It uses no try."""
    running = select(Job).where(Job.id.in_(job_ids), Job.lease.is_not(None))
    for job in tx.session.scalars(running.with_for_update(skip_locked=True)).all():
        job.interruptions += 1
        hand_back(tx, job)


def hand_back(tx: Transaction, job: Job) -> None:
    job.lease = job.leased = job.renewed = job.judgehost_id = job.version_id = None
    job.tests_done, job.is_screening = None, False
    problem = _problem_of(tx, job)
    tx.log(EventKind.JOB, problem.external_id, problem.contest_id)


def judging_error_cause(submission_id: int) -> str:
    return f"{JUDGING_ERROR}{submission_id}"


def _fail_try(tx: Transaction, job: Job, reason: str) -> None:
    job.failed_tries += 1
    host = tx.session.get_one(Judgehost, job.judgehost_id).name
    if job.failed_tries < MAX_TRIES:
        if job.submission_id:
            message = f"A try failed on {host}, and it will be judged again: {reason}"
            raise_alert(tx, _retry_cause(job), message, job.submission_id)
        hand_back(tx, job)
        return
    told = f"Judging failed {MAX_TRIES} times, last on {host}: {reason}"
    failure = printable(told.encode(), messages.MAX_COMPILE_OUTPUT_BYTES)
    if job.lane == Lane.RUN:
        record_failed_run(tx, job, failure)
        problem = _problem_of(tx, job)
        raise_alert(tx, f"test run/{problem.id}", f"A test run of {problem.name}: {failure}")
    elif job.submission_id:
        record_judging_error(tx, job, failure)
        cause = judging_error_cause(job.submission_id)
        if job.rejudging_id or job.completes_id:  # the verdict stands, so no retry is offered
            cause = f"failed again/{job.submission_id}"
        raise_alert(tx, cause, failure, job.submission_id)
    elif job.trial_id:
        tx.session.get_one(Trial, job.trial_id).failure = failure
    else:
        record_verification(tx, job, Verification(time_limit_s=None, faults=(failure,)))
    _finish(tx, job)


def _leave_to_others(tx: Transaction, job: Job) -> None:
    """A host that is at fault must not use up all the tries while a sound one is busy."""
    others = select(Judgehost.is_drained, Judgehost.kept_for, Judgehost.status).where(
        Judgehost.id != job.judgehost_id,
        Judgehost.last_seen > tx.now - LEASE,
        Judgehost.token_hash.is_not(None),
    )
    if job.submission_id and any(
        job.lane in lanes_served(is_drained, kept_for)
        and job.submission.language in (status or {})["languages"]
        for is_drained, kept_for, status in tx.session.execute(others)
    ):
        job.avoids_id, job.avoids_until = job.judgehost_id, tx.now + LEFT_TO_OTHERS


def _finish(tx: Transaction, job: Job) -> None:
    if job.failed_tries and job.submission_id:
        clear_alert(tx, _retry_cause(job))
    tx.session.expunge(job)
    tx.connection.execute(_DELETE, {"key": job.id})


def _problem_of(tx: Transaction, job: Job) -> ContestProblem:
    return tx.session.get_one(ContestProblem, job.contest_problem_id)


def _retry_cause(job: Job) -> str:
    return f"failed try/{job.submission_id}"
