"""The queue, the judgehosts and the alerts. Teams learn only which languages hosts have."""

from dataclasses import dataclass
from typing import NamedTuple

import msgspec
from sqlalchemy import func, select

from domserver import clock
from domserver.storage.base import db
from domserver.storage.models.contests import Contest, ContestLanguage
from domserver.storage.models.log import Alert
from domserver.storage.models.problems import ContestProblem, ProblemVersion
from domserver.storage.models.queue import Job, Judgehost, Lane
from domserver.storage.models.submissions import Submission
from judgehost.contract.messages import LEASE_S, Claim, Heartbeat


@dataclass(frozen=True)
class JudgehostView:
    name: str
    state: str  # online, offline or revoked
    last_seen: int | None
    status: Heartbeat | None
    busy_slots: int


class WaitingWork(NamedTuple):
    contest_id: str
    problem_id: str
    lane: Lane
    language: str | None  # None for a verification
    toolchain: str | None
    libraries: tuple[str, ...] | None
    held_because: str | None
    counts_instructions: bool
    jobs: int
    since: int

    def suits(self, host: Claim | Heartbeat) -> bool:
        """As `actions.claiming` decides it."""
        if self.counts_instructions and not host.counts_instructions:
            return False
        return self.language is None or (
            not self.held_because
            and self.language in host.languages
            and self.toolchain in (None, host.languages[self.language])
            and set(self.libraries or ()) <= set(host.libraries.get(self.language, ()))
        )


class AlertView(NamedTuple):
    key: int
    cause: str
    message: str
    raised: int
    contest_id: str | None
    submission_number: int | None


def list_judgehosts() -> list[JudgehostView]:
    busy = select(func.count()).where(Job.judgehost_id == Judgehost.id).scalar_subquery()
    rows = db.session.execute(select(Judgehost.__table__, busy.label("busy")).order_by("name"))
    silent_since = clock.now() - LEASE_S * clock.SECOND
    return [
        JudgehostView(
            name=row.name,
            state="revoked"
            if row.token_hash is None
            else ("online" if (row.last_seen or 0) > silent_since else "offline"),
            last_seen=row.last_seen,
            status=row.status and msgspec.convert(row.status, Heartbeat),
            busy_slots=row.busy,
        )
        for row in rows
    ]


def online_hosts() -> dict[str, Heartbeat]:
    return {it.name: it.status for it in list_judgehosts() if it.state == "online" and it.status}


def languages_on_hosts() -> set[str]:
    """Also of hosts that are away just now, or have withdrawn the language for a while."""
    statuses = (it.status for it in list_judgehosts() if it.status and it.state != "revoked")
    return {language for status in statuses for language in (*status.languages, *status.withdrawn)}


def verifying_hosts() -> list[str]:
    running = (
        select(Judgehost.name).join(Job).where(Job.lease.is_not(None), Job.lane == Lane.VERIFY)
    )
    return list(db.session.scalars(running.distinct()))


def waiting_work() -> list[WaitingWork]:
    """The most urgent first."""
    return list(map(WaitingWork._make, db.session.execute(_WAITING_WORK)))


_KIND_OF_WORK = (
    Contest.external_id,
    ContestProblem.external_id,
    Job.lane,
    ContestLanguage.external_id,
    func.coalesce(Job.toolchain, ContestLanguage.toolchain),
    ContestLanguage.libraries,
    ProblemVersion.held_because,
    ProblemVersion.counts_instructions,
)
_WAITING_WORK = (
    select(*_KIND_OF_WORK, func.count(), func.min(Job.queued))
    .select_from(Job)
    .join(ContestProblem, ContestProblem.id == Job.contest_problem_id)
    .join(ProblemVersion, ContestProblem.version)
    .join(Contest, Contest.id == ContestProblem.contest_id)
    .outerjoin(ContestLanguage, ContestLanguage.id == Job.contest_language_id)
    .where(Job.lease.is_(None))
    .group_by(*_KIND_OF_WORK)
    .order_by(Job.lane)
)


def oldest_renewal() -> int | None:
    return db.session.scalar(select(func.min(Job.renewed)))


def count_alerts() -> int:
    return db.session.scalar(select(func.count()).where(~Alert.dismissed)) or 0


def list_alerts(limit: int = 500) -> list[AlertView]:
    rows = db.session.execute(
        select(
            Alert.id,
            Alert.cause,
            Alert.message,
            Alert.raised,
            Contest.external_id,
            Submission.number,
        )
        .outerjoin(Submission, Submission.id == Alert.submission_id)
        .outerjoin(Contest, Contest.id == Submission.contest_id)
        .where(~Alert.dismissed)
        .order_by(Alert.id.desc())
        .limit(limit)
    )
    return list(map(AlertView._make, rows))
