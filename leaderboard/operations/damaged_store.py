"""Noticing that an SQLite store's file is damaged, and moving it out of the way."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from sqlalchemy import select

from leaderboard.config.home import sqlite_url
from leaderboard.store.archive import take_fingerprint
from leaderboard.store.database import Store, StoreError
from leaderboard.store.engine import SQLITE_SUFFIXES
from leaderboard.store.tables import Job, Status
from scoring.errors import GecError, full_reason

_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_UNREADABLE = ("no such table", "no such column", "Could not decode")


def damage_in(file: Path) -> str | None:
    """What is wrong with the file, if anything. A store that is only busy or too new raises."""
    try:
        with closing(sqlite3.connect(file)) as connection:
            [verdict] = connection.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            return " ".join(verdict.split())
        # SQLite has no checksums, so a cell can be spoilt in a file whose structure is sound.
        with closing(Store(sqlite_url(file))) as store, store.read() as session:
            take_fingerprint(session)
            for model in (Job, Status):
                session.execute(select(model)).all()
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", _DAMAGE[0]).startswith(_DAMAGE):
            return str(error)
        raise GecError(f"{file} can't be read: {error}.") from None
    except (StoreError, ValueError) as error:
        if isinstance(error, StoreError) and not any(x in full_reason(error) for x in _UNREADABLE):
            raise
        return "a table, a column or a value can't be read"
    return None


def set_aside(file: Path, folder: Path) -> Path:
    """Move the store and its write-ahead log into a new folder. Returns the store's new path."""
    if _is_in_use(file):
        raise GecError(
            f"{file} is damaged, and a running process has it open. That process would go on "
            "writing to the damaged file, so stop the site and the scorers, and try again."
        )
    folder.mkdir(parents=True, mode=0o700)
    # The log goes first: left beside a new store, it would be played into that.
    for path in (file.with_name(file.name + suffix) for suffix in SQLITE_SUFFIXES):
        if path.exists():
            path.rename(folder / path.name)
    return folder / file.name


def _is_in_use(file: Path) -> bool:
    """Asks for SQLite's lock directly, since SQLite won't if the file's header is damaged."""
    if sys.platform == "win32":
        return False  # There, moving a file that is open fails by itself.
    import fcntl

    with file.open("r+b") as opened:
        try:
            fcntl.lockf(opened, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return True
    return False
