"""Jobs, and the judgehosts that take them."""

from decimal import Decimal
from enum import IntEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy import ForeignKey, Index
from sqlalchemy.engine.default import DefaultExecutionContext
from sqlalchemy.orm import Mapped, mapped_column, relationship

from domserver.storage.base import Base, Flag, Key, Millis, Typed
from domserver.storage.models.submissions import Mode, Submission

JUDGING_ERROR = "judging error/"  # with a submission's key, the cause of its alert


class Lane(IntEnum):
    """`actions.rota` decides whose turn it is."""

    CONTEST = 10
    RUN = 20
    PRACTICE = 30
    REJUDGE = 40
    VERIFY = 50

    @property
    def word(self) -> str:
        return self.name.lower()


def lane_of(mode: Mode, participation_id: int | None) -> Lane:
    """Where a submission waits for its first verdict."""
    if mode is Mode.RUN:
        return Lane.RUN
    return Lane.CONTEST if participation_id else Lane.PRACTICE


def lanes_served(is_drained: bool, kept_for: tuple[Lane, ...] | None) -> set[Lane]:
    return set() if is_drained else set(kept_for or Lane)


class Judgehost(Base):
    __tablename__ = "judgehosts"

    id: Mapped[Key]
    name: Mapped[str] = mapped_column(unique=True)
    token_hash: Mapped[str | None] = mapped_column(unique=True)  # None once revoked
    last_seen: Mapped[Millis | None]
    status: Mapped[dict[str, Any] | None]  # its last heartbeat, less what changes all the time
    clock_offset: Mapped[Millis | None]  # how far it is ahead
    free_disk_mib: Mapped[int | None]
    is_drained: Mapped[Flag]  # it finishes its work, and gets no more
    kept_for: Mapped[tuple[Lane, ...] | None] = mapped_column(Typed(tuple[Lane, ...]))


class Trial(Base):
    """A submission judged on another toolchain, to no effect. It lasts until it has been read."""

    __tablename__ = "trials"

    id: Mapped[Key]
    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"))
    verdict: Mapped[str | None]
    subtasks: Mapped[tuple[Decimal, ...] | None] = mapped_column(Typed(tuple[Decimal, ...]))
    max_cpu_s: Mapped[float | None]
    failure: Mapped[str | None]


def _inserted(context: DefaultExecutionContext) -> dict[str, Any]:
    return dict(context.get_current_parameters())  # type: ignore[no-untyped-call]


def _kind(context: DefaultExecutionContext) -> str:
    job = _inserted(context)
    needs = (job["contest_problem_id"], job.get("contest_language_id"), job.get("toolchain"))
    return "/".join(str(it or "") for it in (int(job["lane"]), *needs))


def _where(condition: str) -> dict[str, Any]:
    return {"sqlite_where": sa.text(condition), "postgresql_where": sa.text(condition)}


class Job(Base):
    """Judging a submission or a trial or, with neither, verifying a problem. It goes when done."""

    __tablename__ = "jobs"
    __table_args__ = (
        Index(None, "lane", "due", "id", **_where("lease IS NULL")),
        Index(None, "kind", "due", "id", **_where("lease IS NULL")),
        Index(None, "sender", "due", **_where("lease IS NULL AND sender IS NOT NULL")),
        Index(None, "screening", "due", "id", **_where("lease IS NULL AND screening IS NOT NULL")),
        Index(None, "lease", **_where("lease IS NOT NULL")),
    )

    id: Mapped[Key]
    submission_id: Mapped[int | None] = mapped_column(ForeignKey("submissions.id"), unique=True)
    trial_id: Mapped[int | None] = mapped_column(ForeignKey("trials.id"))
    # With either of these, the submission keeps its verdict.
    rejudging_id: Mapped[int | None] = mapped_column(ForeignKey("rejudgings.id"), index=True)
    completes_id: Mapped[int | None] = mapped_column(ForeignKey("judgements.id"))  # all its tests
    contest_problem_id: Mapped[int | None] = mapped_column(ForeignKey("contest_problems.id"))
    toolchain: Mapped[str | None]  # in place of the contest's
    contest_language_id: Mapped[int | None] = mapped_column(ForeignKey("contest_languages.id"))
    lane: Mapped[Lane] = mapped_column(sa.SmallInteger)
    queued: Mapped[Millis]
    failed_tries: Mapped[int] = mapped_column(default=0)
    interruptions: Mapped[int] = mapped_column(server_default="0")  # leases lost at no try

    # Its place in its lane: when it was queued, or later if its sender had work waiting.
    due: Mapped[Millis] = mapped_column(
        default=lambda context: _inserted(context)["queued"], server_default="0"
    )
    sender: Mapped[str | None]
    # Equal for jobs that the same hosts can take, so the first of them speaks for all.
    kind: Mapped[str] = mapped_column(default=_kind, server_default="")
    # Its lane, while it may get its samples early.
    screening: Mapped[Lane | None] = mapped_column(sa.SmallInteger)
    # The host that failed on it, which leaves it to the others for a while.
    avoids_id: Mapped[int | None]
    avoids_until: Mapped[Millis | None]

    lease: Mapped[str | None]
    leased: Mapped[Millis | None]
    renewed: Mapped[Millis | None] = mapped_column(index=True)
    judgehost_id: Mapped[int | None] = mapped_column(ForeignKey("judgehosts.id"))
    version_id: Mapped[int | None] = mapped_column(ForeignKey("problem_versions.id"))
    is_screening: Mapped[Flag]
    tests_done: Mapped[int | None]  # None until it is compiled

    submission: Mapped[Submission] = relationship()

    @property
    def is_verification(self) -> bool:
        return self.contest_language_id is None


# By the index on `renewed`, which every planner takes for this.
IS_RUNNING = Job.renewed > 0
