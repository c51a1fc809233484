"""The queue, the judgehosts and the alerts. Teams learn only which languages hosts have."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
from sqlalchemy import ColumnElement, exists, func, select

from domserver import clock
from domserver.auth.audience import JURY
from domserver.errors import NotFoundError
from domserver.queries.contests import ContestView, list_contests
from domserver.storage import waiting
from domserver.storage.base import db
from domserver.storage.memory import remembered
from domserver.storage.models.contests import Contest
from domserver.storage.models.log import Alert, EventKind
from domserver.storage.models.problems import ContestProblem, ProblemVersion
from domserver.storage.models.queue import (
    IS_RUNNING,
    JUDGING_ERROR,
    Job,
    Judgehost,
    Lane,
    lanes_served,
)
from domserver.storage.models.submissions import Judgement, Submission
from domserver.storage.waiting import WaitingWork as WaitingWork
from judgehost.contract.messages import LEASE_S, Heartbeat
from judgehost.contract.verdicts import Verdict

PRELOAD_AHEAD = 24 * clock.HOUR
_MOST_ERRORS = 10_000
_ALL = 2**31 - 1


@dataclass(frozen=True)
class JudgehostView:
    key: int
    name: str
    state: str  # online, offline or revoked
    last_seen: int | None
    status: Heartbeat | None
    busy_slots: int
    clock_offset: int | None  # how far its clock is ahead, in milliseconds
    free_disk_mib: int | None
    is_drained: bool
    kept_for: tuple[Lane, ...] | None

    @property
    def lanes(self) -> set[Lane]:
        """Those that it gets work from just now."""
        return lanes_served(self.is_drained or self.state != "online", self.kept_for)

    @property
    def shown_state(self) -> str:
        if self.state == "online" and self.is_drained:
            return "draining" if self.busy_slots else "drained"
        return self.state

    def takes(self, work: WaitingWork) -> bool:
        return work.lane in self.lanes and self.status is not None and work.suits(self.status)


class RunningJob(NamedTuple):
    key: int
    lane: Lane
    judgehost_id: int
    leased: int
    interruptions: int


class AlertView(NamedTuple):
    key: int
    cause: str
    message: str
    raised: int
    contest_id: str | None
    submission_number: int | None
    problem_name: str | None


def list_judgehosts() -> list[JudgehostView]:
    busy = Counter(job.judgehost_id for job in running_jobs())
    silent_since = clock.now() - LEASE_S * clock.SECOND
    return [
        JudgehostView(
            key=row.id,
            name=row.name,
            state="revoked"
            if row.token_hash is None
            else ("online" if (row.last_seen or 0) > silent_since else "offline"),
            last_seen=row.last_seen,
            status=row.status and msgspec.convert(row.status, Heartbeat),
            busy_slots=busy[row.id],
            clock_offset=row.clock_offset,
            free_disk_mib=row.free_disk_mib,
            is_drained=row.is_drained,
            kept_for=row.kept_for,
        )
        for row in db.session.execute(select(Judgehost.__table__).order_by("name"))
    ]


def get_judgehost(name: str) -> JudgehostView:
    if found := next((it for it in list_judgehosts() if it.name == name), None):
        return found
    raise NotFoundError(f"There is no judgehost {name}.")


def obstacle(work: WaitingWork, hosts: list[JudgehostView]) -> str | None:
    return work.hold or (None if any(it.takes(work) for it in hosts) else "no judgehost takes it")


@remembered(EventKind.JUDGEHOST)
def name_and_lanes(judgehost_id: int) -> tuple[str, set[Lane]]:
    host = db.session.execute(
        select(Judgehost.name, Judgehost.is_drained, Judgehost.kept_for).filter_by(id=judgehost_id)
    ).one()
    return host.name, lanes_served(host.is_drained, host.kept_for)


def online_hosts() -> dict[str, Heartbeat]:
    return {it.name: it.status for it in list_judgehosts() if it.state == "online" and it.status}


def languages_on_hosts() -> set[str]:
    """Also of hosts that are away just now, or have withdrawn the language for a while."""
    statuses = (it.status for it in list_judgehosts() if it.status and it.state != "revoked")
    return {language for status in statuses for language in (*status.languages, *status.withdrawn)}


def running_jobs() -> list[RunningJob]:
    running = select(Job.id, Job.lane, Job.judgehost_id, Job.leased, Job.interruptions)
    return list(map(RunningJob._make, db.session.execute(running.where(IS_RUNNING))))


def waiting_work(count_up_to: int = _ALL) -> list[WaitingWork]:
    """By lane, the most urgent first. Only the counting takes longer as the queue grows."""
    return waiting.kinds(db.session.connection(), count_up_to)


def problems_to_preload() -> list[str]:
    """The manifests of contests that run or start soon, the earliest first."""
    near = [it.key for it in contests_due_within(PRELOAD_AHEAD)]
    return list(
        db.session.scalars(
            select(ProblemVersion.manifest)
            .join(ContestProblem, ContestProblem.version_id == ProblemVersion.id)
            .join(Contest, Contest.id == ContestProblem.contest_id)
            .where(Contest.id.in_(near))
            .order_by(Contest.start, ContestProblem.ordinal)
        )
    )


def contests_due_within(span: int) -> list[ContestView]:
    """Those that run, too."""
    by = clock.now() + span
    return [
        it for it in list_contests(JURY) if (it.schedule.start or by) < by and not it.state.ended
    ]


def oldest_renewal() -> int | None:
    return db.session.scalar(select(func.min(Job.renewed)))


def count_alerts() -> int:
    return db.session.scalar(select(func.count()).where(~Alert.dismissed)) or 0


def list_alerts(limit: int = 500) -> list[AlertView]:
    return _alerts(~Alert.dismissed, limit)


def judging_errors() -> list[AlertView]:
    """Those that a retry would take, dismissed or not."""
    has_verdict = exists().where(
        Judgement.submission_id == Alert.submission_id,
        Judgement.is_current,
        Judgement.verdict != Verdict.JE,
    )
    return _alerts(Alert.cause.startswith(JUDGING_ERROR) & ~has_verdict, _MOST_ERRORS)


def _alerts(which: ColumnElement[bool], limit: int) -> list[AlertView]:
    rows = db.session.execute(
        select(
            Alert.id,
            Alert.cause,
            Alert.message,
            Alert.raised,
            Contest.external_id,
            Submission.number,
            ContestProblem.name,
        )
        .outerjoin(Submission, Submission.id == Alert.submission_id)
        .outerjoin(Contest, Contest.id == Submission.contest_id)
        .outerjoin(ContestProblem, ContestProblem.id == Submission.contest_problem_id)
        .where(which)
        .order_by(Alert.id.desc())
        .limit(limit)
    )
    return list(map(AlertView._make, rows))
