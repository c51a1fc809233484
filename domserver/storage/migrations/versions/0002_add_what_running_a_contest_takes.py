"""Add what running a contest takes."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "audit_entries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=True),
        sa.Column("contest_id", sa.Integer(), nullable=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audit_entries")),
    )
    with op.batch_alter_table("audit_entries") as batch_op:
        batch_op.create_index(batch_op.f("ix_audit_entries_contest_id"), ["contest_id"])

    op.create_table(
        "tasks",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("function", sa.Text(), nullable=False),
        sa.Column("arguments", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=True),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=True),
        sa.Column("files", sa.Text(), nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "waiting",
                "running",
                "done",
                "failed",
                name="taskstate",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("renewed", sa.BigInteger(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("percent", sa.Integer(), nullable=True),
        sa.Column("result", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tasks")),
        sa.UniqueConstraint("token", name=op.f("uq_tasks_token")),
    )
    op.create_table(
        "rejudgings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("contest_id", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("started", sa.BigInteger(), nullable=False),
        sa.Column("started_by", sa.Text(), nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "open", "applied", "discarded", name="rejudgingstate", native_enum=False, length=32
            ),
            nullable=False,
        ),
        sa.ForeignKeyConstraint(
            ["contest_id"], ["contests.id"], name=op.f("fk_rejudgings_contest_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_rejudgings")),
    )
    with op.batch_alter_table("contest_problems") as batch_op:
        batch_op.add_column(
            sa.Column("paused", sa.Boolean(), server_default=sa.false(), nullable=False)
        )
        batch_op.add_column(
            sa.Column("holds_verdicts", sa.Boolean(), server_default=sa.false(), nullable=False)
        )

    with op.batch_alter_table("jobs") as batch_op:
        batch_op.add_column(sa.Column("rejudging_id", sa.Integer(), nullable=True))
        batch_op.add_column(sa.Column("completes_id", sa.Integer(), nullable=True))
        batch_op.create_index(batch_op.f("ix_jobs_rejudging_id"), ["rejudging_id"])
        batch_op.create_foreign_key(
            batch_op.f("fk_jobs_completes_id"), "judgements", ["completes_id"], ["id"]
        )
        batch_op.create_foreign_key(
            batch_op.f("fk_jobs_rejudging_id"), "rejudgings", ["rejudging_id"], ["id"]
        )

    with op.batch_alter_table("judgements") as batch_op:
        batch_op.add_column(sa.Column("max_memory_kib", sa.Integer(), nullable=True))
        batch_op.add_column(sa.Column("rejudging_id", sa.Integer(), nullable=True))
        batch_op.add_column(sa.Column("replaces_id", sa.Integer(), nullable=True))
        batch_op.add_column(
            sa.Column("is_held", sa.Boolean(), server_default=sa.false(), nullable=False)
        )
        batch_op.add_column(sa.Column("claimed_by", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("verified_by", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("override_reason", sa.Text(), nullable=True))
        batch_op.create_index(
            "ix_judgements_held",
            ["submission_id"],
            sqlite_where=sa.text("is_held = 1"),
            postgresql_where=sa.text("is_held"),
        )
        batch_op.create_index(batch_op.f("ix_judgements_rejudging_id"), ["rejudging_id"])
        batch_op.create_foreign_key(
            batch_op.f("fk_judgements_rejudging_id"), "rejudgings", ["rejudging_id"], ["id"]
        )

    with op.batch_alter_table("submissions") as batch_op:
        batch_op.add_column(
            sa.Column("ignored", sa.Boolean(), server_default=sa.false(), nullable=False)
        )
        batch_op.add_column(sa.Column("custom_input", sa.LargeBinary(), nullable=True))
        batch_op.create_index(batch_op.f("ix_submissions_account_id_id"), ["account_id", "id"])
        batch_op.create_index(
            batch_op.f("ix_submissions_contest_problem_id_number"), ["contest_problem_id", "number"]
        )
