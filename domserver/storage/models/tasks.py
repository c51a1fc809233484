"""Long work, which runs in a process of its own."""

from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column

from domserver.storage.base import Base, Key, Millis, Typed


class TaskState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Task(Base):
    """The row and its files go some time after it has ended."""

    __tablename__ = "tasks"

    id: Mapped[Key]
    token: Mapped[str] = mapped_column(unique=True)
    function: Mapped[str]  # module:name
    arguments: Mapped[str]  # JSON
    title: Mapped[str]
    account_id: Mapped[int | None]  # who may see it
    actor: Mapped[str]
    address: Mapped[str | None]
    files: Mapped[tuple[str, ...]] = mapped_column(Typed(tuple[str, ...]))  # in the blob store
    state: Mapped[TaskState]
    tries: Mapped[int] = mapped_column(default=0)
    renewed: Mapped[Millis]
    step: Mapped[str] = mapped_column(default="")
    percent: Mapped[int | None]
    result: Mapped[str | None]  # JSON, or why it failed
