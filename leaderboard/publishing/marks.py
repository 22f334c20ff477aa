"""Telling which of the store's rows have changed, without reading the bulky ones."""

from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import QueryableAttribute, Session

from leaderboard.store import database, status
from leaderboard.store.archive import Selection
from leaderboard.store.tables import (
    DURABLE,
    Base,
    Entry,
    EntryScores,
    EntryText,
    Event,
    StoredSnapshot,
)
from scoring.cache import content_key

RESTORED_AT = "restored_at"
"""The status that `restore` sets."""

# An entry's lines and per-line numbers change only together with these columns of its own row.
_BULK: dict[type[Base], list[QueryableAttribute[Any]]] = {
    EntryText: [Entry.digest],
    EntryScores: [Entry.digest, Entry.signatures, Entry.scores],
}
_APPEND_ONLY = (Event, StoredSnapshot)


class Marks(BaseModel):
    store_schema: str
    restored_at: str | None
    last_numbers: dict[str, int]
    """For each table that is only added to."""
    hashes: dict[str, dict[str, str]]
    """For each other table, by the first column of the key."""

    def continues(self, earlier: "Marks") -> bool:
        """Whether the difference between the two can be told as added and altered rows."""
        if (self.store_schema, self.restored_at) != (earlier.store_schema, earlier.restored_at):
            return False
        return all(keys.keys() <= self.hashes[name].keys() for name, keys in earlier.hashes.items())

    def changes_since(self, earlier: "Marks") -> Selection:
        selection: dict[type[Base], ColumnElement[bool]] = {}
        for model in DURABLE:
            name = model.__tablename__
            key = Base.metadata.tables[name].primary_key.columns[0]
            if name in self.last_numbers:
                selection[model] = key > earlier.last_numbers[name]
            else:
                changed = self.hashes[name].items() - earlier.hashes[name].items()
                selection[model] = key.in_([value for value, _ in changed])
        return selection


def read_marks(session: Session) -> Marks:
    last_numbers, hashes = {}, {}
    for model in DURABLE:
        name = model.__tablename__
        table = Base.metadata.tables[name]
        key = table.primary_key.columns[0]
        if model in _APPEND_ONLY:
            last_numbers[name] = session.scalar(select(func.max(key))) or 0
            continue
        query = select(Entry.id, *_BULK[model]) if model in _BULK else select(key, table)
        hashes[name] = {
            row[0]: content_key(to_json(tuple(row)).decode()).hex()[:16]
            for row in session.execute(query)
        }
    return Marks(
        store_schema=database.SCHEMA,
        restored_at=status.get(session, RESTORED_AT),
        last_numbers=last_numbers,
        hashes=hashes,
    )
