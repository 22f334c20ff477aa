"""Recent requests, jobs that name their metric, and every snapshot in parts."""

import hashlib
import json
import zlib
from contextlib import suppress
from itertools import pairwise
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_SNAPSHOTS = sa.table("snapshots", *map(sa.column, ("number", "id", "pool_key", "body")))
_PARTS = sa.table("snapshot_parts", *map(sa.column, ("number", "checksum", "body")))
_WORKED_OUT_WHEN_READ = {"rank", "would_rank", "places", "relative", "ensemble", "snapshot"}
_SQLITE_TRIGGER = (
    "CREATE TRIGGER snapshots_no_update BEFORE update ON snapshots FOR EACH ROW "
    "BEGIN SELECT RAISE(ABORT, 'this table is append-only'); END"
)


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
    with op.batch_alter_table("jobs") as jobs:
        jobs.add_column(sa.Column("metric", sa.Text(), nullable=False, server_default=""))
        jobs.drop_constraint("pk_jobs", type_="primary")
        jobs.create_primary_key("pk_jobs", ["entry_id", "metric"])
    _rewrite_snapshots(op.get_bind())


def _rewrite_snapshots(connection: sa.Connection) -> None:
    """What they say stays the same. Their pool keys get one form."""
    if connection.dialect.name == "sqlite":
        lift, put_back = "DROP TRIGGER IF EXISTS snapshots_no_update", _SQLITE_TRIGGER
    else:
        lift, put_back = (f"ALTER TABLE snapshots {x} TRIGGER USER" for x in ("DISABLE", "ENABLE"))
    op.execute(lift)
    for number, id_, key, body in connection.execute(
        sa.select(_SNAPSHOTS).order_by("number")
    ).all():
        # One that is in parts already, or is damaged, stays as it is.
        with suppress(zlib.error, ValueError, LookupError, TypeError):
            body = _index_of(connection, json.loads(zlib.decompress(body)))
            _keep(connection, body, checksum=id_.encode())  # The spare index.
        new = {"pool_key": f"method:2|{key.rpartition('|')[2]}", "body": body}
        connection.execute(_SNAPSHOTS.update().where(_SNAPSHOTS.c.number == number).values(new))
    op.execute(put_back)


def _index_of(connection: sa.Connection, whole: dict[str, Any]) -> bytes:
    """Stores the parts of a snapshot that schema 0001 kept whole."""
    rows = sorted(whole["rows"], key=lambda row: row["id"])
    heading = {key: whole[key] for key in ("benchmark", "headline", "metrics", "unavailable")}
    places = [(row["places"]["absolute"], *row["places"]["interval"]) for row in rows]
    shared = [
        heading | {"ensembles": ["absolute", "relative"]},
        [
            [bool(row["rank"]) for row in rows],
            [place - best for place, best, _ in places],
            [worst - place for place, _, worst in places],
        ],
        {metric: [row["relative"][metric] for row in rows] for metric in rows[0]["relative"] or ()},
    ]
    own = [{key: row[key] for key in row if key not in _WORKED_OUT_WHEN_READ} for row in rows]
    texts = [json.dumps(part).encode() for part in (*shared, *own)]
    numbers = [_keep(connection, zlib.compress(x), hashlib.sha256(x).digest()[:16]) for x in texts]
    gaps = [b - a for a, b in pairwise([0, *sorted(numbers[3:])])]
    return zlib.compress(json.dumps({"shared": numbers[:3], "row_gaps": gaps}).encode())


def _keep(connection: sa.Connection, body: bytes, checksum: bytes) -> int:
    number = connection.scalar(sa.select(_PARTS.c.number).where(_PARTS.c.checksum == checksum))
    if number is None:
        number = (connection.scalar(sa.select(sa.func.max(_PARTS.c.number))) or 0) + 1
        connection.execute(_PARTS.insert().values(number=number, checksum=checksum, body=body))
    return int(number)
