"""What has happened: events, alerts and the audit log."""

from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from domserver.storage.base import Base, Key, Millis


class EventKind(StrEnum):
    CONTEST = "contest"
    STATE = "state"
    LANGUAGE = "language"
    PROBLEM = "problem"
    GROUP = "group"
    ORGANIZATION = "organization"
    TEAM = "team"
    ACCOUNT = "account"
    SUBMISSION = "submission"
    JUDGEMENT = "judgement"
    HISTORY = "history"  # any number of submissions and judgements, imported at once
    STANDINGS = "standings"  # a submission has ceased to count, or counts again
    JOB = "job"
    JUDGEHOST = "judgehost"
    ALERT = "alert"
    PERSON = "person"
    CLARIFICATION = "clarification"
    BALLOON = "balloon"
    PRINTOUT = "printout"
    REVIEW = "review"  # what only the jury sees of a submission, a rejudging or a suspected copy
    TASK = "task"


class Event(Base):
    """Says what changed, not how. It has no foreign keys: see `events.append`."""

    __tablename__ = "events"

    id: Mapped[int] = mapped_column(
        sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True
    )
    time: Mapped[Millis]
    kind: Mapped[EventKind]
    contest_id: Mapped[int | None]
    subject: Mapped[str]  # the external id or name of what changed
    submission_id: Mapped[int | None]


class Alert(Base):
    """Something that needs the jury. The row goes when its cause does."""

    __tablename__ = "alerts"

    id: Mapped[Key]
    cause: Mapped[str] = mapped_column(unique=True)
    message: Mapped[str]
    raised: Mapped[Millis]
    dismissed: Mapped[bool] = mapped_column(default=False)
    submission_id: Mapped[int | None] = mapped_column(ForeignKey("submissions.id"))


class AuditEntry(Base):
    __tablename__ = "audit_entries"

    id: Mapped[Key]
    time: Mapped[Millis]
    actor: Mapped[str]
    address: Mapped[str | None]
    contest_id: Mapped[int | None] = mapped_column(index=True)  # it outlives the contest
    text: Mapped[str]
