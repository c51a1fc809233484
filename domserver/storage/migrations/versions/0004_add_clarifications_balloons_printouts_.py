"""Add clarifications, balloons, printouts and backups."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "backups",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_backups")),
    )
    op.create_table(
        "canned_answers",
        sa.Column("contest_id", sa.Integer(), nullable=False),
        sa.Column("answers", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["contest_id"],
            ["contests.id"],
            name=op.f("fk_canned_answers_contest_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("contest_id", name=op.f("pk_canned_answers")),
    )
    op.create_table(
        "balloons",
        sa.Column("participation_id", sa.Integer(), nullable=False),
        sa.Column("contest_problem_id", sa.Integer(), nullable=False),
        sa.Column("contest_id", sa.Integer(), nullable=False),
        sa.Column("runner", sa.Text(), nullable=False),
        sa.Column("device", sa.Text(), nullable=False),
        sa.Column("is_delivered", sa.Boolean(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["contest_id"], ["contests.id"], name=op.f("fk_balloons_contest_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["contest_problem_id"],
            ["contest_problems.id"],
            name=op.f("fk_balloons_contest_problem_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["participation_id"],
            ["participations.id"],
            name=op.f("fk_balloons_participation_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("participation_id", "contest_problem_id", name=op.f("pk_balloons")),
    )
    with op.batch_alter_table("balloons") as batch_op:
        batch_op.create_index(
            batch_op.f("ix_balloons_contest_id_is_delivered_time"),
            ["contest_id", "is_delivered", "time"],
        )

    op.create_table(
        "clarifications",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("contest_id", sa.Integer(), nullable=False),
        sa.Column("external_id", sa.Text(), nullable=False),
        sa.Column("sender_id", sa.Integer(), nullable=True),
        sa.Column("recipient_id", sa.Integer(), nullable=True),
        sa.Column("reply_to", sa.Text(), nullable=True),
        sa.Column("contest_problem_id", sa.Integer(), nullable=True),
        sa.Column("category", sa.Text(), nullable=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("author", sa.Text(), nullable=True),
        sa.Column("is_open", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("claimed_by", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["contest_id"],
            ["contests.id"],
            name=op.f("fk_clarifications_contest_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["contest_problem_id"],
            ["contest_problems.id"],
            name=op.f("fk_clarifications_contest_problem_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["recipient_id"],
            ["participations.id"],
            name=op.f("fk_clarifications_recipient_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["sender_id"],
            ["participations.id"],
            name=op.f("fk_clarifications_sender_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_clarifications")),
        sa.UniqueConstraint(
            "contest_id", "external_id", name=op.f("uq_clarifications_contest_id_external_id")
        ),
    )
    with op.batch_alter_table("clarifications") as batch_op:
        batch_op.create_index(batch_op.f("ix_clarifications_is_open"), ["is_open"])
        batch_op.create_index(batch_op.f("ix_clarifications_recipient_id"), ["recipient_id"])
        batch_op.create_index(batch_op.f("ix_clarifications_reply_to"), ["reply_to"])
        batch_op.create_index(batch_op.f("ix_clarifications_sender_id"), ["sender_id"])

    op.create_table(
        "printouts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("contest_id", sa.Integer(), nullable=False),
        sa.Column("participation_id", sa.Integer(), nullable=False),
        sa.Column("filename", sa.Text(), nullable=False),
        sa.Column("pages", sa.Integer(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "waiting",
                "printing",
                "failed",
                "printed",
                "discarded",
                name="printstate",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("changed", sa.BigInteger(), nullable=False),
        sa.Column("handled_by", sa.Text(), nullable=True),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("failure", sa.Text(), nullable=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["contest_id"],
            ["contests.id"],
            name=op.f("fk_printouts_contest_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["participation_id"],
            ["participations.id"],
            name=op.f("fk_printouts_participation_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_printouts")),
    )
    with op.batch_alter_table("printouts") as batch_op:
        batch_op.create_index(
            batch_op.f("ix_printouts_contest_id_state_changed"), ["contest_id", "state", "changed"]
        )
        batch_op.create_index(batch_op.f("ix_printouts_participation_id"), ["participation_id"])
        batch_op.create_index(batch_op.f("ix_printouts_state"), ["state"])
