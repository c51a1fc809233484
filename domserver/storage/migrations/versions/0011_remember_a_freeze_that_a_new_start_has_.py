"""Remember a freeze that a new start has left behind."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    with op.batch_alter_table("contests") as batch_op:
        batch_op.add_column(sa.Column("shelved_freeze", sa.BigInteger(), nullable=True))
