"""Alembic runs this with the connection that `schema.alembic_config` gave it."""

from typing import Literal

from alembic import context
from sqlalchemy import False_

from domserver.storage import models  # noqa: F401
from domserver.storage.base import Base, Typed


def render_item(kind: str, item: object, _context: object) -> str | Literal[False]:
    """A migration must not depend on the models, which change."""
    if kind == "server_default" and isinstance(getattr(item, "arg", None), False_):
        return "sa.false()"  # not SQLite's spelling of it
    return "sa.Text()" if kind == "type" and isinstance(item, Typed) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    render_item=render_item,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
