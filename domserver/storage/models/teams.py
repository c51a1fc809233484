"""Teams, and their places in contests."""

from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from domserver.schedule import Window
from domserver.storage.base import Base, Key, Millis, Typed
from domserver.storage.models.contests import ContestPart, unique_in_contest


class TeamStatus(StrEnum):
    ACTIVE = "active"
    GUEST = "guest"  # listed, but without a rank or awards
    HIDDEN = "hidden"
    DISQUALIFIED = "disqualified"


class Organization(ContestPart):
    __tablename__ = "organizations"
    __table_args__ = (unique_in_contest(),)

    name: Mapped[str]
    formal_name: Mapped[str | None]
    country: Mapped[str | None]


class Group(ContestPart):
    __tablename__ = "team_groups"
    __table_args__ = (unique_in_contest(),)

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
    __table_args__ = (unique_in_contest(), unique_in_contest("team_id"))

    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"))
    label: Mapped[str]
    name: Mapped[str]
    display_name: Mapped[str | None]
    icpc_id: Mapped[str | None]
    location: Mapped[str | None]  # where it sits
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


class Person(ContestPart):
    __tablename__ = "persons"
    __table_args__ = (unique_in_contest(),)

    contest_id: Mapped[int] = mapped_column(
        ForeignKey("contests.id", ondelete="CASCADE"), sort_order=-1
    )
    name: Mapped[str]
    role: Mapped[str]
    team_ids: Mapped[tuple[str, ...]] = mapped_column(Typed(tuple[str, ...]))
    icpc_id: Mapped[str | None]
    title: Mapped[str | None]
    email: Mapped[str | None]
    sex: Mapped[str | None]

    @classmethod
    def is_of(cls, team_id: str) -> sa.ColumnElement[bool]:
        """On SQLite, also of an id that differs only in letter case."""
        return sa.cast(cls.team_ids, sa.Text).contains(f'"{team_id}"', autoescape=True)


class WaitingRoster(Base):
    """A file that came through the API before its contest did. It holds no passwords."""

    __tablename__ = "waiting_rosters"

    id: Mapped[Key]
    sender: Mapped[str]
    received: Mapped[Millis]
    content: Mapped[str]  # a `formats.roster.Roster`, as JSON
