"""What staff carry to teams: balloons and printouts."""

from enum import StrEnum

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from domserver.storage.base import Base, Key, Millis


class Balloon(Base):
    """One that a runner has taken or delivered. Those that wait follow from the judgements."""

    __tablename__ = "balloons"
    __table_args__ = (Index(None, "contest_id", "is_delivered", "time"),)

    participation_id: Mapped[Key] = mapped_column(
        ForeignKey("participations.id", ondelete="CASCADE")
    )
    contest_problem_id: Mapped[Key] = mapped_column(
        ForeignKey("contest_problems.id", ondelete="CASCADE")
    )
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id", ondelete="CASCADE"))
    runner: Mapped[str]
    device: Mapped[str]  # runners often share an account
    is_delivered: Mapped[bool]
    time: Mapped[Millis]


class PrintState(StrEnum):
    WAITING = "waiting"
    PRINTING = "printing"
    FAILED = "failed"
    PRINTED = "printed"
    DISCARDED = "discarded"


def version_of(state: PrintState, tries: int) -> str:
    """Whoever prints says which one they saw, so that only one of two who saw it can."""
    return f"{state}-{tries}"


class Printout(Base):
    """Its PDF is made from the text whenever it is wanted."""

    __tablename__ = "printouts"
    __table_args__ = (Index(None, "contest_id", "state", "changed"),)

    id: Mapped[Key]
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id", ondelete="CASCADE"))
    participation_id: Mapped[int] = mapped_column(
        ForeignKey("participations.id", ondelete="CASCADE"), index=True
    )
    filename: Mapped[str]
    pages: Mapped[int]
    time: Mapped[Millis]
    state: Mapped[PrintState] = mapped_column(index=True)
    changed: Mapped[Millis]
    handled_by: Mapped[str | None]
    tries: Mapped[int] = mapped_column(default=0)
    failure: Mapped[str | None]
    text: Mapped[str] = mapped_column(deferred=True)
