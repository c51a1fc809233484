"""Add the similarity check's tables."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "similarity_checks",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("contest_id", sa.Integer(), nullable=False),
        sa.Column("started", sa.BigInteger(), nullable=False),
        sa.Column("submissions", sa.Integer(), nullable=True),
        sa.Column("distributions", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["contest_id"],
            ["contests.id"],
            name=op.f("fk_similarity_checks_contest_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_similarity_checks")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("similarity_checks") as batch_op:
        batch_op.create_index(batch_op.f("ix_similarity_checks_contest_id"), ["contest_id"])

    op.create_table(
        "similarity_sources",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("contest_id", sa.Integer(), nullable=False),
        sa.Column("contest_problem_id", sa.Integer(), nullable=True),
        sa.Column(
            "kind",
            sa.Enum("outside", "given", name="sourcekind", native_enum=False, length=32),
            nullable=False,
        ),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["contest_id"],
            ["contests.id"],
            name=op.f("fk_similarity_sources_contest_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["contest_problem_id"],
            ["contest_problems.id"],
            name=op.f("fk_similarity_sources_contest_problem_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_similarity_sources")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("similarity_sources") as batch_op:
        batch_op.create_index(batch_op.f("ix_similarity_sources_contest_id"), ["contest_id"])

    op.create_table(
        "similarity_cases",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("contest_id", sa.Integer(), nullable=False),
        sa.Column("contest_problem_id", sa.Integer(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=True),
        sa.Column("first_id", sa.Integer(), nullable=True),
        sa.Column("second_id", sa.Integer(), nullable=False),
        sa.Column("check_id", sa.Integer(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("suspicion", sa.Double(), nullable=False),
        sa.Column("distribution", sa.Text(), nullable=False),
        sa.Column("matches", sa.Text(), nullable=False),
        sa.Column("evidence", sa.Text(), nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "open", "confirmed", "dismissed", name="casestate", native_enum=False, length=32
            ),
            nullable=False,
        ),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("decided_by", sa.Text(), nullable=True),
        sa.Column("decided", sa.BigInteger(), nullable=True),
        sa.Column("penalties", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["contest_id"],
            ["contests.id"],
            name=op.f("fk_similarity_cases_contest_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["contest_problem_id"],
            ["contest_problems.id"],
            name=op.f("fk_similarity_cases_contest_problem_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["first_id"],
            ["submissions.id"],
            name=op.f("fk_similarity_cases_first_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["second_id"],
            ["submissions.id"],
            name=op.f("fk_similarity_cases_second_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["source_id"],
            ["similarity_sources.id"],
            name=op.f("fk_similarity_cases_source_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_similarity_cases")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("similarity_cases") as batch_op:
        batch_op.create_index(batch_op.f("ix_similarity_cases_contest_id"), ["contest_id"])
        batch_op.create_index(batch_op.f("ix_similarity_cases_first_id"), ["first_id"])
        batch_op.create_index(batch_op.f("ix_similarity_cases_second_id"), ["second_id"])
