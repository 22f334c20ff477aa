"""The stored format of backups and of the state dataset's files.

An archive is a zip of `manifest.json` and `store.sqlite`, a store that holds all rows or some.
Since it is a store, the migrations that open an old store open an old archive too.
"""

import shutil
import sqlite3
import threading
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from pydantic import BaseModel
from sqlalchemy import Column, ColumnElement, NullPool, create_engine, insert, select, true
from sqlalchemy.orm import Session

from leaderboard.store import database, status
from leaderboard.store.database import Store
from leaderboard.store.tables import DURABLE, Base, CachedLine, Job, now
from scoring.errors import GecError, InputError
from scoring.models.judges.admission import ADMISSION_KEY

FORMAT = 1

Selection = Mapping[type[Base], ColumnElement[bool]]
"""Which rows of which tables."""

_MANIFEST, _STORE = "manifest.json", "store.sqlite"
_MAX_MANIFEST_BYTES = 100_000
_ROWS_AT_ONCE = 200
_MIGRATING = threading.Lock()  # Alembic keeps its state in module globals.


class Manifest(BaseModel):
    program: Literal["gec-leaderboard"]
    format: int
    store_schema: str
    benchmark: str
    created_at: datetime
    is_whole: bool
    """If not, it holds the rows that have changed since the archive before it."""


def write_archive(
    session: Session, path: Path, changes: Selection | None = None, *, with_cache: bool = False
) -> None:
    """Write what the session sees: all that must last, or only `changes`."""
    selection: dict[type[Base], ColumnElement[bool]] = (
        dict.fromkeys(DURABLE, true()) if changes is None else dict(changes)
    )
    selection[Job] = true()
    if changes is None:
        # Without its admission, a judge would lose its vote and the ranks would change.
        selection[CachedLine] = true() if with_cache else CachedLine.key == ADMISSION_KEY
    manifest = Manifest(
        program="gec-leaderboard",
        format=FORMAT,
        store_schema=database.SCHEMA,
        benchmark=status.get(session, "benchmark"),
        created_at=now(),
        is_whole=changes is None,
    )
    with TemporaryDirectory(prefix=".archive-", dir=path.parent) as scratch:
        file = Path(scratch, _STORE)
        file.write_bytes(_empty_store())
        # Not through the Store, which would insist that every row's parent be there too.
        with Session(create_engine(f"sqlite:///{file}", poolclass=NullPool)) as copy:
            copy_rows(session, copy, selection)
            for key in ("benchmark", "source_digest"):
                status.put(copy, key, status.get(session, key))
            copy.commit()
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_MANIFEST, manifest.model_dump_json(indent=2))
            archive.write(file, _STORE)


def archived_columns(model: type[Base]) -> list[Column[Any]]:
    """All but the hash of a team's network address, which must not outlive its day."""
    table = Base.metadata.tables[model.__tablename__]
    return [column for column in table.columns if column.name != "address_hash"]


def copy_rows(source: Session, target: Session, selection: Selection) -> None:
    for model, condition in selection.items():
        table = Base.metadata.tables[model.__tablename__]
        query = select(*archived_columns(model)).where(condition)
        found = source.execute(query, execution_options={"yield_per": _ROWS_AT_ONCE})
        for rows in found.mappings().partitions():
            target.execute(insert(table), [dict(row) for row in rows])


@contextmanager
def open_archives(paths: Sequence[Path], scratch_in: Path) -> Iterator[Store]:
    """A passing store, in today's schema, made of a whole archive and the changes after it."""
    scratch_in.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".archive-", dir=scratch_in) as scratch:
        file, part = Path(scratch, _STORE), Path(scratch, "changes.sqlite")
        first = _unpack(paths[0], file)
        if not first.is_whole:
            raise InputError(f"{paths[0].name} holds only changes, not a whole board.")
        try:
            with closing(sqlite3.connect(file, isolation_level=None)) as connection:
                connection.execute("PRAGMA synchronous = OFF")
                for path in paths[1:]:
                    if _unpack(path, part).store_schema != first.store_schema:
                        raise InputError(f"{path.name} doesn't belong with {paths[0].name}.")
                    _apply(connection, part)
                if connection.execute("PRAGMA foreign_key_check").fetchone():
                    raise sqlite3.DatabaseError("rows are missing")
        except sqlite3.DatabaseError as error:
            raise InputError(f"{paths[-1].name} is damaged: {error}.") from None
        with closing(_open_store(file)) as store:
            yield store


def _open_store(file: Path) -> Store:
    with _MIGRATING:
        return Store(f"sqlite:///{file}")


@cache
def _empty_store() -> bytes:
    with TemporaryDirectory() as folder:
        _open_store(Path(folder, _STORE)).close()
        return Path(folder, _STORE).read_bytes()


def read_manifest(path: Path) -> Manifest:
    with _opened(path) as archive, archive.open(_MANIFEST) as file:
        return _parse_manifest(path, file.read(_MAX_MANIFEST_BYTES))


def _unpack(path: Path, target: Path) -> Manifest:
    manifest = read_manifest(path)
    with _opened(path) as archive:
        if archive.getinfo(_STORE).file_size > shutil.disk_usage(target.parent).free:
            raise GecError(f"There is no room in {target.parent.parent} to unpack {path.name}.")
        with archive.open(_STORE) as packed, target.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
    return manifest


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError):
        raise InputError(
            f"{path.name} is not a backup made by gec-leaderboard, or it is damaged or cut short."
        ) from None


class _Version(BaseModel):
    """The one field that every format will have."""

    format: int


def _parse_manifest(path: Path, content: bytes) -> Manifest:
    if _Version.model_validate_json(content).format <= FORMAT:
        manifest = Manifest.model_validate_json(content)
        if manifest.store_schema <= database.SCHEMA:
            return manifest
    raise InputError(
        f"{path.name} was made by a newer version of gec-leaderboard. Upgrade the program."
    )


def _apply(connection: sqlite3.Connection, part: Path) -> None:
    """In plain SQL, because the schema may be an older one than the tables' classes describe."""
    connection.execute("ATTACH ? AS changes", [str(part)])
    connection.execute("DELETE FROM main.jobs")  # Each archive holds the whole queue.
    tables: list[Any] = connection.execute(
        "SELECT name FROM main.sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
    ).fetchall()
    for (name,) in tables:
        connection.execute(f'INSERT OR REPLACE INTO main."{name}" SELECT * FROM changes."{name}"')
    connection.execute("DETACH changes")
