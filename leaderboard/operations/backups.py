"""Backups: one file that holds a board, from either database and for either."""

import os
import secrets
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from leaderboard.config.home import Home
from leaderboard.operations.damaged_store import damage_in, set_aside
from leaderboard.publishing.fingerprint import RESTORED_AT
from leaderboard.service import OPERATOR, Service
from leaderboard.store import status
from leaderboard.store.archive import open_archives, read_manifest, write_archive
from leaderboard.store.engine import make_engine, sqlite_file
from leaderboard.store.log import record
from leaderboard.store.replacement import holds_submissions, replace_board, require_benchmark
from leaderboard.store.tables import Entry, StoredSnapshot, Team, now
from scoring.errors import InputError


@dataclass(frozen=True)
class Contents:
    file: Path
    submissions: int
    teams: int
    snapshots: int
    replaced_board: Path | None = None
    """After a restore: a backup of the board that was there before, or its damaged store."""


def back_up(service: Service, file: Path | None = None, *, with_cache: bool = False) -> Contents:
    """The board as it is at one moment. It holds up no writer, and overwrites no file."""
    if file is None or file.is_dir():
        file = _new_name(file or service.home.folder / "backups", service.benchmark.name)
    if file.exists():
        raise InputError(f"{file} exists already. Choose another name.")
    with service.store.read() as session:
        _write(session, file, with_cache)
        return _count(session, file)


def restore(service: Service, file: Path, *, replace: bool = False) -> Contents:
    """All or nothing. A board that is replaced is backed up first."""
    made_at = read_manifest(file).created_at
    with open_archives([file], service.home.folder) as copy, service.store.write() as session:
        kept = None
        if holds_submissions(session):
            if not replace:
                raise InputError(
                    "This store has submissions of its own. Restore into an empty home or "
                    "database, or add --replace, which first backs up what is there."
                )
            kept = _new_name(service.home.folder / "backups", "before-restore")
            _write(session, kept, with_cache=False)
        replace_board(session, copy)
        record(session, None, OPERATOR.label, "restore", f"From a backup of {made_at:%F %T} UTC.")
        status.put(session, RESTORED_AT, now())
        return _count(session, file, kept)


def clear_damaged_store(home: Home, backup: Path, *, replace: bool) -> Path | None:
    """Make way for a restore, if the store is too damaged to back up. Returns where it went."""
    file = sqlite_file(make_engine(home.database_url))
    if not (file and file.exists() and (damage := damage_in(file))):
        return None
    if not replace:
        raise InputError(f"{file} is damaged: {damage}. Add --replace, which first moves it aside.")
    # A backup that would be refused must leave even a damaged store where it is.
    require_benchmark(home.benchmark.name, read_manifest(backup).benchmark)
    with open_archives([backup], home.folder):
        return set_aside(file, _new_name(file.parent, "damaged-store").with_suffix(""))


def _new_name(folder: Path, label: str) -> Path:
    return folder / f"{label}-{now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}.zip"


def _write(session: Session, file: Path, with_cache: bool) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{file.name}.{secrets.token_hex(4)}.partial")
    try:
        partial.touch(mode=0o600)  # The entries' text is under the corpus's licence.
        write_archive(session, partial, with_cache=with_cache)
        with partial.open("r+b") as written:  # Windows syncs only what is open for writing.
            os.fsync(written.fileno())
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def _count(session: Session, file: Path, replaced_board: Path | None = None) -> Contents:
    queries = (
        select(func.count()).where(Entry.kind == "submission"),
        select(func.count(Team.id)),
        select(func.count(StoredSnapshot.id)),
    )
    submissions, teams, snapshots = (session.scalar(query) or 0 for query in queries)
    return Contents(file, submissions, teams, snapshots, replaced_board)
