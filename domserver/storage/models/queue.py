"""Jobs, and the judgehosts that take them."""

from decimal import Decimal
from enum import IntEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from domserver.storage.base import Base, Key, Millis, Typed
from domserver.storage.models.submissions import Submission


class Lane(IntEnum):
    """The lower goes first."""

    CONTEST = 10
    RUN = 20
    PRACTICE = 30
    REJUDGE = 40
    VERIFY = 50


class Judgehost(Base):
    __tablename__ = "judgehosts"

    id: Mapped[Key]
    name: Mapped[str] = mapped_column(unique=True)
    token_hash: Mapped[str | None] = mapped_column(unique=True)  # None once revoked
    last_seen: Mapped[Millis | None]
    status: Mapped[dict[str, Any] | None]  # its last heartbeat, without the leases


class Trial(Base):
    """A submission judged on another toolchain, to no effect. It lasts until it has been read."""

    __tablename__ = "trials"

    id: Mapped[Key]
    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"))
    verdict: Mapped[str | None]
    subtasks: Mapped[tuple[Decimal, ...] | None] = mapped_column(Typed(tuple[Decimal, ...]))
    max_cpu_s: Mapped[float | None]
    failure: Mapped[str | None]


class Job(Base):
    """Judging a submission or a trial or, with neither, verifying a problem. It goes when done."""

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "lease", "lane", "id"),)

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

    lease: Mapped[str | None]
    leased: Mapped[Millis | None]
    renewed: Mapped[Millis | None] = mapped_column(index=True)
    judgehost_id: Mapped[int | None] = mapped_column(ForeignKey("judgehosts.id"))
    version_id: Mapped[int | None] = mapped_column(ForeignKey("problem_versions.id"))

    submission: Mapped[Submission] = relationship()

    @property
    def is_verification(self) -> bool:
        return self.contest_language_id is None
