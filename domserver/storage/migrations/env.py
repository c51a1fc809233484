"""Alembic runs this with the connection that `schema.alembic_config` gave it."""

from alembic import context

from domserver.storage.models import Base

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
