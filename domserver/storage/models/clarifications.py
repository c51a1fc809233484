"""Teams' questions, and the jury's answers and announcements."""

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from domserver.storage.base import Base, Flag, Key, Millis, Typed
from domserver.storage.models.contests import unique_in_contest


class Clarification(Base):
    """A question has a sender. What the jury sends has a recipient, unless it goes to all."""

    __tablename__ = "clarifications"
    __table_args__ = (unique_in_contest(), Index(None, "contest_id", "sender_id", "recipient_id"))

    id: Mapped[Key]
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id", ondelete="CASCADE"))
    external_id: Mapped[str]  # not a number in a row, which would count the private ones
    sender_id: Mapped[int | None] = mapped_column(
        ForeignKey("participations.id", ondelete="CASCADE"), index=True
    )
    recipient_id: Mapped[int | None] = mapped_column(
        ForeignKey("participations.id", ondelete="CASCADE"), index=True
    )
    reply_to: Mapped[str | None] = mapped_column(index=True)  # an external id in the same contest
    contest_problem_id: Mapped[int | None] = mapped_column(
        ForeignKey("contest_problems.id", ondelete="CASCADE")
    )
    category: Mapped[str | None]  # of one that is about no problem
    text: Mapped[str]
    time: Mapped[Millis]
    author: Mapped[str | None]
    is_open: Mapped[Flag] = mapped_column(index=True)  # a question that waits for the jury
    claimed_by: Mapped[str | None]


class CannedAnswers(Base):
    """A contest without a row has the usual ones."""

    __tablename__ = "canned_answers"

    contest_id: Mapped[Key] = mapped_column(ForeignKey("contests.id", ondelete="CASCADE"))
    answers: Mapped[tuple[str, ...]] = mapped_column(Typed(tuple[str, ...]))
