"""All that differs between SQLite and PostgreSQL: connecting and locking."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_random

from leaderboard.config.home import make_private
from scoring.errors import InputError

SQLITE_SUFFIXES = ("-shm", "-wal", "")
"""The files of one store: its write-ahead log's two, then its own."""

_LOCK_TIMEOUT_SECONDS = 60
_URL_HELP = "GEC_DATABASE_URL must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE."


def make_engine(address: str) -> Engine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        raise InputError(_URL_HELP) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return create_engine(
            url.set(drivername="postgresql+psycopg"),
            pool_pre_ping=True,
            max_overflow=15,
            hide_parameters=True,
            connect_args={"connect_timeout": 10},
        )
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise InputError(_URL_HELP)
    engine = create_engine(
        url, max_overflow=-1, hide_parameters=True, connect_args={"timeout": _LOCK_TIMEOUT_SECONDS}
    )
    event.listen(engine, "do_connect", lambda *_: _prepare_file(Path(str(url.database))))
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def sqlite_file(engine: Engine) -> Path | None:
    return Path(str(engine.url.database)) if engine.dialect.name == "sqlite" else None


def begin_reading(connection: Connection) -> None:
    """Every query of the transaction sees the same state, and none waits for a writer."""
    if sqlite_file(connection.engine):
        connection.exec_driver_sql("BEGIN")
    else:
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")


def begin_writing(connection: Connection) -> None:
    """One writer at a time, so that whatever it checks still holds when it commits."""
    if sqlite_file(connection.engine):
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        return
    # A machine that vanishes while it holds the lock must not hold up the others for long.
    for limit in ("lock_timeout", "idle_in_transaction_session_timeout"):
        connection.exec_driver_sql(f"SET LOCAL {limit} = '{_LOCK_TIMEOUT_SECONDS}s'")
    connection.execute(select(func.pg_advisory_xact_lock(_lock_number("write"))))


@contextmanager
def try_lock(engine: Engine, name: str, is_single_use: bool, wait: bool) -> Iterator[bool]:
    """Whether the named lock was had. It is let go when the block ends or the process dies."""
    if file := sqlite_file(engine):
        path = file.with_name(f"{file.name}-locks") / name
        lock = FileLock(path)
        with suppress(Timeout):
            lock.acquire(blocking=wait)
        try:
            yield lock.is_locked
        finally:
            if is_single_use and lock.is_locked:
                with suppress(OSError):
                    path.unlink()
            lock.release()
        return
    number = _lock_number(name)
    acquire = func.pg_advisory_lock if wait else func.pg_try_advisory_lock
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        held = bool(connection.scalar(select(acquire(number)))) or wait
        try:
            yield held
        finally:
            if held:
                connection.execute(select(func.pg_advisory_unlock(number)))


def _lock_number(name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"gec:{name}".encode()).digest()[:8], signed=True)


def _prepare_file(file: Path) -> None:
    """SQLite would make it readable by all. Its write-ahead log takes the file's mode."""
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with suppress(FileExistsError):
        file.touch(0o600, exist_ok=False)
    for suffix in SQLITE_SUFFIXES:
        make_private(Path(f"{file.resolve()}{suffix}"))


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # Transactions are begun above, not by the driver.
    # When two processes make a new store together, this pragma fails at once instead of waiting.
    Retrying(
        retry=retry_if_exception(lambda error: "locked" in str(error)),
        stop=stop_after_delay(_LOCK_TIMEOUT_SECONDS),
        wait=wait_random(0.01, 0.1),
        reraise=True,
    )(connection.execute, "PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")
