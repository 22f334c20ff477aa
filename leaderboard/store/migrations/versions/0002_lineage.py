"""Lineage, stale edits, turns in the queue, blocked teams, removed text and snapshot parts."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("entries", sa.Column("is_combination", sa.Boolean()))
    op.add_column("entries", sa.Column("lineage_decision", sa.Text()))
    op.add_column(
        "entries", sa.Column("edited_version", sa.Integer(), nullable=False, server_default="0")
    )
    op.add_column("entries", sa.Column("figures", sa.JSON()))
    op.add_column("jobs", sa.Column("turn", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("teams", sa.Column("blocked_reason", sa.Text()))
    op.create_table(
        "removals",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("entry_id", sa.Text()),
        sa.Column("team_id", sa.Text()),
        sa.Column("field", sa.Text(), nullable=False),
        sa.Column("old", sa.Text(), nullable=False),
        sa.Column("new", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], ["entries.id"], name="fk_removals_entry_id"),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name="fk_removals_team_id"),
        sa.PrimaryKeyConstraint("number", name="pk_removals"),
    )
    op.create_table(
        "snapshot_parts",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("checksum", sa.LargeBinary(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("number", name="pk_snapshot_parts"),
        sa.UniqueConstraint("checksum", name="uq_snapshot_parts_checksum"),
    )
