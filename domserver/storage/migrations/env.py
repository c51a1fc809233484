"""Alembic runs this with the connection that `schema.alembic_config` gave it."""

from typing import Literal

from alembic import context

from domserver.storage.base import Base, Typed


def render_item(kind: str, item: object, _context: object) -> Literal["sa.Text()", False]:
    """A migration must not depend on the models, which change."""
    return "sa.Text()" if kind == "type" and isinstance(item, Typed) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    render_item=render_item,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
