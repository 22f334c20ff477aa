"""The stored format of backups and of the state dataset's files.

An archive is a zip of `manifest.json` and `store.sqlite`, a store that holds all rows or some.
Since it is a store, the migrations that open an old store open an old archive too.
"""

import hashlib
import json
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, Literal

from pydantic import BaseModel
from sqlalchemy import Column, ColumnElement, NullPool, create_engine, inspect, select, true
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from leaderboard.config.home import sqlite_url
from leaderboard.store import queue, status
from leaderboard.store.database import SCHEMA, Store
from leaderboard.store.tables import DURABLE, Base, CachedLine, Job, Request, now
from scoring.errors import GecError, InputError
from scoring.models.judges.admission import ADMISSION_KEY

FORMAT = 1

RowKey = tuple[str, str | int]
"""A table's name, and a value of its first key column."""
Fingerprint = set[tuple[RowKey, str]]
"""A checksum of each row that must last."""

_MANIFEST, _STORE = "manifest.json", "store.sqlite"
_MAX_MANIFEST_BYTES = 1_000_000
_IN_BATCHES = {"yield_per": 200}
_LASTING: dict[type[Base], ColumnElement[bool]] = dict.fromkeys(DURABLE, true())
_LASTING[Request] = ~Request.by_address  # Nothing that was made from a network address is copied.


class Manifest(BaseModel):
    program: Literal["gec-leaderboard"] = "gec-leaderboard"
    format: int = FORMAT
    store_schema: str
    benchmark: str
    created_at: datetime
    is_whole: bool
    """If not, it holds the queue, and the rows that have changed since the archive before it."""
    replaces: list[RowKey] = []
    """The earlier archives' rows that go, whether or not this one has others in their place."""


def take_fingerprint(session: Session) -> Fingerprint:
    found = set()
    for model, condition in _LASTING.items():
        query = select(_key(model), *_columns(model)).where(condition)
        for key, *cells in session.execute(query, execution_options=_IN_BATCHES):
            content = b"\0".join(x if isinstance(x, bytes) else repr(x).encode() for x in cells)
            found.add(((model.__tablename__, key), hashlib.sha256(content).hexdigest()[:16]))
    return found


def write_archive(
    session: Session,
    file: IO[bytes],
    scratch_in: Path,
    changed: Sequence[RowKey] | None = None,
    *,
    with_cache: bool = False,
) -> None:
    """Write what the session sees: all that must last, or only the rows that have `changed`."""
    selection = _LASTING | {Job: Job.metric == queue.WHOLE}
    if changed is None:
        # Without its admission, a judge would lose its vote and the ranks would change.
        selection[CachedLine] = true() if with_cache else CachedLine.key == ADMISSION_KEY
    else:
        for model in DURABLE:
            selection[model] &= _key(model).in_(k for t, k in changed if t == model.__tablename__)
    manifest = Manifest(
        store_schema=SCHEMA,
        benchmark=status.get(session, "benchmark"),
        created_at=now(),
        is_whole=changed is None,
        replaces=list(changed or ()),
    )
    with scratch_folder(scratch_in) as scratch:
        (scratch / _STORE).write_bytes(_empty_store())
        # Not through the Store, which would insist that every row's parent be there too.
        with Session(create_engine(sqlite_url(scratch / _STORE), poolclass=NullPool)) as copy:
            copy_rows(session, copy, selection)
            for key in ("benchmark", "source_digest"):
                status.put(copy, key, status.get(session, key))
            copy.commit()
        (scratch / _STORE).chmod(0o600)  # Whoever unzips it gets this mode.
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_MANIFEST, manifest.model_dump_json())
            archive.write(scratch / _STORE, _STORE)


def copy_rows(
    source: Session, target: Session, selection: Mapping[type[Base], ColumnElement[bool]]
) -> None:
    """Where both have a row, the source's wins."""
    dialect = sqlite if target.connection().dialect.name == "sqlite" else postgresql
    for model, condition in selection.items():
        insert = dialect.insert(Base.metadata.tables[model.__tablename__])
        upsert = insert.on_conflict_do_update(
            index_elements=inspect(model).primary_key, set_=dict(insert.excluded.items())
        )
        query = select(*_columns(model)).where(condition)
        for rows in source.execute(query, execution_options=_IN_BATCHES).mappings().partitions():
            target.execute(upsert, [dict(row) for row in rows])


@contextmanager
def open_archives(paths: Sequence[Path], scratch_in: Path) -> Iterator[Session]:
    """A passing store, in today's schema, made of a whole archive and the changes after it."""
    with scratch_folder(scratch_in) as scratch:
        file, part = scratch / _STORE, scratch / "changes.sqlite"
        first = _unpack(paths[0], file)
        if not first.is_whole:
            raise InputError(f"{paths[0].name} holds only changes, not a whole board.")
        try:
            with closing(sqlite3.connect(file, isolation_level=None)) as connection:
                connection.execute("PRAGMA synchronous = OFF")
                for path in paths[1:]:
                    if (manifest := _unpack(path, part)).store_schema != first.store_schema:
                        raise InputError(f"{path.name} doesn't belong with {paths[0].name}.")
                    _apply(connection, part, manifest.replaces)
                if connection.execute("PRAGMA foreign_key_check").fetchone():
                    raise sqlite3.DatabaseError("rows are missing")
        except sqlite3.DatabaseError as error:
            raise InputError(f"{paths[-1].name} is damaged: {error}.") from None
        with closing(Store(sqlite_url(file))) as store, store.read() as session:
            yield session


def read_manifest(path: Path) -> Manifest:
    with _opened(path) as archive, archive.open(_MANIFEST) as file:
        fields = json.loads(file.read(_MAX_MANIFEST_BYTES))
        if fields["format"] > FORMAT or fields["store_schema"] > SCHEMA:
            raise InputError(
                f"{path.name} was made by a newer version of gec-leaderboard. Upgrade the program."
            )
        return Manifest.model_validate(fields)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A private one. The system's own place for such folders may be too small for a store."""
    parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with TemporaryDirectory(prefix=".archive-", dir=parent) as name:
        yield Path(name)


def _key(model: type[Base]) -> ColumnElement[Any]:
    return inspect(model).primary_key[0]


def _columns(model: type[Base]) -> list[Column[Any]]:
    """All but the hash of a team's network address, which must not outlive its day."""
    return [column for column in inspect(model).columns if column.name != "address_hash"]


@cache
def _empty_store() -> bytes:
    with TemporaryDirectory() as folder:
        Store(sqlite_url(Path(folder, _STORE))).close()
        return Path(folder, _STORE).read_bytes()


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
    damage = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (*damage, KeyError, TypeError, ValueError):
        raise InputError(
            f"{path.name} is not a backup made by gec-leaderboard, or it is damaged or cut short."
        ) from None


def _apply(connection: sqlite3.Connection, part: Path, replaces: Sequence[RowKey]) -> None:
    """In plain SQL, because the schema may be an older one than the tables' classes describe."""
    connection.execute("ATTACH ? AS changes", [str(part)])
    connection.execute("DELETE FROM main.jobs")
    first_keys = connection.execute(
        "SELECT t.name, c.name FROM main.sqlite_master t, pragma_table_info(t.name) c"
        " WHERE t.type = 'table' AND c.pk = 1"
    ).fetchall()
    for table, key in first_keys:
        gone = [(value,) for name, value in replaces if name == table]
        connection.executemany(f'DELETE FROM main."{table}" WHERE "{key}" = ?', gone)
        connection.execute(f'INSERT OR REPLACE INTO main."{table}" SELECT * FROM changes."{table}"')
    connection.execute("DETACH changes")
