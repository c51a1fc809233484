"""Contests, and what their parts have in common."""

from dataclasses import fields
from typing import Any

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from domserver.options import Options
from domserver.schedule import Schedule
from domserver.scoring.judgement_types import JudgementType
from domserver.storage.base import Base, ContestKey, Flag, Key, Millis, Typed
from judgehost.contract.problem import File

Times = tuple[int | None, int, int | None]


class Contest(Base):
    __tablename__ = "contests"

    id: Mapped[Key]
    external_id: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    formal_name: Mapped[str]
    start: Mapped[Millis | None]
    duration: Mapped[Millis]
    freeze_duration: Mapped[Millis | None] = mapped_column()
    thaw: Mapped[Millis | None]
    outages: Mapped[tuple[tuple[int, int], ...]] = mapped_column(
        Typed(tuple[tuple[int, int], ...]), default=()
    )
    held_freeze: Mapped[Millis | None]
    # One that had begun when the start was moved past it. It is held again if the start returns.
    shelved_freeze: Mapped[Millis | None]
    finalized: Mapped[Millis | None]
    options: Mapped[Options] = mapped_column(Typed(Options))
    imported_judgement_types: Mapped[tuple[JudgementType, ...]] = mapped_column(
        Typed(tuple[JudgementType, ...]), default=()
    )
    # These two follow from the participations. `actions.scheduling` keeps them.
    last_window_end: Mapped[Millis | None]
    has_own_starts: Mapped[bool] = mapped_column(default=False)
    announced_phase: Mapped[str] = mapped_column(default="waiting")
    last_submission_number: Mapped[int] = mapped_column(default=0)
    countdown_pause: Mapped[Millis | None]  # what was left when the start was called off
    # Start, duration and freeze as the last import gave them. The same again changes nothing.
    imported_times: Mapped[Times | None] = mapped_column(Typed(Times))
    problemset: Mapped[File | None] = mapped_column(Typed(File))
    # While its history is being stored, and once it is deleted. Its key is never used again.
    is_absent: Mapped[Flag]

    @property
    def schedule(self) -> Schedule:
        return schedule_of(self)


def schedule_of(row: Any) -> Schedule:
    return Schedule(*(getattr(row, field.name) for field in fields(Schedule)))


class ContestPart(Base):
    """Something whose external id is unique within its contest and kind."""

    __abstract__ = True

    id: Mapped[Key] = mapped_column(sort_order=-1)
    contest_id: Mapped[ContestKey] = mapped_column(sort_order=-1)
    external_id: Mapped[str] = mapped_column(sort_order=-1)


def unique_in_contest(column: str = "external_id") -> UniqueConstraint:
    return UniqueConstraint("contest_id", column)


class ContestLanguage(ContestPart):
    __tablename__ = "contest_languages"
    __table_args__ = (unique_in_contest(),)

    name: Mapped[str | None]  # only for one that came with a history, and cannot be judged here
    # Set by the first host that takes work in the language. Hosts with another then do not.
    toolchain: Mapped[str | None]
    libraries: Mapped[tuple[str, ...] | None] = mapped_column(Typed(tuple[str, ...]))
