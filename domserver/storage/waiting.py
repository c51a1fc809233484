"""What waits in the queue, read from its indexes. Both actions and queries ask."""

from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    FromClause,
    Select,
    bindparam,
    func,
    literal_column,
    select,
    union_all,
)
from sqlalchemy.orm import aliased

from domserver.storage.models.contests import Contest, ContestLanguage
from domserver.storage.models.problems import ContestProblem, ProblemVersion
from domserver.storage.models.queue import Job, Lane
from judgehost.contract.messages import Claim, Heartbeat

FRONT = 8  # how many jobs of a lane a claim chooses from


class WaitingWork(NamedTuple):
    """Jobs of one kind, as the first of them shows."""

    lane: Lane
    contest_id: str
    problem_id: str
    language: str | None  # None for a verification
    toolchain: str | None
    libraries: tuple[str, ...] | None
    held_because: str | None
    is_paused: bool
    counts_instructions: bool
    manifest: str
    version_id: int
    language_key: int | None
    kind: str
    job_id: int
    since: int
    due: int
    avoids_id: int | None
    avoids_until: int | None
    jobs: int  # 0 where they were not counted

    def suits(self, host: Claim | Heartbeat) -> bool:
        if self.counts_instructions and not host.counts_instructions:
            return False
        return self.language is None or (
            not self.hold
            and self.language in host.languages
            and self.toolchain in (None, host.languages[self.language])
            and set(self.libraries or ()) <= set(host.libraries.get(self.language, ()))
        )

    @property
    def hold(self) -> str | None:
        """Why no host may take it."""
        if self.language is None:
            return None
        return "the problem is paused" if self.is_paused else self.held_because

    def avoids(self, judgehost_id: int, now: int) -> bool:
        return self.avoids_id == judgehost_id and now < (self.avoids_until or 0)


def fronts(connection: Connection) -> list[WaitingWork]:
    """The first jobs of each lane, one by one."""
    return _in_order(connection, _FRONTS, {})


def kinds(connection: Connection, count_up_to: int) -> list[WaitingWork]:
    """All that waits. The cost grows with the kinds and the count, not with the queue."""
    return _in_order(connection, _KINDS, {"count_up_to": count_up_to})


def unscreened(connection: Connection, lane: Lane, due_after: int) -> list[WaitingWork]:
    return _in_order(connection, _UNSCREENED, {"lane": lane, "due_after": due_after})


def first_jobs(*conditions: ColumnElement[bool], count: Any) -> Select[Any]:
    """Their keys. The conditions must fix the first column of one of the queue's indexes."""
    waiting = select(Job.id).where(Job.lease.is_(None), *conditions)
    return waiting.order_by(Job.due, Job.id).limit(count)


def _in_order(
    connection: Connection, query: Executable, given: dict[str, Any]
) -> list[WaitingWork]:
    rows = connection.execute(query, given)
    found = (WaitingWork(Lane(lane), *rest) for lane, *rest in rows)
    return sorted(found, key=lambda it: (it.lane, it.due, it.job_id))


_SHOWN = (
    *(Job.lane, Job.kind, Job.queued, Job.due, Job.avoids_id, Job.avoids_until),
    *(Job.contest_problem_id, Job.contest_language_id, Job.toolchain),
)


def _described(jobs: FromClause, count: ColumnElement[Any]) -> Executable:
    job = jobs.c
    return (
        select(
            job.lane,
            Contest.external_id,
            ContestProblem.external_id,
            ContestLanguage.external_id,
            func.coalesce(job.toolchain, ContestLanguage.toolchain),
            ContestLanguage.libraries,
            ProblemVersion.held_because,
            ContestProblem.paused,
            ProblemVersion.counts_instructions,
            ProblemVersion.manifest,
            ProblemVersion.id,
            ContestLanguage.id,
            *(job[it] for it in ("kind", "id", "queued", "due", "avoids_id", "avoids_until")),
            count,
        )
        .select_from(jobs)
        # Outer joins, as SQLite then keeps to this order.
        .outerjoin(ContestProblem, ContestProblem.id == job.contest_problem_id)
        .outerjoin(ProblemVersion, ProblemVersion.id == ContestProblem.version_id)
        .outerjoin(Contest, Contest.id == ContestProblem.contest_id)
        .outerjoin(ContestLanguage, ContestLanguage.id == job.contest_language_id)
    )


def _one_by_one(*chosen: Select[Any]) -> Executable:
    parts = (select(it.add_columns(*_SHOWN).subquery()) for it in chosen)
    return _described(union_all(*parts).subquery(), literal_column("0"))


def _each_kind() -> Executable:
    """Steps through the index from one kind's first job to the next kind's."""
    other = aliased(Job)
    waiting = select(other.id).where(other.lease.is_(None))
    first = waiting.order_by(other.kind, other.due, other.id).limit(1)
    heads = select(Job.id, *_SHOWN).where(Job.id == first.scalar_subquery()).cte(recursive=True)
    after = first.where(other.kind > heads.c.kind).correlate(heads).scalar_subquery()
    heads = heads.union_all(select(Job.id, *_SHOWN).select_from(heads).join(Job, Job.id == after))
    alike = waiting.where(other.kind == heads.c.kind).order_by(other.due).correlate(heads)
    counted = alike.limit(bindparam("count_up_to")).subquery()
    return _described(heads, select(func.count()).select_from(counted).scalar_subquery())


_FRONTS = _one_by_one(*(first_jobs(Job.lane == lane, count=FRONT) for lane in Lane))
_KINDS = _each_kind()
_UNSCREENED = _one_by_one(
    first_jobs(Job.screening == bindparam("lane"), Job.due > bindparam("due_after"), count=FRONT)
)
