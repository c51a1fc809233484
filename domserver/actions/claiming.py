"""Which job a judgehost gets, and what it is told of it."""

from collections import Counter
from typing import NamedTuple

from sqlalchemy import ColumnElement, Executable, bindparam, func, select, update

from domserver.actions import action
from domserver.actions.queue import MAX_TRIES
from domserver.actions.rota import Rota
from domserver.auth.hashing import new_token
from domserver.clock import SECOND
from domserver.storage import waiting
from domserver.storage.models.contests import ContestLanguage
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ProblemVersion
from domserver.storage.models.queue import Job, Judgehost, Lane, Trial, lanes_served
from domserver.storage.models.submissions import Judgement, Submission, SubmissionFile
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


def _leasing(which: ColumnElement[bool]) -> Executable:
    first = waiting.first_jobs(
        which,
        Job.failed_tries <= bindparam("max_failed_tries"),
        Job.avoids_id.is_distinct_from(bindparam("host")) | (Job.avoids_until <= bindparam("now")),
        count=1,
    ).with_for_update(skip_locked=True)
    return (
        update(Job)
        .where(Job.id == first.correlate(None).scalar_subquery())
        .values(judgehost_id=bindparam("host"), leased=bindparam("now"), renewed=bindparam("now"))
        .returning(Job.id, Job.submission_id, Job.trial_id, Job.completes_id)
    )


_OF_KIND = _leasing(Job.kind == bindparam("which"))
_WITH_KEY = _leasing(Job.id == bindparam("which"))
_HOST = select(Judgehost.is_drained, Judgehost.kept_for, func.coalesce(Judgehost.last_seen, 0))
_HOST = _HOST.where(Judgehost.id == bindparam("id"))
_SOURCES = (
    select(SubmissionFile.name, SubmissionFile.content, Submission.language, Submission.entry_point)
    .add_columns(Submission.number, Submission.external_id, Submission.custom_input)
    .outerjoin_from(Submission, SubmissionFile)
    .where(Submission.id == bindparam("key"))
    .order_by(SubmissionFile.name)
)


@action
def claim(tx: Transaction, claimant: Claimant, rota: Rota) -> messages.Work | None:
    """Leases the most urgent job that the host may take."""
    host = tx.connection.execute(_HOST, {"id": claimant.judgehost_id})
    is_drained, kept_for, last_seen = host.one()
    if claimant.has_waited and last_seen <= tx.now - _LATELY:
        return None
    choice = _suitable(tx, claimant.offer, lanes_served(is_drained, kept_for))
    while choice:
        lane = rota.next_lane({it.lane for it in choice})
        in_lane = [it for it in choice if it.lane == lane]
        if in_lane[0].since < tx.now - BACKLOG and rota.may_screen(lane):
            behind = max(in_lane[0].since + BACKLOG, in_lane[-1].due)
            for work in waiting.unscreened(tx.connection, lane, behind):
                if work.suits(claimant.offer) and (task := _lease(tx, claimant, work, True)):
                    return task
        for work in _by_preference(in_lane, claimant.offer):
            if task := _lease(tx, claimant, work, is_screening=False):
                return task
        choice = [it for it in choice if it.lane != lane]
    return None


def stored_blob(sha256: str) -> Blob:
    return Blob(sha256, current_store().blobs.path(sha256).stat().st_size)


def _suitable(tx: Transaction, offer: messages.Claim, lanes: set[Lane]) -> list[WaitingWork]:
    fronts = [it for it in waiting.fronts(tx.connection) if it.lane in lanes] if lanes else []
    suitable = [it for it in fronts if it.suits(offer)]
    lengths = Counter(it.lane for it in fronts)
    long = {lane for lane, jobs in lengths.items() if jobs == waiting.FRONT}
    if blocked := long - {it.lane for it in suitable}:
        kinds = waiting.kinds(tx.connection, count_up_to=0)
        suitable += [it for it in kinds if it.lane in blocked and it.suits(offer)]
    return suitable


def _by_preference(in_lane: list[WaitingWork], offer: messages.Claim) -> list[WaitingWork]:
    soon = in_lane[0].due + AFFINITY
    cached_first = sorted(in_lane, key=lambda it: it.due > soon or it.manifest not in offer.cached)
    return list({it.kind: it for it in cached_first}.values())


def _lease(
    tx: Transaction, claimant: Claimant, work: WaitingWork, is_screening: bool
) -> messages.Work | None:
    """None if others were quicker."""
    if work.language and not work.toolchain and not _settle_toolchain(tx, work, claimant.offer):
        return None
    lease = f"{claimant.offer.process}.{new_token()}"
    given = {
        "which": work.job_id if is_screening else work.kind,
        "host": claimant.judgehost_id,
        "now": tx.now,
        "max_failed_tries": 0 if claimant.has_waited else MAX_TRIES,
        "lease": lease,
        "version_id": work.version_id,
        "is_screening": is_screening,
    }
    job = tx.connection.execute(_WITH_KEY if is_screening else _OF_KIND, given).first()
    if job is None:
        return None
    if work.language is None:
        checks = tx.session.get_one(ProblemVersion, work.version_id).checks
        return messages.VerifyTask(
            lease=lease,
            title=f"verification of {work.problem_id}",
            problem=stored_blob(work.manifest),
            checks=stored_blob(checks or ""),
        )
    key, manifest = job.submission_id, work.manifest
    scope = Scope.SCREENING if is_screening else Scope.NEEDED
    if job.trial_id:  # so that only the toolchain differs
        key = tx.session.get_one(Trial, job.trial_id).submission_id
        manifest = _use_version_of(tx, job.id, submission_id=key, is_current=True) or manifest
    elif job.completes_id:
        manifest, scope = _use_version_of(tx, job.id, id=job.completes_id) or manifest, Scope.ALL
    first, *_ = rows = tx.connection.execute(_SOURCES, {"key": key}).all()
    files = tuple(messages.SourceFile(it.name, it.content) for it in rows if it.name)
    outside = "test run" if work.lane is Lane.RUN else "practice"
    return messages.Task(
        lease=lease,
        title=f"submission {first.number}" if first.number else f"{outside} {first.external_id}",
        problem=stored_blob(manifest),
        solution=messages.Solution(first.language, files, first.entry_point, work.libraries or ()),
        scope=Scope.TEST_RUN if work.lane is Lane.RUN else scope,
        own_input=first.custom_input,
    )


def _settle_toolchain(tx: Transaction, work: WaitingWork, offer: messages.Claim) -> bool:
    """False if a host with another toolchain got there first."""
    locked = {"key_share": True}
    language = tx.session.get_one(ContestLanguage, work.language_key, with_for_update=locked)
    if language.toolchain is None:
        language.toolchain = offer.languages[language.external_id]
        tx.log(EventKind.LANGUAGE, language.external_id, language.contest_id)
    return language.toolchain == offer.languages[language.external_id]


def _use_version_of(tx: Transaction, job_id: int, **judgement: object) -> str | None:
    """Returns its manifest. A verdict of the jury's own may have none."""
    key = tx.connection.scalar(select(Judgement.version_id).filter_by(**judgement))
    if key is None:
        return None
    tx.connection.execute(update(Job).filter_by(id=job_id).values(version_id=key))
    return tx.session.get_one(ProblemVersion, key).manifest
