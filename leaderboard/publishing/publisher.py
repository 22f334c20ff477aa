"""One round of publishing: the state dataset, the local dataset, then the dataset on the Hub."""

import logging
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from leaderboard.publishing.hub import HubError, HubRepo, again_after_a_conflict
from leaderboard.publishing.local import LocalDataset, write_dataset
from leaderboard.publishing.publication import LINE_SCORES, LostRowsError
from leaderboard.publishing.state import StateDataset
from leaderboard.service.core import Service
from leaderboard.service.rows import get_snapshot
from leaderboard.store import status
from scoring.errors import GecError, public_reason

log = logging.getLogger(__name__)

_UPLOAD = "upload"
_WARNING_SECONDS = 600
_ERASED = ".history-erased"
"""A file on the Hub that names the removals of text which its history is clean of."""


class _Upload(BaseModel):
    """What the scorers, on whichever machine, know of their dealings with the Hub."""

    version: str = ""
    committed_at: float = 0
    paused_until: float = 0


def publish(service: Service, *, batch: bool = False) -> None:
    """Bring all up to date, or say on the page why not and raise GecError.

    With `batch`, as the scheduled scorer calls it, a commit to the Hub may wait for a later call.
    """
    store, uses_hub = service.store, service.settings.dataset_repo or service.settings.state_repo
    with store.exclusive("publishing", wait=True):
        last = _Upload.model_validate(store.get_status(_UPLOAD) or {})
        # A scorer without the Hub's settings must not take back another's warning.
        warning_stands = time.time() < last.paused_until + (0 if uses_hub else _WARNING_SECONDS)
        try:
            if warning_stands and (batch or not uses_hub):
                write_dataset(service)
                return
            _publish(service, last, batch)
        except (GecError, OSError) as error:
            notice = f"Publishing is behind: {_in_public_words(error)} It is tried again by itself."
            store.set_status(status.PUBLISHING, notice)
            if uses_hub:
                until = error.until if isinstance(error, HubError) else time.time()
                store.set_status(_UPLOAD, _Upload(paused_until=until))
            if isinstance(error, OSError):
                raise GecError(f"The dataset can't be written: {error}") from error
            raise
        if store.get_status(status.PUBLISHING):
            store.set_status(status.PUBLISHING, None)


def _publish(service: Service, last: _Upload, batch: bool) -> None:
    settings = service.settings
    try:
        if settings.state_repo:
            StateDataset(service).synchronise("scorer" if batch else "maintainer")
    finally:
        dataset = write_dataset(service)
    if not (settings.dataset_repo and dataset):
        return
    if not get_snapshot(service, dataset.publication.snapshot.id).is_kept:
        return  # The public must never see standings that a restart would lose.
    is_early = time.time() < last.committed_at + settings.publish_interval_seconds
    if batch and (is_early or last.version == dataset.version):
        return
    repo = HubRepo(settings, settings.dataset_repo)
    committed_at = time.time() if _upload(repo, dataset) else last.committed_at
    _erase_removed_text(repo, dataset.publication.removals.encode())
    service.store.set_status(_UPLOAD, _Upload(version=dataset.version, committed_at=committed_at))


@again_after_a_conflict
def _upload(repo: HubRepo, dataset: LocalDataset) -> bool:
    """One commit of the files that differ. False if none does. Files outside data/ are kept."""
    head, snapshot_id = repo.head_or_create(private=False), dataset.publication.snapshot.id
    theirs, ours = [path for path in head.checksums if path.startswith("data/")], dataset.files
    if theirs and not any(path.startswith(f"{LINE_SCORES}/") for path in theirs):
        raise HubError("GEC_DATASET_REPO names a dataset that holds other data. Use a new one.")
    changed = {path: file for path, file in ours.items() if not head.has(path, file.read_bytes())}
    gone = [path for path in theirs if path not in ours]
    if _ERASED in head.checksums and not head.has(_ERASED, dataset.publication.removals.encode()):
        gone.append(_ERASED)  # A restore may be bringing back text that is yet to be removed again.
    if not (changed or gone):
        return False
    with TemporaryDirectory() as folder:
        fetch = partial(repo.download, head, Path(folder))
        dataset.publication.require_reasons(theirs, fetch, "The dataset on the Hub")
    repo.commit(head, f"Standings {snapshot_id}", changed, gone)
    log.info("Published snapshot %s to %s.", snapshot_id, repo.name)
    return True


def _erase_removed_text(repo: HubRepo, removals: bytes) -> None:
    """The mark is made last, and on the Hub, so that whoever publishes next finishes the job."""
    if removals and not repo.head_or_create(private=False).has(_ERASED, removals):
        repo.erase_history()
        message = "Erase the history, which held text that a maintainer has removed"
        repo.commit(repo.head_or_create(private=False), message, {_ERASED: removals}, ())


def _in_public_words(error: Exception) -> str:
    if isinstance(error, LostRowsError):
        return "published rows are missing from the standings, and a maintainer must look."
    if isinstance(error, OSError):
        return f"the dataset can't be written ({error.strerror})."
    reason = public_reason(error)
    return f"{reason[:1].lower()}{reason[1:]}"
