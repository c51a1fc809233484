"""Order the queue by its indexes, and keep hosts for lanes."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    with op.batch_alter_table("jobs") as batch_op:
        batch_op.add_column(
            sa.Column("interruptions", sa.Integer(), server_default="0", nullable=False)
        )
        batch_op.add_column(sa.Column("due", sa.BigInteger(), server_default="0", nullable=False))
        batch_op.add_column(sa.Column("sender", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("kind", sa.Text(), server_default="", nullable=False))
        batch_op.add_column(sa.Column("screening", sa.SmallInteger(), nullable=True))
        batch_op.add_column(sa.Column("avoids_id", sa.Integer(), nullable=True))
        batch_op.add_column(sa.Column("avoids_until", sa.BigInteger(), nullable=True))
        batch_op.add_column(
            sa.Column("is_screening", sa.Boolean(), server_default=sa.false(), nullable=False)
        )
        batch_op.add_column(sa.Column("tests_done", sa.Integer(), nullable=True))
        batch_op.drop_index(batch_op.f("ix_jobs_lease_lane_id"))
        batch_op.create_index(
            batch_op.f("ix_jobs_kind_due_id"),
            ["kind", "due", "id"],
            sqlite_where=sa.text("lease IS NULL"),
            postgresql_where=sa.text("lease IS NULL"),
        )
        batch_op.create_index(
            batch_op.f("ix_jobs_lane_due_id"),
            ["lane", "due", "id"],
            sqlite_where=sa.text("lease IS NULL"),
            postgresql_where=sa.text("lease IS NULL"),
        )
        batch_op.create_index(
            batch_op.f("ix_jobs_lease"),
            ["lease"],
            sqlite_where=sa.text("lease IS NOT NULL"),
            postgresql_where=sa.text("lease IS NOT NULL"),
        )
        batch_op.create_index(
            batch_op.f("ix_jobs_screening_due_id"),
            ["screening", "due", "id"],
            sqlite_where=sa.text("lease IS NULL AND screening IS NOT NULL"),
            postgresql_where=sa.text("lease IS NULL AND screening IS NOT NULL"),
        )
        batch_op.create_index(
            batch_op.f("ix_jobs_sender_due"),
            ["sender", "due"],
            sqlite_where=sa.text("lease IS NULL AND sender IS NOT NULL"),
            postgresql_where=sa.text("lease IS NULL AND sender IS NOT NULL"),
        )

    with op.batch_alter_table("judgehosts") as batch_op:
        batch_op.add_column(sa.Column("clock_offset", sa.BigInteger(), nullable=True))
        batch_op.add_column(sa.Column("free_disk_mib", sa.Integer(), nullable=True))
        batch_op.add_column(
            sa.Column("is_drained", sa.Boolean(), server_default=sa.false(), nullable=False)
        )
        batch_op.add_column(sa.Column("kept_for", sa.Text(), nullable=True))
