"""Keeping the store in a private dataset, for a host whose disk doesn't last.

The dataset is the truth. It is read and written under the store's write lock, so one container
does one thing at a time. Every commit names its parent, so when a Space's old and new containers
overlap, only one that has seen all changes can add the next. The other refuses and catches up.
"""

import io
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from pydantic import BaseModel
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from leaderboard.publishing.hub import HubError, HubRepo, again_after_a_conflict, within
from leaderboard.publishing.journal import Journal, number_of, read_journal
from leaderboard.publishing.pace import Committer, Pace
from leaderboard.service.core import Service
from leaderboard.store import archive, status
from leaderboard.store.database import SCHEMA, StoreError
from leaderboard.store.log import SCORER
from leaderboard.store.replacement import holds_submissions, replace_board
from leaderboard.store.tables import Event, StoredSnapshot
from scoring.errors import GecError, public_reason

log = logging.getLogger(__name__)

MAX_FILES = 200
"""A start downloads each file, so past this many the scorer replaces them by one."""

_SAVED = "state_saved"
_MAX_CHANGED_ROWS = 1000
_SLOWEST_BYTES_A_SECOND = 1_000_000


class _BehindError(GecError):
    """The dataset ends with a file that another container wrote."""


class _Saved(BaseModel):
    """The last file that this store wrote or was restored from, and the store as it was then."""

    file: str = ""
    store_schema: str = ""
    rows: archive.Fingerprint = set()
    pace: Pace = Pace()

    def changes_in(self, rows: archive.Fingerprint) -> list[archive.RowKey] | None:
        """None if only a whole archive can say them: after an upgrade or a restore."""
        changed = list({key for key, _ in self.rows ^ rows})
        is_rewritten = any(table in ("events", "snapshots") for (table, _), _ in self.rows - rows)
        is_too_much = is_rewritten or len(changed) > _MAX_CHANGED_ROWS
        return None if is_too_much or self.store_schema != SCHEMA else changed


class StateDataset:
    def __init__(self, service: Service) -> None:
        self._store, self._folder = service.store, service.home.folder
        self._timeout = service.settings.hub_timeout_seconds
        self._repo = HubRepo(service.settings, str(service.settings.state_repo))
        # Beside the store and not in it, since it is written while a transaction fails.
        self._refused = self._folder / "refused-changes.txt"
        self._last_failure = HubError("")

    def attach(self) -> None:
        """Restore or catch up, and from now on save each change before it is acknowledged."""
        try:
            self.synchronise("maintainer")
        except HubError as error:
            if self._store.get_status(_SAVED) is None:
                raise GecError(
                    f"The board can't be restored from {self._repo.name}, so it was not started. "
                    f"{error}"
                ) from error
            log.warning("Changes are refused until the state dataset is back. %s", error)
        self._store.change_hooks.append(self._save_change)

    @again_after_a_conflict
    def synchronise(self, by: Committer) -> None:
        """Take over what another container saved, or save the scorer's work."""
        # A first look without the lock, so that a Hub that is down holds up no scoring.
        journal = self._read_journal(self._timeout)
        with self._store.read() as session:
            saved = _read_saved(session)
            if journal.tip == saved.file and not journal.refused:
                may_wait = by == "scorer" and saved.pace.scorer_should_wait()
                if may_wait or saved.rows == archive.take_fingerprint(session):
                    return
        if fold := journal.tip == saved.file and len(journal.files) >= MAX_FILES:
            with suppress(HubError):  # It only spares the Hub, and the next fold tries again.
                self._repo.erase_history()
        with self._store.write() as session:
            try:
                self._send(session, by, time.time() + self._timeout, fold=fold)
            except _BehindError:
                self._catch_up(session)

    def _save_change(self, session: Session) -> None:
        actor = session.get_one(Event, status.last_event(session)).actor
        by: Committer = "team" if actor.startswith("team ") else "maintainer"
        try:
            # Sending holds the write lock, so a Hub that hangs or limits us is left alone a while.
            if time.time() < self._last_failure.until:
                raise self._last_failure.with_traceback(None)
            again_after_a_conflict(self._send)(session, by, time.time() + self._timeout)
        except (GecError, OSError) as error:
            log.warning("A change was refused, since it could not be saved: %s", error)
            if isinstance(error, HubError):
                self._last_failure = error
            elif isinstance(error, _BehindError):
                threading.Thread(target=self._catch_up_quietly, daemon=True).start()
            cause = public_reason(error) if isinstance(error, GecError) else "The disk failed."
            refusal = f"This could not be saved for good, so nothing was changed. {cause}"
            raise StoreError(f"{refusal} Try again later.") from error

    def _send(self, session: Session, by: Committer, deadline: float, fold: bool = False) -> None:
        """Commit all in which the store differs from the dataset."""
        journal, saved = self._read_journal(deadline - time.time()), _read_saved(session)
        if journal.tip not in (None, saved.file):
            raise _BehindError("The board is being restarted.")
        rows = archive.take_fingerprint(session)
        changed = saved.changes_in(rows) if journal.tip and not fold else None
        if changed == [] and not journal.refused:
            return
        pace, file = saved.pace.with_commit(by), journal.next_file(is_whole=changed is None)
        archive.write_archive(session, content := io.BytesIO(), self._folder, changed)
        gone = journal.refused + (journal.files if changed is None else [])
        deadline += content.tell() / _SLOWEST_BYTES_A_SECOND
        commit = partial(self._repo.commit, journal.head, "Save", {file: content.getvalue()}, gone)
        try:
            within(deadline - time.time(), commit, self._timeout)
        except HubError as error:
            if time.time() < error.until or not self._has_arrived(file, deadline):
                with self._refused.open("a") as refused:
                    refused.write(f"{file}\n")
                raise
        _note(session, _Saved(file=file, store_schema=SCHEMA, rows=rows, pace=pace))

    def _has_arrived(self, file: str, deadline: float) -> bool:
        """Only the answer to a commit may have been lost."""
        with suppress(GecError):
            return file in self._read_journal(deadline - time.time()).files
        return False

    def _catch_up(self, session: Session) -> None:
        journal = self._read_journal(self._timeout)
        with archive.scratch_folder(self._folder) as scratch, ThreadPoolExecutor(8) as pool:
            download = partial(self._repo.download, journal.head, scratch)
            files = list(pool.map(download, journal.files))
            manifests = list(map(archive.read_manifest, files))
            with archive.open_archives(files, scratch) as copy:
                _require_nothing_lost(session, copy, journal)
                replace_board(session, copy)
        pace = Pace(commit_times=[manifest.created_at.timestamp() for manifest in manifests])
        schema, rows = manifests[0].store_schema, archive.take_fingerprint(session)
        _note(session, _Saved(file=journal.files[-1], store_schema=schema, rows=rows, pace=pace))
        log.info("Restored the board from %s, up to %s.", self._repo.name, journal.tip)

    def _catch_up_quietly(self) -> None:
        with suppress(GecError, OSError):  # The scorer's next round tries again, and reports.
            self.synchronise("scorer")

    def _read_journal(self, seconds: float) -> Journal:
        head = within(seconds, partial(self._repo.head_or_create, private=True), self._timeout)
        refused = self._refused.read_text().split() if self._refused.exists() else ()
        return read_journal(head, refused)


def _read_saved(session: Session) -> _Saved:
    return _Saved.model_validate(status.get(session, _SAVED) or {})


def _note(session: Session, saved: _Saved) -> None:
    newest_snapshot = session.scalar(select(func.max(StoredSnapshot.number)))
    status.put(session, _SAVED, saved)
    status.put(session, status.LAST_KEPT_SNAPSHOT, newest_snapshot)


def _require_nothing_lost(session: Session, copy: Session, journal: Journal) -> None:
    """The scorer's work can be done again, but not what people did here and never saved."""
    saved, times_in_copy = _read_saved(session), set(copy.scalars(select(Event.at)))
    keys = {key for key, _ in saved.rows}
    events = session.execute(select(Event.number, Event.at).where(Event.actor != SCORER)).all()
    unsaved = [at for n, at in events if ("events", n) not in keys and at not in times_in_copy]
    if (unsaved and holds_submissions(session)) or number_of(journal.tip) < number_of(saved.file):
        raise GecError(
            "The store and the state dataset each hold something that the other lacks. To keep "
            "the dataset's board, use an empty GEC_HOME. To keep the store's, name a new dataset "
            "in GEC_STATE_REPO."
        )
