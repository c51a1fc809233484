"""Submissions and what came of them."""

from decimal import Decimal
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from domserver.storage.base import Base, ContestKey, Flag, Key, Millis, Typed
from domserver.storage.models.contests import unique_in_contest
from judgehost.contract.verdicts import Verdict


class Mode(StrEnum):
    SUBMIT = "submit"
    RUN = "run"


class Submission(Base):
    """Practice and test runs have no contest, and so no number or participation."""

    __tablename__ = "submissions"
    __table_args__ = (
        unique_in_contest("number"),
        unique_in_contest(),
        Index(None, "contest_problem_id", "number"),
        Index(None, "account_id", "id"),
    )

    id: Mapped[Key]
    contest_id: Mapped[ContestKey | None]
    number: Mapped[int | None]
    external_id: Mapped[str | None]  # the number, unless a history gave another
    participation_id: Mapped[int | None] = mapped_column(
        ForeignKey("participations.id"), index=True
    )
    contest_problem_id: Mapped[int | None] = mapped_column(ForeignKey("contest_problems.id"))
    problem_id: Mapped[int] = mapped_column(ForeignKey("problems.id"))
    account_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.id"))
    mode: Mapped[Mode]
    language: Mapped[str]
    entry_point: Mapped[str | None]
    time: Mapped[Millis]
    address: Mapped[str | None]
    ignored: Mapped[Flag]  # as if it had not been made
    custom_input: Mapped[bytes | None]  # of a test run; without it, the samples are run
    # Equal for repeats of one request, so that they make one submission.
    request_digest: Mapped[str | None] = mapped_column(unique=True)


class SubmissionFile(Base):
    """In the database, so that one commit makes a submission durable."""

    __tablename__ = "submission_files"

    submission_id: Mapped[Key] = mapped_column(ForeignKey("submissions.id"))
    name: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class RejudgingState(StrEnum):
    OPEN = "open"
    APPLIED = "applied"
    DISCARDED = "discarded"


class Rejudging(Base):
    """Its judgements become current all at once, or never."""

    __tablename__ = "rejudgings"

    id: Mapped[Key]
    contest_id: Mapped[ContestKey]
    title: Mapped[str]
    started: Mapped[Millis]
    started_by: Mapped[str]
    state: Mapped[RejudgingState]


class Judgement(Base):
    """Only a current one is shown outside the jury, or counts."""

    __tablename__ = "judgements"
    __table_args__ = (
        Index(
            "uq_judgements_current",
            "submission_id",
            unique=True,
            sqlite_where=sa.text("is_current = 1"),
            postgresql_where=sa.text("is_current"),
        ),
        Index(
            "ix_judgements_held",
            "submission_id",
            sqlite_where=sa.text("is_held = 1"),
            postgresql_where=sa.text("is_held"),
        ),
    )

    id: Mapped[Key]
    external_id: Mapped[str] = mapped_column(index=True)  # random, so it reveals no count
    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"), index=True)
    is_current: Mapped[bool]
    verdict: Mapped[str]  # the id of one of the contest's judgement types
    subtasks: Mapped[tuple[Decimal, ...] | None] = mapped_column(Typed(tuple[Decimal, ...]))
    started: Mapped[Millis]
    ended: Mapped[Millis]
    version_id: Mapped[int | None] = mapped_column(ForeignKey("problem_versions.id"))
    judgehost_id: Mapped[int | None] = mapped_column(ForeignKey("judgehosts.id"))
    toolchain: Mapped[str | None]
    compile_output: Mapped[str] = mapped_column(default="")
    failure: Mapped[str | None]  # the cause of a judging error
    max_cpu_s: Mapped[float | None]
    max_memory_kib: Mapped[int | None]
    rejudging_id: Mapped[int | None] = mapped_column(ForeignKey("rejudgings.id"), index=True)
    replaces_id: Mapped[int | None]  # what was current when a rejudging made this one
    is_held: Mapped[Flag]  # it becomes current when a jury member verifies it
    claimed_by: Mapped[str | None]
    verified_by: Mapped[str | None]
    override_reason: Mapped[str | None]  # the verdict is the jury's, and no rejudge replaces it


class Run(Base):
    """One test's result."""

    __tablename__ = "runs"

    judgement_id: Mapped[Key] = mapped_column(ForeignKey("judgements.id"))
    ordinal: Mapped[Key]  # the test's place in the problem version, from 1
    verdict: Mapped[Verdict]
    cpu_s: Mapped[float]
    wall_s: Mapped[float]
    memory_kib: Mapped[int]
    details: Mapped[dict[str, Any]]  # the other fields of the judgehost's TestResult
