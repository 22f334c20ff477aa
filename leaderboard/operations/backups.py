"""Backups: one file that holds a board, from either database and for either."""

import os
import secrets
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import NamedTemporaryFile

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from leaderboard.config.home import Home
from leaderboard.operations.damaged_store import damage_in, set_aside
from leaderboard.operations.startup import open_service
from leaderboard.service.access import OPERATOR
from leaderboard.service.core import Service
from leaderboard.store.archive import open_archives, read_manifest, scratch_folder, write_archive
from leaderboard.store.database import Store
from leaderboard.store.engine import make_engine, sqlite_file
from leaderboard.store.log import record
from leaderboard.store.replacement import holds_submissions, replace_board, require_benchmark
from leaderboard.store.revocations import KeyChange, keep_revocations, last_key_changes
from leaderboard.store.tables import Entry, StoredSnapshot, Team, now
from scoring.errors import GecError, InputError


@dataclass(frozen=True)
class Contents:
    file: Path
    submissions: int
    teams: int
    snapshots: int
    replaced_board: Path | None = None
    """After a restore: a backup of the board that was there before, or its damaged store."""
    revocations: int = 0
    """After a restore: how many keys and tokens, revoked since the backup, stay revoked."""


def back_up(service: Service, file: Path | None = None, *, with_cache: bool = False) -> Contents:
    """The board as it is at one moment. It holds up no writer, and overwrites no file."""
    if file is None or file.is_dir():
        file = _new_name(file or service.home.folder / "backups", service.benchmark.name)
    if file.exists():
        raise InputError(f"{file} exists already. Choose another name.")
    with service.store.read() as session:
        _write(session, file, with_cache)
        return _count(session, file)


def restore(home: Home, file: Path, *, may_replace: bool = False) -> Contents:
    """All or nothing, in the state dataset too. A board that is replaced is kept."""
    manifest = read_manifest(file)
    require_benchmark(home.benchmark.name, manifest.benchmark)
    # The backup is opened first: one that is refused must leave even a damaged store where it is.
    with open_archives([file], home.folder) as copy:
        kept, key_changes = _clear_damaged_store(home, may_replace)
        with closing(open_service(home).store) as store, store.write() as session:
            if holds_submissions(session):
                if not may_replace:
                    raise InputError(
                        "This store has submissions of its own. Restore into an empty home or "
                        "database, or add --replace, which first backs up what is there."
                    )
                kept = _new_name(home.folder / "backups", "before-restore")
                _write(session, kept, with_cache=False)
            key_changes |= last_key_changes(session)
            replace_board(session, copy)
            revocations = keep_revocations(session, key_changes)
            reason = f"From a backup of {manifest.created_at:%F %T} UTC."
            record(session, None, OPERATOR.label, "restore", reason)
            store.run_change_hooks(session)
            return replace(_count(session, file), replaced_board=kept, revocations=revocations)


def _clear_damaged_store(home: Home, may_replace: bool) -> tuple[Path | None, dict[str, KeyChange]]:
    """Where a store went that is too damaged to back up, and what it could still say of keys."""
    file = sqlite_file(make_engine(home.database_url))
    if not (file and file.exists() and (damage := damage_in(file))):
        return None, {}
    if not may_replace:
        raise InputError(f"{file} is damaged: {damage}. Add --replace, which first moves it aside.")
    key_changes = {}
    with (
        suppress(GecError, ValueError),
        closing(Store(home.database_url)) as store,
        store.read() as session,
    ):
        key_changes = last_key_changes(session)
    return set_aside(file, _new_name(file.parent, "damaged-store").with_suffix("")), key_changes


def _new_name(folder: Path, label: str) -> Path:
    return folder / f"{label}-{now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}.zip"


def _write(session: Session, file: Path, with_cache: bool) -> None:
    with scratch_folder(file.parent) as scratch:
        with NamedTemporaryFile(dir=scratch, delete=False) as partial:  # For its owner alone.
            write_archive(session, partial, scratch, with_cache=with_cache)
            partial.flush()
            os.fsync(partial.fileno())
        Path(partial.name).replace(file)


def _count(session: Session, file: Path) -> Contents:
    queries = (
        select(func.count()).where(Entry.kind == "submission"),
        select(func.count(Team.id)),
        select(func.count(StoredSnapshot.id)),
    )
    submissions, teams, snapshots = (session.scalar(query) or 0 for query in queries)
    return Contents(file, submissions, teams, snapshots)
