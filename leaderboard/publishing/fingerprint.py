"""Telling which of the store's rows have changed, without reading the bulky ones."""

from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json
from sqlalchemy import Column, ColumnElement, Select, func, select
from sqlalchemy.orm import Session

from leaderboard.store import database, status
from leaderboard.store.archive import Selection, archived_columns
from leaderboard.store.tables import DURABLE, Base, Entry, EntryScores, EntryText
from scoring.cache import content_key

RESTORED_AT = "restored_at"
"""The status that `restore` sets."""

# An entry's lines and per-line numbers change only together with these small columns.
_STAND_INS: dict[type[Base], Select[*tuple[Any, ...]]] = {
    EntryText: select(Entry.id, Entry.digest),
    EntryScores: select(Entry.id, Entry.edition, Entry.scores, func.count(EntryScores.entry_id))
    .outerjoin(EntryScores)
    .group_by(Entry.id),
}


class Fingerprint(BaseModel):
    """The store at one moment, in brief. It is stored, so a new field needs a default."""

    store_schema: str
    restored_at: str | None
    mended_at: str | None = None
    last_numbers: dict[str, int]
    """For each table of numbered rows. Those are only ever added to."""
    hashes: dict[str, dict[str, str]]
    """For each other table, by the first column of the key."""

    def continues(self, earlier: "Fingerprint") -> bool:
        """Whether the difference between the two can be told as added and altered rows."""
        fields = {"store_schema", "restored_at", "mended_at"}
        if self.model_dump(include=fields) != earlier.model_dump(include=fields):
            return False
        return all(keys.keys() <= self.hashes[name].keys() for name, keys in earlier.hashes.items())

    def changes_since(self, earlier: "Fingerprint") -> Selection:
        selection: dict[type[Base], ColumnElement[bool]] = {}
        for model in DURABLE:
            name = model.__tablename__
            if name in self.last_numbers:
                selection[model] = _key(model) > earlier.last_numbers[name]
            else:
                changed = self.hashes[name].items() - earlier.hashes[name].items()
                selection[model] = _key(model).in_([value for value, _ in changed])
        return selection


def take_fingerprint(session: Session) -> Fingerprint:
    last_numbers, hashes = {}, {}
    for model in DURABLE:
        name, key = model.__tablename__, _key(model)
        if key.name == "number":
            last_numbers[name] = session.scalar(select(func.max(key))) or 0
            continue
        query = _STAND_INS.get(model, select(key, *archived_columns(model)))
        hashes[name] = {
            row[0]: content_key(to_json(tuple(row)).decode()).hex()[:16]
            for row in session.execute(query)
        }
    return Fingerprint(
        store_schema=database.SCHEMA,
        restored_at=status.get(session, RESTORED_AT),
        mended_at=status.get(session, status.MENDED_AT),
        last_numbers=last_numbers,
        hashes=hashes,
    )


def _key(model: type[Base]) -> Column[Any]:
    return Base.metadata.tables[model.__tablename__].primary_key.columns[0]
