"""Suspected copies, and what the jury made of them."""

from enum import StrEnum
from typing import Annotated

from msgspec import Struct
from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from domserver.storage.base import Base, Key, Millis, Typed
from domserver.storage.models.teams import TeamStatus

_Contest = Annotated[int, mapped_column(ForeignKey("contests.id", ondelete="CASCADE"), index=True)]
_Problem = Annotated[int, mapped_column(ForeignKey("contest_problems.id", ondelete="CASCADE"))]
_Submission = Annotated[
    int, mapped_column(ForeignKey("submissions.id", ondelete="CASCADE"), index=True)
]
_NEVER_REUSED = {"sqlite_autoincrement": True}


class SourceKind(StrEnum):
    OUTSIDE = "outside"  # submissions are compared with it
    GIVEN = "given"  # what matches it does not count


class CaseState(StrEnum):
    OPEN = "open"
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"


class Distribution(Struct, frozen=True):
    """Of each team's closest match, on one problem and in one language."""

    problem_key: int
    language: str
    counts: tuple[int, ...]  # in equal steps from 0 to 1
    threshold: float


class Match(Struct, frozen=True, array_like=True):
    """A passage's first and last line on each side, from 0 and running on through the files."""

    first: tuple[int, int]
    second: tuple[int, int]


class Penalties(Struct, frozen=True):
    """What was done because of a case, so that just that can be undone."""

    ignored: frozenset[int] = frozenset()  # submissions' numbers
    disqualified: dict[str, TeamStatus] = {}  # the status that each team had


class SimilaritySource(Base):
    __tablename__ = "similarity_sources"
    __table_args__ = _NEVER_REUSED

    id: Mapped[Key]
    contest_id: Mapped[_Contest]
    contest_problem_id: Mapped[_Problem | None]  # None: every problem
    kind: Mapped[SourceKind]
    name: Mapped[str]
    content: Mapped[bytes] = mapped_column(deferred=True)


class SimilarityCheck(Base):
    __tablename__ = "similarity_checks"
    __table_args__ = _NEVER_REUSED

    id: Mapped[Key]
    contest_id: Mapped[_Contest]
    started: Mapped[Millis]
    # None until it has ended.
    submissions: Mapped[int | None]
    distributions: Mapped[tuple[Distribution, ...] | None] = mapped_column(
        Typed(tuple[Distribution, ...])
    )


class SimilarityCase(Base):
    """The first side is the earlier submission, or else an outside source."""

    __tablename__ = "similarity_cases"
    __table_args__ = _NEVER_REUSED

    id: Mapped[Key]
    contest_id: Mapped[_Contest]
    contest_problem_id: Mapped[_Problem]
    source_id: Mapped[int | None] = mapped_column(
        ForeignKey("similarity_sources.id", ondelete="CASCADE")
    )
    first_id: Mapped[_Submission | None]
    second_id: Mapped[_Submission]
    check_id: Mapped[int]  # the last check that found it
    language: Mapped[str]
    score: Mapped[float]
    suspicion: Mapped[float]  # the score, and more for the teams' behaviour
    distribution: Mapped[Distribution] = mapped_column(Typed(Distribution))
    matches: Mapped[tuple[Match, ...]] = mapped_column(Typed(tuple[Match, ...]))
    evidence: Mapped[tuple[str, ...]] = mapped_column(Typed(tuple[str, ...]))
    state: Mapped[CaseState]
    note: Mapped[str | None]
    decided_by: Mapped[str | None]
    decided: Mapped[Millis | None]
    penalties: Mapped[Penalties] = mapped_column(Typed(Penalties), default=Penalties())
