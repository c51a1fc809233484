"""Add the archive."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "archive_entries",
        sa.Column("contest_problem_id", sa.Integer(), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("tags", sa.Text(), nullable=False),
        sa.Column("feedback", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["contest_problem_id"],
            ["contest_problems.id"],
            name=op.f("fk_archive_entries_contest_problem_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("contest_problem_id", name=op.f("pk_archive_entries")),
        sa.UniqueConstraint("slug", name=op.f("uq_archive_entries_slug")),
    )
