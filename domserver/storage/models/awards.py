"""Awards that the standings do not give."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from domserver.storage.base import Base, Key, Typed
from domserver.storage.models.contests import unique_in_contest


class GivenAward(Base):
    __tablename__ = "given_awards"
    __table_args__ = (unique_in_contest(),)

    id: Mapped[Key]
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id", ondelete="CASCADE"))
    external_id: Mapped[str]
    citation: Mapped[str]
    team_ids: Mapped[tuple[str, ...]] = mapped_column(Typed(tuple[str, ...]))
