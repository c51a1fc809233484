"""Problems and their versions."""

from decimal import Decimal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from domserver.edits import Edits
from domserver.storage.base import Base, Flag, Key, Millis, Typed
from domserver.storage.models.contests import ContestPart, unique_in_contest
from judgehost.contract.verification import Verification


class Problem(Base):
    """What a problem's versions have in common."""

    __tablename__ = "problems"

    id: Mapped[Key]
    name: Mapped[str]


class ProblemVersion(Base):
    """Never changed once written."""

    __tablename__ = "problem_versions"

    id: Mapped[Key]
    problem_id: Mapped[int] = mapped_column(ForeignKey("problems.id"))
    manifest: Mapped[str]  # the blob with the problem model, limits included
    imported: Mapped[str]  # the same before the jury's edits
    checks: Mapped[str | None]  # the blob with what verification needs, if there is anything
    imported_checks: Mapped[str | None]  # the same before the jury's edits, if they differ
    upload: Mapped[str]  # the blob that lists the package's files as they came
    created: Mapped[Millis]
    # What the queue must know of the manifest.
    held_because: Mapped[str | None]
    counts_instructions: Mapped[bool]

    problem: Mapped[Problem] = relationship()


class VerificationResult(Base):
    __tablename__ = "verifications"

    version_id: Mapped[Key] = mapped_column(ForeignKey("problem_versions.id"))
    found: Mapped[Verification] = mapped_column(Typed(Verification))
    judgehost_id: Mapped[int | None] = mapped_column(ForeignKey("judgehosts.id"))
    ended: Mapped[Millis]


class ContestProblem(ContestPart):
    __tablename__ = "contest_problems"
    __table_args__ = (unique_in_contest(),)

    label: Mapped[str]
    name: Mapped[str]
    ordinal: Mapped[int]
    color: Mapped[str | None]
    rgb: Mapped[str | None]
    points: Mapped[Decimal | None]
    edits: Mapped[Edits] = mapped_column(Typed(Edits), default=Edits())
    voided: Mapped[bool] = mapped_column(default=False)
    paused: Mapped[Flag]  # submissions are taken, and wait
    holds_verdicts: Mapped[Flag]
    version_id: Mapped[int] = mapped_column(ForeignKey("problem_versions.id"))

    version: Mapped[ProblemVersion] = relationship()
