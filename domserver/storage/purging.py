"""Deletes rows with all that refers to them, whatever tables there are."""

from sqlalchemy import ColumnElement, Connection, FromClause, Table, delete, select

from domserver.storage.base import Base


def purge(connection: Connection, table: FromClause, chosen: ColumnElement[bool]) -> None:
    assert isinstance(table, Table)
    purge_dependants(connection, table, chosen)
    connection.execute(delete(table).where(chosen))


def purge_dependants(
    connection: Connection, table: FromClause, chosen: ColumnElement[bool]
) -> None:
    for other in reversed(Base.metadata.sorted_tables):
        for key in other.foreign_keys:
            if key.column.table is table and other is not table and key.ondelete != "SET NULL":
                referred = select(key.column).where(chosen).correlate(None)
                purge(connection, other, key.parent.in_(referred))
