"""What each audience's event feed has told. All of it is derived, and made when it is read."""

from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from domserver.storage.base import Base, Key, Millis

# Tokens depend on this secret. A restore deletes it, since positions would be used again.
SECRET_NAME = "feed"


class Feed(Base):
    __tablename__ = "feeds"
    __table_args__ = (UniqueConstraint("contest_id", "audience"),)

    id: Mapped[Key]
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id", ondelete="CASCADE"))
    audience: Mapped[str]
    salt: Mapped[str]  # so that no other feed takes its tokens
    head: Mapped[int] = mapped_column(sa.BigInteger, default=0)  # the last line's position
    # How far it has followed the event log: for submissions and clarifications, and for the rest.
    live_event: Mapped[int] = mapped_column(sa.BigInteger, default=0)
    setup_event: Mapped[int] = mapped_column(sa.BigInteger, default=0)
    phase: Mapped[str] = mapped_column(default="")  # what followed from the clock
    written: Mapped[Millis] = mapped_column(default=0)
    # A digest of what shapes every submission's lines. When it changes, all are compared anew.
    basis: Mapped[str] = mapped_column(default="")
    swept_to: Mapped[int | None]  # the submission number which that has reached; None: done


class FeedLine(Base):
    """The last word on one object. Earlier ones go, since they may no longer be public."""

    __tablename__ = "feed_lines"
    __table_args__ = (Index(None, "feed_id", "part"),)

    feed_id: Mapped[Key] = mapped_column(ForeignKey("feeds.id", ondelete="CASCADE"))
    is_setup: Mapped[bool] = mapped_column(primary_key=True)  # such lines are sent first
    position: Mapped[int] = mapped_column(sa.BigInteger, primary_key=True)
    part: Mapped[int]  # a submission's number, or below zero for what belongs to none
    kind: Mapped[str]
    object_id: Mapped[str | None]
    team: Mapped[str | None]  # the id of the team whose submission it is about
    data: Mapped[bytes | None]  # JSON; None when the object has gone


class FeedState(NamedTuple):
    id: int
    salt: str
    head: int
    live_event: int
    setup_event: int
    phase: str
    written: int
    basis: str
    swept_to: int | None


class Line(NamedTuple):
    position: int
    is_setup: bool
    part: int
    kind: str
    object_id: str | None
    team: str | None
    data: bytes | None
