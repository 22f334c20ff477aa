"""An entry's lineage, as its team declares it and as a maintainer decides it."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("entries", sa.Column("is_combination", sa.Boolean()))
    op.add_column("entries", sa.Column("lineage_decision", sa.Text()))
