"""Tables, migrations and the queue, on SQLite or PostgreSQL."""

from leaderboard.store.database import Store, StoreError

__all__ = ["Store", "StoreError"]
