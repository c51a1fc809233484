"""Which job a judgehost gets, and what it is told of it."""

from sqlalchemy import ColumnElement, and_, func, or_, select

from domserver.actions import action
from domserver.auth.hashing import new_token
from domserver.storage.models import (
    ContestLanguage,
    ContestProblem,
    EventKind,
    Job,
    Judgement,
    ProblemVersion,
    Submission,
    SubmissionFile,
    Trial,
)
from domserver.storage.store import current_store
from domserver.storage.writing import Transaction
from judgehost.contract import messages
from judgehost.contract.problem import Blob


@action
def claim(tx: Transaction, judgehost_id: int, offer: messages.Claim) -> messages.Work | None:
    """Leases the most urgent job that the host may take."""
    query = (
        select(Job, ContestProblem.external_id, ProblemVersion, ContestLanguage)
        .join(ContestProblem, ContestProblem.id == Job.contest_problem_id)
        .join(ProblemVersion, ContestProblem.version)
        .outerjoin(ContestLanguage, ContestLanguage.id == Job.contest_language_id)
        .where(Job.lease.is_(None), Job.contest_language_id.is_(None) | _can_judge(tx, offer))
        .order_by(Job.lane, Job.id)
        .limit(1)
        .with_for_update(of=Job, skip_locked=True)
    )
    if not offer.counts_instructions:
        query = query.where(~ProblemVersion.counts_instructions)
    found = tx.session.execute(query).first()
    if found is None:
        return None
    job, problem_name, version, language = found
    if job.submission_id and not _settle_toolchain(
        tx, language, offer.languages[language.external_id]
    ):
        return None
    submission_id = job.submission_id
    if job.trial_id:
        submission_id, version = _as_last_judged(tx, job.trial_id)
    job.lease = lease = new_token()
    job.leased = job.renewed = tx.now
    job.judgehost_id, job.version_id = judgehost_id, version.id
    problem = _blob(version.manifest)
    if submission_id is None:
        title = f"verification of {problem_name}"
        checks = _blob(version.checks or "")
        return messages.VerifyTask(lease=lease, title=title, problem=problem, checks=checks)
    submission = tx.session.get_one(Submission, submission_id)
    return messages.Task(
        lease=lease,
        title=f"submission {submission.number}",
        problem=problem,
        solution=_solution(tx, submission, language),
    )


def _can_judge(tx: Transaction, offer: messages.Claim) -> ColumnElement[bool]:
    toolchain = func.coalesce(Job.toolchain, ContestLanguage.toolchain)
    name = ContestLanguage.external_id
    # One expression for any number of languages, which SQLAlchemy compiles only once.
    has_toolchain = or_(
        toolchain.is_(None) & name.in_(offer.languages),
        (name + " " + toolchain).in_([" ".join(item) for item in offer.languages.items()]),
    )
    has_libraries: ColumnElement[bool] = ContestLanguage.libraries.is_(None)
    if any(offer.libraries.values()):
        wanted = select(ContestLanguage.id, name, ContestLanguage.libraries).where(~has_libraries)
        has_libraries |= ContestLanguage.id.in_(
            [
                key
                for key, language, libraries in tx.session.execute(wanted)
                if set(libraries or ()) <= set(offer.libraries.get(language, ()))
            ]
        )
    return and_(ProblemVersion.held_because.is_(None), has_toolchain, has_libraries)


def _settle_toolchain(tx: Transaction, language: ContestLanguage, toolchain: str) -> bool:
    """False if a host with another toolchain got there first."""
    if language.toolchain is None:
        tx.session.refresh(language, with_for_update={"key_share": True})
    if language.toolchain is None:
        language.toolchain = toolchain
        tx.log(EventKind.LANGUAGE, language.external_id, language.contest_id)
    return language.toolchain == toolchain


def _as_last_judged(tx: Transaction, trial_id: int) -> tuple[int, ProblemVersion]:
    """On the problem's version of then, so that only the toolchain differs."""
    submission_id = tx.session.get_one(Trial, trial_id).submission_id
    current = select(Judgement.version_id).filter_by(submission_id=submission_id, is_current=True)
    return submission_id, tx.session.get_one(ProblemVersion, tx.session.scalar(current))


def _solution(
    tx: Transaction, submission: Submission, language: ContestLanguage
) -> messages.Solution:
    files = tx.session.execute(
        select(SubmissionFile.name, SubmissionFile.content)
        .filter_by(submission_id=submission.id)
        .order_by(SubmissionFile.name)
    )
    return messages.Solution(
        submission.language,
        tuple(messages.SourceFile(*file) for file in files),
        submission.entry_point,
        language.libraries or (),
    )


def _blob(sha256: str) -> Blob:
    return Blob(sha256, current_store().blobs.path(sha256).stat().st_size)
