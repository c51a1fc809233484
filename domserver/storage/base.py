"""What the tables share: column types, and the names of constraints."""

from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Any

import msgspec
import sqlalchemy as sa
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy.orm import DeclarativeBase, mapped_column

Key = Annotated[int, mapped_column(primary_key=True)]
ContestKey = Annotated[int, mapped_column(sa.ForeignKey("contests.id"))]
Millis = Annotated[int, mapped_column(sa.BigInteger)]
Flag = Annotated[bool, mapped_column(server_default=sa.false())]


class Typed(sa.TypeDecorator[Any]):
    """An immutable value of a type that msgspec knows, stored as JSON text."""

    impl = sa.Text
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind
        self._decoder = msgspec.json.Decoder(kind)

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return None if value is None else msgspec.json.encode(value).decode()

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Any:
        return None if value is None else self._decoder.decode(value)


class Base(DeclarativeBase):
    # Named constraints, since a migration can change no others on SQLite.
    metadata = sa.MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_N_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map = {  # noqa: RUF012
        str: sa.Text,
        dict[str, Any]: Typed(dict[str, Any]),
        Decimal: Typed(Decimal),
        StrEnum: sa.Enum(
            StrEnum, native_enum=False, length=32, values_callable=lambda kind: list(map(str, kind))
        ),
    }


# `db.session` is for reading. Writes go through `writing.Transaction`.
db = SQLAlchemy(metadata=Base.metadata)


def release_connection() -> None:
    """Before a wait, or those who wait could hold every connection."""
    db.session.remove()
