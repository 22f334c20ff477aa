"""A round, and the part of each entry that it sets aside."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "rounds",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("terms", sa.JSON(), nullable=False),
        sa.Column("closes", sa.DateTime(), nullable=False),
        sa.Column("frozen_at", sa.DateTime(), nullable=False),
        sa.Column("per_team", sa.Integer(), nullable=False),
        sa.Column("sealed", sa.LargeBinary()),
        sa.Column("sealed_key", sa.Text()),
        sa.Column("edition", sa.JSON()),
        sa.Column("published_at", sa.DateTime()),
        sa.Column("practice_snapshot", sa.Text()),
        sa.Column("final_snapshot", sa.Text()),
        sa.PrimaryKeyConstraint("number", name="pk_rounds"),
    )
    op.create_table(
        "set_aside",
        sa.Column("entry_id", sa.Text(), nullable=False),
        sa.Column("lines", sa.LargeBinary(), nullable=False),
        sa.Column("line_hashes", sa.LargeBinary(), nullable=False),
        sa.Column("result", sa.JSON(), nullable=False),
        sa.Column("rulings", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], ["entries.id"], name="fk_set_aside_entry_id"),
        sa.PrimaryKeyConstraint("entry_id", name="pk_set_aside"),
    )
