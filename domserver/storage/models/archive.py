"""Problems that are open for practice."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from domserver.storage.base import Base, Key, Typed


class ArchiveEntry(Base):
    __tablename__ = "archive_entries"

    contest_problem_id: Mapped[Key] = mapped_column(
        ForeignKey("contest_problems.id", ondelete="CASCADE")
    )
    slug: Mapped[str] = mapped_column(unique=True)
    tags: Mapped[tuple[str, ...]] = mapped_column(Typed(tuple[str, ...]))
    feedback: Mapped[str | None]  # as a contest's option of that name
