"""Keeping the store in a private dataset, for a host whose disk doesn't last.

The dataset is the truth. Every commit names its parent, so when a Space's old and new containers
overlap, only one that has seen all changes can add the next. The other refuses and catches up.
"""

import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import AliasChoices, BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.publishing.fingerprint import Fingerprint, take_fingerprint
from leaderboard.publishing.hub import (
    LIMITED,
    HubConflictError,
    HubError,
    HubLimitError,
    HubRepo,
    HubTimeoutError,
    again_after_a_conflict,
    within,
)
from leaderboard.publishing.journal import Journal, number_of, read_journal
from leaderboard.publishing.pace import Pace
from leaderboard.service import Service
from leaderboard.store import StoreError, status
from leaderboard.store.archive import open_archives, read_manifest, write_archive
from leaderboard.store.log import SCORER
from leaderboard.store.replacement import holds_submissions, replace_board
from leaderboard.store.tables import Event
from scoring.errors import GecError, public_reason

log = logging.getLogger(__name__)

MAX_FILES = 200
"""A start downloads each file, so past this many they are replaced by one."""

_SAVED, _SENDING = "state_saved", "state_sending"


class _Position(BaseModel):
    """A file of the journal, and the store as it is up to that file."""

    file: str
    fingerprint: Fingerprint = Field(validation_alias=AliasChoices("fingerprint", "marks"))
    """Stores of schema 0001 hold it under the second name."""
    pace: Pace = Pace()


class StateDataset:
    def __init__(self, service: Service) -> None:
        self._store, self._folder = service.store, service.home.folder
        self._timeout = service.settings.hub_timeout_seconds
        self._repo = HubRepo(service.settings, str(service.settings.state_repo))
        # Beside the store and not in it, since it is written while a transaction fails.
        self._refused = self._folder / "refused-changes.txt"
        self._resting_until = self._limited_until = 0.0

    def attach(self) -> None:
        """Restore or catch up, and from now on save each change before it is acknowledged."""
        try:
            self.synchronise()
        except HubError as error:
            if self._store.get_status(_SAVED) is None:
                raise GecError(
                    f"The board can't be restored from {self._repo.name}, so it was not started. "
                    f"{error}"
                ) from error
            log.warning("Changes are refused until the state dataset is back. %s", error)
        self._store.change_hooks.append(self._save_change)

    def synchronise(self, *, may_wait: bool = False) -> bool:
        """Take over what another container saved, or save the scorer's work. Holds up no writer.

        False if, with `may_wait`, the scorer's work was left for a later commit.
        """
        while True:
            with self._store.exclusive("state") as held:
                if held:
                    return self._synchronise(may_wait)
            time.sleep(0.1)

    @again_after_a_conflict
    def _synchronise(self, may_wait: bool) -> bool:
        known = self._store.get_status(_SAVED)
        journal = self._read_journal(self._timeout)
        with self._store.read() as session:
            if status.get(session, _SAVED) != known:
                raise HubConflictError("The board is changing too quickly to be saved just now.")
            fingerprint, start = take_fingerprint(session), _position_in(journal, session)
            if not _must_catch_up(journal, session, start, fingerprint):
                if start and start.fingerprint == fingerprint and not journal.refused:
                    return True
                pace = start.pace if start else Pace()
                if may_wait and pace.scorer_should_wait() and not journal.refused:
                    return False
                pace = pace.with_commit(by_scorer=True, by_maintainer=not may_wait)
                if len(journal.files) >= MAX_FILES:
                    start = None
                with self._archive(session, journal, start, fingerprint, pace) as (position, file):
                    # Noted first, so that a change which comes meanwhile knows the file for ours.
                    self._store.set_status(_SENDING, position)
                    self._commit(journal, position.file, file.read_bytes())
                with self._store.write() as write:
                    if status.get(write, _SAVED) == known:
                        status.put(write, _SAVED, position)
                        status.put(
                            write, status.LAST_KEPT_SNAPSHOT, fingerprint.last_numbers["snapshots"]
                        )
                return True
        self._catch_up(journal, known)
        return True

    def _catch_up(self, journal: Journal, known: object) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".state-", dir=self._folder) as name:
            with ThreadPoolExecutor(8) as pool:
                files = list(
                    pool.map(
                        lambda f: self._repo.download(journal.head, f, Path(name)), journal.files
                    )
                )
            with open_archives(files, Path(name)) as copy, self._store.write() as session:
                if status.get(session, _SAVED) != known:
                    raise HubConflictError("The board changed while it was being restored.")
                replace_board(session, copy)
                fingerprint, manifests = take_fingerprint(session), list(map(read_manifest, files))
                fingerprint.store_schema = manifests[0].store_schema
                pace = Pace(commit_times=[x.created_at.timestamp() for x in manifests])
                position = _Position(file=str(journal.tip), fingerprint=fingerprint, pace=pace)
                status.put(session, _SAVED, position)
                status.put(
                    session, status.LAST_KEPT_SNAPSHOT, fingerprint.last_numbers["snapshots"]
                )
                status.put(session, _SENDING, None)
        log.info("Restored the board from %s, up to %s.", self._repo.name, journal.tip)

    def _save_change(self, session: Session) -> None:
        try:
            self._send_unless_resting(session)
        except (GecError, OSError) as error:
            log.warning("A change was refused, since it could not be saved: %s", error)
            cause = public_reason(error) if isinstance(error, GecError) else "The disk failed."
            when = "then" if isinstance(error, HubLimitError) else "in a minute"
            raise StoreError(
                f"This could not be saved for good, so nothing was changed. {cause} "
                f"Try again {when}."
            ) from error

    def _send_unless_resting(self, session: Session) -> None:
        """Sending holds the write lock, so a Hub that hangs or limits us is left alone a while."""
        now = time.monotonic()
        if now < self._resting_until:
            raise HubTimeoutError("The Hub did not answer in time.")
        if now < self._limited_until:
            raise HubLimitError(LIMITED, self._limited_until - now)
        try:
            self._send_change(session, now + self._timeout)
        except HubTimeoutError:
            self._resting_until = time.monotonic() + self._timeout
            raise
        except HubLimitError as error:
            if error.cause == LIMITED:
                self._limited_until = time.monotonic() + error.seconds
            raise

    @again_after_a_conflict
    def _send_change(self, session: Session, deadline: float) -> None:
        journal = self._read_journal(deadline - time.monotonic())
        fingerprint, start = take_fingerprint(session), _position_in(journal, session)
        if start is None and journal.files:
            threading.Thread(target=self._synchronise_quietly, daemon=True).start()
            raise GecError("The board is being restarted.")
        pace = (start.pace if start else Pace()).with_commit(by_maintainer=not _by_a_team(session))
        with self._archive(session, journal, start, fingerprint, pace) as (position, file):
            content = file.read_bytes()
        try:
            within(
                deadline - time.monotonic(), lambda: self._commit(journal, position.file, content)
            )
        except HubLimitError:
            raise
        except HubError:
            if not self._has_arrived(position.file, deadline):
                with self._refused.open("a") as refused:
                    refused.write(f"{position.file}\n")
                raise
        status.put(session, _SAVED, position)
        status.put(session, status.LAST_KEPT_SNAPSHOT, fingerprint.last_numbers["snapshots"])

    def _has_arrived(self, file: str, deadline: float) -> bool:
        """Only the answer to a commit may have been lost."""
        with suppress(GecError):
            return file in self._read_journal(deadline - time.monotonic()).files
        return False

    def _synchronise_quietly(self) -> None:
        with suppress(GecError, OSError):  # The scorer's next round tries again, and reports.
            self.synchronise()

    def _read_journal(self, seconds: float) -> Journal:
        head = within(seconds, lambda: self._repo.head_or_create(private=True))
        return read_journal(
            head, self._refused.read_text().split() if self._refused.exists() else ()
        )

    @contextmanager
    def _archive(
        self,
        session: Session,
        journal: Journal,
        start: _Position | None,
        fingerprint: Fingerprint,
        pace: Pace,
    ) -> Iterator[tuple[_Position, Path]]:
        changes = (
            fingerprint.changes_since(start.fingerprint)
            if start and fingerprint.continues(start.fingerprint)
            else None
        )
        self._folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".state-", dir=self._folder) as folder:
            write_archive(session, Path(folder, "archive.zip"), changes)
            name = journal.next_file(is_whole=changes is None)
            yield (
                _Position(file=name, fingerprint=fingerprint, pace=pace),
                Path(folder, "archive.zip"),
            )

    def _commit(self, journal: Journal, name: str, content: bytes) -> None:
        replaced = journal.files if "-whole-" in name else []
        message = f"Save the board ({number_of(name)})"
        self._repo.commit(journal.head, message, {name: content}, [*replaced, *journal.refused])


def _by_a_team(session: Session) -> bool:
    return session.get_one(Event, status.last_event(session)).actor.startswith("team ")


def _read_position(session: Session, key: str) -> _Position | None:
    value = status.get(session, key)
    return _Position.model_validate(value) if value else None


def _position_in(journal: Journal, session: Session) -> _Position | None:
    """None unless the journal ends with a file that this store wrote or was restored from."""
    positions = (_read_position(session, key) for key in (_SAVED, _SENDING))
    return next((p for p in positions if p and p.file == journal.tip), None)


def _must_catch_up(
    journal: Journal, session: Session, start: _Position | None, fingerprint: Fingerprint
) -> bool:
    """Raises where that would lose something that was acknowledged."""
    if start or not journal.files:
        return False
    saved = _read_position(session, _SAVED)
    if saved is None:
        has_own_changes = holds_submissions(session)
    elif saved.fingerprint.restored_at != fingerprint.restored_at:
        has_own_changes = True  # A restored backup may replace only what its operator has seen.
    else:
        unsaved = select(Event).where(Event.number > saved.fingerprint.last_numbers["events"])
        has_own_changes = bool(session.scalar(unsaved.where(Event.actor != SCORER).limit(1)))
    if has_own_changes or (saved and number_of(journal.tip) < number_of(saved.file)):
        raise GecError(
            "The store and the state dataset each hold something that the other lacks. To keep "
            "the dataset's board, use an empty GEC_HOME. To keep the store's, name a new dataset "
            "in GEC_STATE_REPO."
        )
    return True
