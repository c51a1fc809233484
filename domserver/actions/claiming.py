"""Which job a judgehost gets, and what it is told of it."""

from sqlalchemy import Boolean, and_, bindparam, func, or_, select

from domserver.actions import action
from domserver.actions.queue import MAX_TRIES
from domserver.auth.hashing import new_token
from domserver.clock import SECOND
from domserver.storage.models.contests import ContestLanguage
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem, ProblemVersion
from domserver.storage.models.queue import Job, Judgehost, Trial
from domserver.storage.models.submissions import Judgement, Submission, SubmissionFile
from domserver.storage.store import current_store
from domserver.storage.writing import Transaction
from judgehost.contract import messages
from judgehost.contract.problem import Blob

_LATELY = int(1.5 * messages.HEARTBEAT_S * SECOND)
_WAS_SEEN = select(Judgehost.last_seen > bindparam("since")).where(Judgehost.id == bindparam("id"))

_toolchain = func.coalesce(Job.toolchain, ContestLanguage.toolchain)
_can_judge = and_(
    ProblemVersion.held_because.is_(None),
    or_(
        _toolchain.is_(None) & ContestLanguage.external_id.in_(bindparam("languages")),
        (ContestLanguage.external_id + " " + _toolchain).in_(bindparam("toolchains")),
    ),
    ContestLanguage.libraries.is_(None) | ContestLanguage.id.in_(bindparam("with_libraries")),
)
_NEXT_JOB = (
    select(Job, ContestProblem.external_id, ProblemVersion, ContestLanguage)
    .join(ContestProblem, ContestProblem.id == Job.contest_problem_id)
    .join(ProblemVersion, ContestProblem.version)
    .outerjoin(ContestLanguage, ContestLanguage.id == Job.contest_language_id)
    .where(
        Job.lease.is_(None),
        Job.failed_tries <= bindparam("max_failed_tries"),
        Job.contest_language_id.is_(None) | _can_judge,
        ~ProblemVersion.counts_instructions | bindparam("counts_instructions", type_=Boolean),
    )
    .order_by(Job.lane, Job.id)
    .limit(1)
    .with_for_update(of=Job, skip_locked=True)
)
_LIBRARIES = select(
    ContestLanguage.id, ContestLanguage.external_id, ContestLanguage.libraries
).where(ContestLanguage.libraries.is_not(None))


@action
def claim(
    tx: Transaction, judgehost_id: int, offer: messages.Claim, after_waiting: bool = False
) -> messages.Work | None:
    """Leases the most urgent job that the host may take.

    A host that has waited may have lost power meanwhile. So it must have been heard from lately,
    and gets only work that has all its tries left.
    """
    if after_waiting and not tx.session.scalar(
        _WAS_SEEN, {"id": judgehost_id, "since": tx.now - _LATELY}
    ):
        return None
    found = tx.session.execute(
        _NEXT_JOB,
        {
            "languages": list(offer.languages),
            "toolchains": [" ".join(item) for item in offer.languages.items()],
            "with_libraries": _with_libraries(tx, offer),
            "counts_instructions": offer.counts_instructions,
            "max_failed_tries": 0 if after_waiting else MAX_TRIES,
        },
    ).first()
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


def _with_libraries(tx: Transaction, offer: messages.Claim) -> list[int]:
    """The contests' languages whose chosen libraries the host has."""
    chosen = tx.session.execute(_LIBRARIES) if any(offer.libraries.values()) else ()
    return [
        key
        for key, language, libraries in chosen
        if set(libraries or ()) <= set(offer.libraries.get(language, ()))
    ]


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
