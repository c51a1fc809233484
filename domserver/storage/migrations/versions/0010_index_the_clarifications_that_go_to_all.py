"""Index the clarifications that go to all."""

from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    with op.batch_alter_table("clarifications") as batch_op:
        batch_op.create_index(
            batch_op.f("ix_clarifications_contest_id_sender_id_recipient_id"),
            ["contest_id", "sender_id", "recipient_id"],
        )
