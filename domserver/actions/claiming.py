"""Which job a judgehost gets, and what it is told of it."""

from collections import Counter
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam, func, select

from domserver.actions import action
from domserver.actions.queue import MAX_TRIES
from domserver.actions.rota import Rota
from domserver.auth.hashing import new_token
from domserver.clock import SECOND
from domserver.storage import waiting
from domserver.storage.models.contests import ContestLanguage
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem, ProblemVersion
from domserver.storage.models.queue import Job, Judgehost, Lane, Trial, lanes_served
from domserver.storage.models.submissions import Judgement, Mode, Submission, SubmissionFile
from domserver.storage.store import current_store
from domserver.storage.waiting import WaitingWork
from domserver.storage.writing import Transaction
from judgehost.contract import messages
from judgehost.contract.messages import Scope
from judgehost.contract.problem import Blob

# A host passes over the first job for one that it has the data of, if that is due so soon after.
AFFINITY = 5 * SECOND
# What comes when the front of its lane has waited this long gets its samples early.
BACKLOG = 10 * SECOND
_LATELY = int(1.5 * messages.HEARTBEAT_S * SECOND)


class Claimant(NamedTuple):
    judgehost_id: int
    offer: messages.Claim
    # A host that has waited may have lost power meanwhile. So it must have been heard from lately,
    # and gets only work that has all its tries left.
    has_waited: bool = False


_Found = tuple[Job, ProblemVersion, ContestLanguage | None]


def _first_free(which: ColumnElement[bool]) -> Select[Job, ProblemVersion, ContestLanguage]:
    first = waiting.first_jobs(
        which,
        Job.failed_tries <= bindparam("max_failed_tries"),
        Job.avoids_id.is_distinct_from(bindparam("host")) | (Job.avoids_until <= bindparam("now")),
        count=1,
    ).with_for_update(skip_locked=True)
    return (
        select(Job, ProblemVersion, ContestLanguage)
        .join(ContestProblem, ContestProblem.id == Job.contest_problem_id)
        .join(ProblemVersion, ContestProblem.version)
        .outerjoin(ContestLanguage, ContestLanguage.id == Job.contest_language_id)
        .where(Job.id == first.correlate(None).scalar_subquery())
    )


_OF_KIND = _first_free(Job.kind == bindparam("which"))
_WITH_KEY = _first_free(Job.id == bindparam("which"))
_HOST = select(Judgehost.is_drained, Judgehost.kept_for, func.coalesce(Judgehost.last_seen, 0))
_HOST = _HOST.where(Judgehost.id == bindparam("id"))


@action
def claim(tx: Transaction, claimant: Claimant, rota: Rota) -> messages.Work | None:
    """Leases the most urgent job that the host may take."""
    host = tx.session.connection().execute(_HOST, {"id": claimant.judgehost_id})
    is_drained, kept_for, last_seen = host.one()
    if claimant.has_waited and last_seen <= tx.now - _LATELY:
        return None
    choice = _suitable(tx, claimant.offer, lanes_served(is_drained, kept_for))
    while choice:
        lane = rota.next_lane({it.lane for it in choice})
        in_lane = [it for it in choice if it.lane == lane]
        if in_lane[0].since < tx.now - BACKLOG and rota.may_screen(lane):
            behind = max(in_lane[0].since + BACKLOG, in_lane[-1].due)
            for work in waiting.unscreened(tx.session, lane, behind):
                if work.suits(claimant.offer) and (
                    found := _lock(tx, claimant, _WITH_KEY, work.job_id)
                ):
                    return _lease(tx, claimant, work, found, is_screening=True)
        for work in _by_preference(in_lane, claimant.offer):
            if found := _lock(tx, claimant, _OF_KIND, work.kind):
                return _lease(tx, claimant, work, found, is_screening=False)
        choice = [it for it in choice if it.lane != lane]
    return None


def _suitable(tx: Transaction, offer: messages.Claim, lanes: set[Lane]) -> list[WaitingWork]:
    fronts = [it for it in waiting.fronts(tx.session) if it.lane in lanes] if lanes else []
    suitable = [it for it in fronts if it.suits(offer)]
    long = {
        lane for lane, jobs in Counter(it.lane for it in fronts).items() if jobs == waiting.FRONT
    }
    if blocked := long - {it.lane for it in suitable}:
        kinds = waiting.kinds(tx.session, count_up_to=0)
        suitable += [it for it in kinds if it.lane in blocked and it.suits(offer)]
    return suitable


def _by_preference(in_lane: list[WaitingWork], offer: messages.Claim) -> list[WaitingWork]:
    soon = in_lane[0].due + AFFINITY
    cached_first = sorted(in_lane, key=lambda it: it.due > soon or it.manifest not in offer.cached)
    return list({it.kind: it for it in cached_first}.values())


def _lock(
    tx: Transaction,
    claimant: Claimant,
    query: Select[Job, ProblemVersion, ContestLanguage],
    which: str | int,
) -> _Found | None:
    given = {"which": which, "host": claimant.judgehost_id, "now": tx.now}
    given["max_failed_tries"] = 0 if claimant.has_waited else MAX_TRIES
    found = tx.session.execute(query, given).first()
    return (found[0], found[1], found[2]) if found else None


def _lease(
    tx: Transaction, claimant: Claimant, work: WaitingWork, found: _Found, is_screening: bool
) -> messages.Work | None:
    job, version, language = found
    if version.manifest != work.manifest:  # edited just now, so the host may no longer suit it
        return None
    if job.submission_id and language and not _settle_toolchain(tx, language, claimant.offer):
        return None
    submission_id = job.submission_id
    if job.trial_id:
        submission_id = tx.session.get_one(Trial, job.trial_id).submission_id
        # On the problem's version of then, so that only the toolchain differs.
        version = _version_of(tx, submission_id=submission_id, is_current=True) or version
    elif job.completes_id:
        version = _version_of(tx, id=job.completes_id) or version
    submission = tx.session.get(Submission, submission_id) if submission_id else None
    solution = submission and language and _solution(tx, submission, language)
    job.lease = lease = f"{claimant.offer.process}.{new_token()}"
    job.leased = job.renewed = tx.now
    job.judgehost_id, job.version_id = claimant.judgehost_id, version.id
    job.is_screening = is_screening
    problem = stored_blob(version.manifest)
    if not (submission and solution):
        title = f"verification of {work.problem_id}"
        checks = stored_blob(version.checks or "")
        return messages.VerifyTask(lease=lease, title=title, problem=problem, checks=checks)
    scope = Scope.SCREENING if is_screening else Scope.ALL if job.completes_id else Scope.NEEDED
    return messages.Task(
        lease=lease,
        title=_title(submission),
        problem=problem,
        solution=solution,
        scope=Scope.TEST_RUN if submission.mode is Mode.RUN else scope,
        own_input=submission.custom_input,
    )


def _title(submission: Submission) -> str:
    if submission.number:
        return f"submission {submission.number}"
    return f"{'test run' if submission.mode is Mode.RUN else 'practice'} {submission.external_id}"


def _settle_toolchain(tx: Transaction, language: ContestLanguage, offer: messages.Claim) -> bool:
    """False if a host with another toolchain got there first."""
    if language.toolchain is None:
        tx.session.refresh(language, with_for_update={"key_share": True})
    if language.toolchain is None:
        language.toolchain = offer.languages[language.external_id]
        tx.log(EventKind.LANGUAGE, language.external_id, language.contest_id)
    return language.toolchain == offer.languages[language.external_id]


def _version_of(tx: Transaction, **judgement: object) -> ProblemVersion | None:
    key = tx.session.scalar(select(Judgement.version_id).filter_by(**judgement))
    return tx.session.get(ProblemVersion, key) if key else None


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


def stored_blob(sha256: str) -> Blob:
    return Blob(sha256, current_store().blobs.path(sha256).stat().st_size)
