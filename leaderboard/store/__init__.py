"""Tables, migrations and the queue, on SQLite or PostgreSQL."""

from leaderboard.store.database import ChangeHook, Store, StoreError

__all__ = ["ChangeHook", "Store", "StoreError"]
