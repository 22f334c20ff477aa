"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "cached_lines",
        sa.Column("signature_key", sa.LargeBinary(), nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.Column("numbers", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("signature_key", "key", name="pk_cached_lines"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "credentials",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_credentials"),
    )
    op.create_table(
        "snapshots",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("edition", sa.Text(), nullable=False),
        sa.Column("pool_key", sa.Text(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("number", name="pk_snapshots"),
        sa.UniqueConstraint("id", name="uq_snapshots_id"),
    )
    op.create_table(
        "status",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_status"),
    )
    op.create_table(
        "teams",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folded_name", sa.Text(), nullable=False),
        sa.Column("key_hash", sa.Text(), nullable=False),
        sa.Column("hub_user", sa.Text()),
        sa.Column("address_hash", sa.Text()),
        sa.Column("founded_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_teams"),
        sa.UniqueConstraint("folded_name", name="uq_teams_folded_name"),
        sa.UniqueConstraint("hub_user", name="uq_teams_hub_user"),
        sa.UniqueConstraint("key_hash", name="uq_teams_key_hash"),
    )
    op.create_table(
        "entries",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("team_id", sa.Text()),
        sa.Column("submitted_at", sa.DateTime(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("notes", sa.JSON(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("paper_url", sa.Text(), nullable=False),
        sa.Column("code_url", sa.Text(), nullable=False),
        sa.Column("used_benchmark", sa.Boolean()),
        sa.Column("tuned_on_metrics", sa.Boolean()),
        sa.Column("chosen", sa.Boolean(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("status_since", sa.DateTime(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("decision", sa.Text()),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("edition", sa.Text()),
        sa.Column("signatures", sa.JSON(), nullable=False),
        sa.Column("scores", sa.JSON(), nullable=False),
        sa.Column("verdict", sa.Text()),
        sa.Column("findings", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name="fk_entries_team_id"),
        sa.PrimaryKeyConstraint("id", name="pk_entries"),
    )
    op.create_index("ix_entries_digest", "entries", ["digest"])
    op.create_index("ix_entries_status", "entries", ["status"])
    op.create_index("ix_entries_team_id", "entries", ["team_id"])
    op.create_table(
        "entry_scores",
        sa.Column("entry_id", sa.Text(), nullable=False),
        sa.Column("signature_key", sa.LargeBinary(), nullable=False),
        sa.Column("metric", sa.JSON(), nullable=False),
        sa.Column("line_count", sa.Integer(), nullable=False),
        sa.Column("numbers", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], ["entries.id"], name="fk_entry_scores_entry_id"),
        sa.PrimaryKeyConstraint("entry_id", "signature_key", name="pk_entry_scores"),
    )
    op.create_table(
        "entry_texts",
        sa.Column("entry_id", sa.Text(), nullable=False),
        sa.Column("lines", sa.LargeBinary(), nullable=False),
        sa.Column("line_hashes", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], ["entries.id"], name="fk_entry_texts_entry_id"),
        sa.PrimaryKeyConstraint("entry_id", name="pk_entry_texts"),
    )
    op.create_table(
        "events",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("entry_id", sa.Text()),
        sa.Column("team_id", sa.Text()),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("status", sa.Text()),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], ["entries.id"], name="fk_events_entry_id"),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name="fk_events_team_id"),
        sa.PrimaryKeyConstraint("number", name="pk_events"),
    )
    op.create_index("ix_events_entry_id", "events", ["entry_id"])
    op.create_index("ix_events_team_id", "events", ["team_id"])
    op.create_table(
        "jobs",
        sa.Column("entry_id", sa.Text(), nullable=False),
        sa.Column("is_rescore", sa.Boolean(), nullable=False),
        sa.Column("queued_at", sa.DateTime(), nullable=False),
        sa.Column("not_before", sa.DateTime(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("lease", sa.Text()),
        sa.Column("lease_until", sa.DateTime()),
        sa.Column("lines_total", sa.Integer()),
        sa.Column("lines_left", sa.Integer()),
        sa.Column("delay_reason", sa.Text(), nullable=False),
        sa.Column("last_error", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], ["entries.id"], name="fk_jobs_entry_id"),
        sa.PrimaryKeyConstraint("entry_id", name="pk_jobs"),
    )
    _make_append_only("events", "snapshots")


def _make_append_only(*tables: str) -> None:
    if op.get_bind().dialect.name == "sqlite":
        refusal = "BEGIN SELECT RAISE(ABORT, 'this table is append-only'); END"
    else:
        refusal = "EXECUTE FUNCTION refuse_rewrite()"
        op.execute(
            "CREATE OR REPLACE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql"
            " AS $$ BEGIN"
            " RAISE integrity_constraint_violation USING MESSAGE = 'this table is append-only';"
            " END $$"
        )
    for table in tables:
        for verb in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER {table}_no_{verb} BEFORE {verb} ON {table} FOR EACH ROW {refusal}"
            )
