"""When the installation was backed up."""

from sqlalchemy.orm import Mapped

from domserver.storage.base import Base, Key, Millis


class Backup(Base):
    __tablename__ = "backups"

    id: Mapped[Key]
    time: Mapped[Millis]  # of the state that it holds
    place: Mapped[str]
