"""Opening a store, and its three kinds of transaction."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from sqlalchemy import Connection, exc, inspect
from sqlalchemy.orm import Session

from leaderboard.store import engine, status
from scoring.errors import GecError

SCHEMA = "0004"
"""The newest migration. Knowing it saves importing Alembic at every start."""

_MIGRATING = Lock()  # Alembic keeps its state in module globals.
_RESERVE_BYTES = 50_000_000
_DISK_FULL = "The store's disk is full, so nothing was saved. Try again once space has been freed."


class StoreError(GecError):
    """The store can't be used now, through no fault of the caller's. Its message is public."""


class Store:
    def __init__(self, url: str) -> None:
        self.engine = engine.make_engine(url)
        self.change_hooks: list[Callable[[Session], None]] = []
        """Each sees a change before it is committed. Raising a GecError refuses the change."""
        self.begin_hooks: list[Callable[[Session], None]] = []
        """Each sees a session before anything else does."""
        with self.read() as session:
            is_current = _schema_of(session.connection()) == SCHEMA
        if not is_current:
            with self.write() as session:
                _migrate(session.connection())

    @contextmanager
    def read(self) -> Iterator[Session]:
        with _explaining_failures(), Session(self.engine, autoflush=False) as session:
            engine.begin_reading(session.connection())
            for hook in self.begin_hooks:
                hook(session)
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """For the scorer's bookkeeping, which could be done again. Don't nest writes."""
        with _explaining_failures(), Session(self.engine, expire_on_commit=False) as session:
            engine.begin_writing(session.connection())
            for hook in self.begin_hooks:
                hook(session)
            yield session
            session.commit()

    @contextmanager
    def change(self) -> Iterator[Session]:
        """The one path for what is acknowledged to a person: entries, edits, decisions, keys."""
        with self.write() as session:
            before = status.last_event(session)
            yield session
            if status.last_event(session) != before:
                status.outdate_standings(session)
                self.run_change_hooks(session)

    def run_change_hooks(self, session: Session) -> None:
        session.flush()
        for hook in self.change_hooks:
            hook(session)

    @contextmanager
    def exclusive(
        self, name: str, *, is_single_use: bool = False, wait: bool = False
    ) -> Iterator[bool]:
        """Whether no other thread, process or machine is in a block of this name."""
        lock = engine.try_lock(self.engine, name, is_single_use, wait)
        with _explaining_failures(), lock as held:
            yield held

    def get_status(self, key: str) -> Any:
        with self.read() as session:
            return status.get(session, key)

    def set_status(self, key: str, value: object) -> None:
        with self.write() as session:
            status.put(session, key, value)

    def require_space(self) -> None:
        """Refuse new entries while there is still room to finish the old ones."""
        file = engine.sqlite_file(self.engine)
        if file and shutil.disk_usage(file.parent).free < _RESERVE_BYTES:
            raise StoreError(_DISK_FULL)

    def close(self) -> None:
        self.engine.dispose()


@contextmanager
def _explaining_failures() -> Iterator[None]:
    try:
        yield
    except (exc.IntegrityError, exc.ProgrammingError, exc.DataError):
        raise  # Our own mistakes, which deserve their traceback.
    except exc.TimeoutError as error:
        raise StoreError("The store is too busy. Try again in a moment.") from error
    except exc.DBAPIError as error:
        cause = str(error.orig).partition("\n")[0]
        if "disk is full" in cause or "No space left" in cause:
            raise StoreError(_DISK_FULL) from error
        failure = StoreError("The store can't be used.")
        failure.add_note(cause)  # It may name the database's host, port and user.
        raise failure from error


def _schema_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    schema: str | None = connection.exec_driver_sql("SELECT * FROM alembic_version").scalar()
    if schema and not (schema.isdigit() and int(schema) <= int(SCHEMA)):
        raise StoreError(
            f"This store was made by a newer version of gec-leaderboard (its schema is {schema}; "
            f"this version knows {SCHEMA}). Upgrade the program. The store was left as it is."
        )
    return schema


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    folder = str(Path(__file__).parent / "migrations")
    config.set_main_option("script_location", folder.replace("%", "%%"))
    with _MIGRATING:
        command.upgrade(config, "head")
