"""Requests that were carried out, so that one whose answer was lost can be repeated."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "requests",
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.Column("last_change", sa.Integer()),
        sa.Column("answer", sa.LargeBinary(), nullable=False),
        sa.Column("key_hash", sa.Text()),
        sa.Column("by_address", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("fingerprint", name="pk_requests"),
    )
