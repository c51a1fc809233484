"""The queue: jobs are leased to judgehosts, and tries are bounded."""

from collections.abc import Mapping

from sqlalchemy import ColumnElement, and_, false, or_, select, true

from domserver.actions import action
from domserver.actions.alerts import clear_alert, raise_alert
from domserver.actions.judgements import record_judgement, record_judging_error
from domserver.auth.hashing import new_token
from domserver.clock import SECOND
from domserver.errors import ConflictError
from domserver.storage.models import (
    ContestLanguage,
    ContestProblem,
    EventKind,
    Job,
    Judgehost,
    Lane,
    ProblemVersion,
    Submission,
    SubmissionFile,
)
from domserver.storage.store import current_store
from domserver.storage.writing import Transaction
from judgehost.contract import messages
from judgehost.contract.grading import IncompleteResultsError
from judgehost.contract.problem import Blob

MAX_TRIES = 3
LEASE = int(messages.LEASE_S * SECOND)


def enqueue(tx: Transaction, submission_id: int, contest_language_id: int, lane: Lane) -> None:
    tx.session.add(
        Job(
            submission_id=submission_id,
            contest_language_id=contest_language_id,
            lane=lane,
            queued=tx.now,
        )
    )


@action
def claim(tx: Transaction, judgehost_id: int, offer: messages.Claim) -> messages.Task | None:
    """Leases the most urgent job that the host may take."""
    languages = offer.languages
    found = tx.session.execute(
        select(Job, Submission, ContestLanguage, ProblemVersion)
        .join(Submission, Job.submission)
        .join(ContestLanguage, ContestLanguage.id == Job.contest_language_id)
        .join(ContestProblem, ContestProblem.id == Submission.contest_problem_id)
        .join(ProblemVersion, ContestProblem.version)
        .where(Job.lease.is_(None), _fits(languages), ProblemVersion.held_because.is_(None))
        .where(true() if offer.counts_instructions else ~ProblemVersion.counts_instructions)
        .order_by(Job.lane, Job.id)
        .limit(1)
        .with_for_update(of=Job, skip_locked=True)
    ).first()
    if found is None:
        return None
    job, submission, language, version = found
    if not _settle_toolchain(tx, language, languages[language.external_id]):
        return None
    job.lease = lease = new_token()
    job.leased = job.renewed = tx.now
    job.judgehost_id = judgehost_id
    job.version_id = version.id
    files = tx.session.execute(
        select(SubmissionFile.name, SubmissionFile.content)
        .filter_by(submission_id=submission.id)
        .order_by(SubmissionFile.name)
    )
    return messages.Task(
        lease=lease,
        title=f"submission {submission.number}",
        problem=Blob(version.manifest, current_store().blobs.path(version.manifest).stat().st_size),
        solution=messages.Solution(
            submission.language,
            tuple(messages.SourceFile(*file) for file in files),
            submission.entry_point,
        ),
    )


@action
def report(tx: Transaction, judgehost_id: int, lease: str, outcome: messages.Report) -> None:
    job = tx.session.scalar(
        select(Job).filter_by(lease=lease, judgehost_id=judgehost_id).with_for_update()
    )
    if job is None:
        raise ConflictError("The lease is lost, or was reported on already.")
    if isinstance(outcome, messages.Judged):
        try:
            record_judgement(tx, job, outcome)
        except IncompleteResultsError as error:
            _fail_try(tx, job, f"its report is incomplete: {error}")
        else:
            _finish(tx, job)
    elif isinstance(outcome, messages.Failed):
        _fail_try(tx, job, outcome.reason)
    else:
        hand_back(tx, job)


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


def _fits(languages: Mapping[str, str]) -> ColumnElement[bool]:
    toolchain = ContestLanguage.toolchain
    offers = (
        and_(ContestLanguage.external_id == language, toolchain.is_(None) | (toolchain == version))
        for language, version in languages.items()
    )
    return or_(false(), *offers)


def _settle_toolchain(tx: Transaction, language: ContestLanguage, toolchain: str) -> bool:
    """False if a host with another toolchain got there first."""
    if language.toolchain is None:
        tx.session.refresh(language, with_for_update={"key_share": True})
    if language.toolchain is None:
        language.toolchain = toolchain
        tx.log(EventKind.LANGUAGE, language.external_id, language.contest_id)
    return language.toolchain == toolchain


def _fail_try(tx: Transaction, job: Job, reason: str) -> None:
    job.failed_tries += 1
    host = tx.session.get_one(Judgehost, job.judgehost_id).name
    if job.failed_tries < MAX_TRIES:
        message = f"A try failed on {host}, and it will be judged again: {reason}"
        raise_alert(tx, _retry_cause(job.submission_id), message, job.submission_id)
        hand_back(tx, job)
        return
    failure = f"Judging failed {MAX_TRIES} times, last on {host}: {reason}"
    record_judging_error(tx, job, failure)
    _finish(tx, job)
    raise_alert(tx, judging_error_cause(job.submission_id), failure, job.submission_id)


def hand_back(tx: Transaction, job: Job) -> None:
    job.lease = job.leased = job.renewed = job.judgehost_id = job.version_id = None
    tx.log(EventKind.JOB, str(job.submission.number), job.submission.contest_id, job.submission_id)


def _finish(tx: Transaction, job: Job) -> None:
    if job.failed_tries:
        clear_alert(tx, _retry_cause(job.submission_id))
    tx.session.delete(job)


def _retry_cause(submission_id: int) -> str:
    return f"failed try/{submission_id}"


def judging_error_cause(submission_id: int) -> str:
    return f"judging error/{submission_id}"
