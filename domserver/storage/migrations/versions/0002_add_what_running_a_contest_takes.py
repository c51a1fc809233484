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
        "backups",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_backups")),
    )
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
        "waiting_rosters",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("sender", sa.Text(), nullable=False),
        sa.Column("received", sa.BigInteger(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_waiting_rosters")),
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
        "feeds",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("contest_id", sa.Integer(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.Column("salt", sa.Text(), nullable=False),
        sa.Column("head", sa.BigInteger(), nullable=False),
        sa.Column("live_event", sa.BigInteger(), nullable=False),
        sa.Column("setup_event", sa.BigInteger(), nullable=False),
        sa.Column("phase", sa.Text(), nullable=False),
        sa.Column("written", sa.BigInteger(), nullable=False),
        sa.Column("basis", sa.Text(), nullable=False),
        sa.Column("swept_to", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["contest_id"], ["contests.id"], name=op.f("fk_feeds_contest_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_feeds")),
        sa.UniqueConstraint("contest_id", "audience", name=op.f("uq_feeds_contest_id_audience")),
    )
    op.create_table(
        "given_awards",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("contest_id", sa.Integer(), nullable=False),
        sa.Column("external_id", sa.Text(), nullable=False),
        sa.Column("citation", sa.Text(), nullable=False),
        sa.Column("team_ids", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["contest_id"],
            ["contests.id"],
            name=op.f("fk_given_awards_contest_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_given_awards")),
        sa.UniqueConstraint(
            "contest_id", "external_id", name=op.f("uq_given_awards_contest_id_external_id")
        ),
    )
    op.create_table(
        "persons",
        sa.Column("contest_id", sa.Integer(), nullable=False),
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("external_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("team_ids", sa.Text(), nullable=False),
        sa.Column("icpc_id", sa.Text(), nullable=True),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("sex", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["contest_id"], ["contests.id"], name=op.f("fk_persons_contest_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_persons")),
        sa.UniqueConstraint(
            "contest_id", "external_id", name=op.f("uq_persons_contest_id_external_id")
        ),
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
        "feed_lines",
        sa.Column("feed_id", sa.Integer(), nullable=False),
        sa.Column("is_setup", sa.Boolean(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("object_id", sa.Text(), nullable=True),
        sa.Column("team", sa.Text(), nullable=True),
        sa.Column("data", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["feed_id"], ["feeds.id"], name=op.f("fk_feed_lines_feed_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("feed_id", "is_setup", "position", name=op.f("pk_feed_lines")),
    )
    with op.batch_alter_table("feed_lines") as batch_op:
        batch_op.create_index(batch_op.f("ix_feed_lines_feed_id_part"), ["feed_id", "part"])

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
        batch_op.create_index(
            batch_op.f("ix_clarifications_contest_id_sender_id_recipient_id"),
            ["contest_id", "sender_id", "recipient_id"],
        )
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

    with op.batch_alter_table("accounts") as batch_op:
        batch_op.add_column(sa.Column("address", sa.Text(), nullable=True))
        batch_op.create_index(batch_op.f("ix_accounts_address"), ["address"])
        batch_op.create_index(batch_op.f("ix_accounts_team_id"), ["team_id"])

    with op.batch_alter_table("contest_problems") as batch_op:
        batch_op.add_column(
            sa.Column("paused", sa.Boolean(), server_default=sa.false(), nullable=False)
        )
        batch_op.add_column(
            sa.Column("holds_verdicts", sa.Boolean(), server_default=sa.false(), nullable=False)
        )

    with op.batch_alter_table("contests") as batch_op:
        batch_op.add_column(sa.Column("shelved_freeze", sa.BigInteger(), nullable=True))
        batch_op.add_column(sa.Column("countdown_pause", sa.BigInteger(), nullable=True))
        batch_op.add_column(sa.Column("imported_times", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("problemset", sa.Text(), nullable=True))
        batch_op.add_column(
            sa.Column("is_absent", sa.Boolean(), server_default=sa.false(), nullable=False)
        )

    with op.batch_alter_table("jobs") as batch_op:
        batch_op.add_column(sa.Column("rejudging_id", sa.Integer(), nullable=True))
        batch_op.add_column(sa.Column("completes_id", sa.Integer(), nullable=True))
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
        batch_op.create_index(batch_op.f("ix_jobs_rejudging_id"), ["rejudging_id"])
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
        batch_op.create_foreign_key(
            batch_op.f("fk_jobs_rejudging_id"), "rejudgings", ["rejudging_id"], ["id"]
        )
        batch_op.create_foreign_key(
            batch_op.f("fk_jobs_completes_id"), "judgements", ["completes_id"], ["id"]
        )

    with op.batch_alter_table("judgehosts") as batch_op:
        batch_op.add_column(sa.Column("clock_offset", sa.BigInteger(), nullable=True))
        batch_op.add_column(sa.Column("free_disk_mib", sa.Integer(), nullable=True))
        batch_op.add_column(
            sa.Column("is_drained", sa.Boolean(), server_default=sa.false(), nullable=False)
        )
        batch_op.add_column(sa.Column("kept_for", sa.Text(), nullable=True))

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

    with op.batch_alter_table("participations") as batch_op:
        batch_op.add_column(sa.Column("location", sa.Text(), nullable=True))

    with op.batch_alter_table("problem_versions") as batch_op:
        batch_op.add_column(sa.Column("imported_checks", sa.Text(), nullable=True))

    with op.batch_alter_table("submissions") as batch_op:
        batch_op.add_column(
            sa.Column("ignored", sa.Boolean(), server_default=sa.false(), nullable=False)
        )
        batch_op.add_column(sa.Column("custom_input", sa.LargeBinary(), nullable=True))
        batch_op.create_index(batch_op.f("ix_submissions_account_id_id"), ["account_id", "id"])
        batch_op.create_index(
            batch_op.f("ix_submissions_contest_problem_id_number"), ["contest_problem_id", "number"]
        )

    # Jobs that wait through the upgrade keep their place, and go only to hosts that suit them.
    op.execute(
        "UPDATE jobs SET due = queued, kind = CAST(lane AS TEXT)"
        " || '/' || COALESCE(CAST(contest_problem_id AS TEXT), '')"
        " || '/' || COALESCE(CAST(contest_language_id AS TEXT), '')"
        " || '/' || COALESCE(toolchain, '')"
    )
