"""Settings for commands, and what a copy of a board has to preserve."""

from sqlalchemy import select

from leaderboard.store.tables import DURABLE
from tests.leaderboard.boards import DEFAULTS


def use_settings(monkeypatch, **settings):
    for name, value in (DEFAULTS | settings).items():
        monkeypatch.setenv(f"GEC_{name.upper()}", str(value))


def durable_rows(service):
    """Every column of every row that must last, but for the log's note of a restore."""
    with service.store.read() as session:
        rows = {
            model.__tablename__: session.execute(select(model.__table__)).mappings().all()
            for model in DURABLE
        }
    rows["events"] = [row for row in rows["events"] if row["action"] != "restore"]
    return {name: sorted(map(repr, table)) for name, table in rows.items()}
