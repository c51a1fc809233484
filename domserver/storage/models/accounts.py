"""Who can log in."""

from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from domserver.storage.base import Base, Key
from domserver.storage.models.teams import Team


class Role(StrEnum):
    ADMIN = "admin"
    JURY = "jury"
    TEAM = "team"
    BALLOONS = "balloons"
    PRINTING = "printing"
    READER = "reader"  # reads the Contest API as the jury sees it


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
    team_id: Mapped[int | None] = mapped_column(ForeignKey("teams.id"), index=True)
    address: Mapped[str | None] = mapped_column(index=True)  # of its team's computer

    team: Mapped[Team | None] = relationship()


class Secret(Base):
    """In the database, so that every server of an installation has the same."""

    __tablename__ = "secrets"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
