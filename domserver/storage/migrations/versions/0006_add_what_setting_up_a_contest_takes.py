"""Add what setting up a contest takes."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    with op.batch_alter_table("contests") as batch_op:
        batch_op.add_column(sa.Column("countdown_pause", sa.BigInteger(), nullable=True))
        batch_op.add_column(sa.Column("imported_times", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("problemset", sa.Text(), nullable=True))
        batch_op.add_column(
            sa.Column("is_absent", sa.Boolean(), server_default=sa.false(), nullable=False)
        )

    with op.batch_alter_table("problem_versions") as batch_op:
        batch_op.add_column(sa.Column("imported_checks", sa.Text(), nullable=True))
