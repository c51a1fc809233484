"""The tables. `id` is an internal key, and `external_id` the id in files and in the API.

Every change here needs a migration. Instants and spans are milliseconds, as in `clock`.
"""

from dataclasses import fields
from decimal import Decimal
from enum import IntEnum, StrEnum
from typing import Annotated, Any

import sqlalchemy as sa
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from domserver.edits import Edits
from domserver.options import Options
from domserver.schedule import Schedule, Window
from domserver.scoring.judgement_types import JudgementType
from domserver.storage.base import Base, Typed
from judgehost.contract.verdicts import Verdict
from judgehost.contract.verification import Verification

Key = Annotated[int, mapped_column(primary_key=True)]
ContestKey = Annotated[int, mapped_column(ForeignKey("contests.id"))]
Millis = Annotated[int, mapped_column(sa.BigInteger)]


class Role(StrEnum):
    ADMIN = "admin"
    JURY = "jury"
    TEAM = "team"


class TeamStatus(StrEnum):
    ACTIVE = "active"
    GUEST = "guest"  # listed, but without a rank or awards
    HIDDEN = "hidden"
    DISQUALIFIED = "disqualified"


class Mode(StrEnum):
    SUBMIT = "submit"
    RUN = "run"


class Lane(IntEnum):
    """The lower goes first."""

    CONTEST = 10
    RUN = 20
    PRACTICE = 30
    REJUDGE = 40
    VERIFY = 50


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
    JOB = "job"
    JUDGEHOST = "judgehost"
    ALERT = "alert"


# `db.session` is for reading. Writes go through `writing.Transaction`.
db = SQLAlchemy(metadata=Base.metadata)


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


def _unique_in_contest(column: str = "external_id") -> UniqueConstraint:
    return UniqueConstraint("contest_id", column)


class ContestLanguage(ContestPart):
    __tablename__ = "contest_languages"
    __table_args__ = (_unique_in_contest(),)

    name: Mapped[str | None]  # only for one that came with a history, and cannot be judged here
    # Set by the first host that takes work in the language. Hosts with another then do not.
    toolchain: Mapped[str | None]
    libraries: Mapped[tuple[str, ...] | None] = mapped_column(Typed(tuple[str, ...]))


class Organization(ContestPart):
    __tablename__ = "organizations"
    __table_args__ = (_unique_in_contest(),)

    name: Mapped[str]
    formal_name: Mapped[str | None]
    country: Mapped[str | None]


class Group(ContestPart):
    __tablename__ = "team_groups"
    __table_args__ = (_unique_in_contest(),)

    name: Mapped[str]
    hidden: Mapped[bool]
    ranking: Mapped[int]  # groups with the same number are ranked together
    wins_medals: Mapped[bool]


class Team(Base):
    """Outlives contests. Each participation keeps the name that the team competed under."""

    __tablename__ = "teams"

    id: Mapped[Key]
    name: Mapped[str]


memberships = sa.Table(
    "memberships",
    Base.metadata,
    sa.Column("participation_id", ForeignKey("participations.id"), primary_key=True),
    sa.Column("group_id", ForeignKey("team_groups.id"), primary_key=True),
)


class Participation(ContestPart):
    __tablename__ = "participations"
    __table_args__ = (_unique_in_contest(), _unique_in_contest("team_id"))

    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"))
    label: Mapped[str]
    name: Mapped[str]
    display_name: Mapped[str | None]
    icpc_id: Mapped[str | None]
    status: Mapped[TeamStatus]
    organization_id: Mapped[int | None] = mapped_column(ForeignKey("organizations.id"))
    window: Mapped[Window | None] = mapped_column(Typed(Window))
    # The window's instants, for queries. `actions.scheduling` keeps them.
    starts: Mapped[Millis | None]
    freezes: Mapped[Millis | None]
    ends: Mapped[Millis | None]

    team: Mapped[Team] = relationship()
    organization: Mapped[Organization | None] = relationship()
    groups: Mapped[set[Group]] = relationship(secondary=memberships)


class Account(Base):
    __tablename__ = "accounts"

    id: Mapped[Key]
    login: Mapped[str] = mapped_column(unique=True)  # the username, case-folded
    username: Mapped[str]
    name: Mapped[str | None]
    role: Mapped[Role]
    password_hash: Mapped[str | None]
    # What a session cookie holds. A new password brings a new key, which ends old sessions.
    session_key: Mapped[str] = mapped_column(unique=True)
    team_id: Mapped[int | None] = mapped_column(ForeignKey("teams.id"))

    team: Mapped[Team | None] = relationship()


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
    __table_args__ = (_unique_in_contest(),)

    label: Mapped[str]
    name: Mapped[str]
    ordinal: Mapped[int]
    color: Mapped[str | None]
    rgb: Mapped[str | None]
    points: Mapped[Decimal | None]
    edits: Mapped[Edits] = mapped_column(Typed(Edits), default=Edits())
    voided: Mapped[bool] = mapped_column(default=False)
    version_id: Mapped[int] = mapped_column(ForeignKey("problem_versions.id"))

    version: Mapped[ProblemVersion] = relationship()


class Submission(Base):
    """Practice has no contest, and so no number, participation or contest problem."""

    __tablename__ = "submissions"
    __table_args__ = (_unique_in_contest("number"), _unique_in_contest())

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
    # Equal for repeats of one request, so that they make one submission.
    request_digest: Mapped[str | None] = mapped_column(unique=True)


class SubmissionFile(Base):
    """In the database, so that one commit makes a submission durable."""

    __tablename__ = "submission_files"

    submission_id: Mapped[Key] = mapped_column(ForeignKey("submissions.id"))
    name: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[bytes]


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


class Judgement(Base):
    __tablename__ = "judgements"
    __table_args__ = (
        Index(
            "uq_judgements_current",
            "submission_id",
            unique=True,
            sqlite_where=sa.text("is_current = 1"),
            postgresql_where=sa.text("is_current"),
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


class Alert(Base):
    """Something that needs the jury. The row goes when its cause does."""

    __tablename__ = "alerts"

    id: Mapped[Key]
    cause: Mapped[str] = mapped_column(unique=True)
    message: Mapped[str]
    raised: Mapped[Millis]
    dismissed: Mapped[bool] = mapped_column(default=False)
    submission_id: Mapped[int | None] = mapped_column(ForeignKey("submissions.id"))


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


class Secret(Base):
    """In the database, so that every server of an installation has the same."""

    __tablename__ = "secrets"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
