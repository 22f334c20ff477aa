"""One round of publishing: the local dataset, the state dataset, then the dataset on the Hub."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pydantic import BaseModel

from leaderboard.publishing.local import write_dataset
from leaderboard.publishing.publication import LostRowsError
from leaderboard.service import Service
from leaderboard.store import status
from scoring.errors import GecError, public_reason

log = logging.getLogger(__name__)

_UPLOAD = "upload"
_WARNING_SECONDS = 600
_LOST_ROWS = "rows that were published are missing from the standings, and a maintainer must look."


class _Upload(BaseModel):
    """What the scorers, on whichever machine, know of their dealings with the Hub."""

    version: str = ""
    committed_at: float = 0
    paused_until: float = 0
    problem: str | None = None


def publish(service: Service, *, batch: bool = False) -> None:
    """Bring all up to date, or say on the page why not and raise GecError.

    With `batch`, as the scheduled scorer calls it, a commit to the Hub may wait for a later call.
    """
    try:
        problem = _publish(service, batch)
    except (GecError, OSError) as error:
        _report(service, _in_public_words(error))
        if isinstance(error, OSError):
            raise GecError(f"The dataset can't be written: {error}") from error
        raise
    _report(service, problem)


def _publish(service: Service, batch: bool) -> str | None:
    settings, last = service.settings, _last_upload(service)
    is_paused = batch and time.time() < last.paused_until
    if settings.state_repo and not is_paused:
        from leaderboard.publishing.state import StateDataset

        with suppress(GecError, OSError):  # So that it needn't wait. The next call reports errors.
            write_dataset(service)
        # Before the upload, so that the public never sees standings that a restart would lose.
        with _noting_failure(service):
            is_paused = not StateDataset(service).synchronise(may_wait=batch)
    if is_paused or not settings.dataset_repo:
        write_dataset(service)
        return last.problem if is_paused and time.time() < last.paused_until else None
    while True:
        with service.store.exclusive("publishing") as held:
            if held:
                return _upload(service, settings.dataset_repo, batch)
        if batch:
            write_dataset(service)
            return _last_upload(service).problem
        time.sleep(0.2)


def _upload(service: Service, name: str, batch: bool) -> str | None:
    from leaderboard.publishing.hub import HubRepo
    from leaderboard.publishing.upload import upload_dataset

    last, dataset = _last_upload(service), write_dataset(service)
    if dataset is None:
        return None
    is_early = time.time() < last.committed_at + service.settings.publish_interval_seconds
    if batch and (is_early or (last.version == dataset.version and not last.problem)):
        return last.problem
    with _noting_failure(service):
        if upload_dataset(HubRepo(service.settings, name), dataset):
            last.committed_at = time.time()
            log.info("Published snapshot %s to %s.", dataset.publication.snapshot.id, name)
    done = _Upload(version=dataset.version, committed_at=last.committed_at)
    service.store.set_status(_UPLOAD, done)
    return None


@contextmanager
def _noting_failure(service: Service) -> Iterator[None]:
    """Tell the other scorers, and later rounds, what went wrong and how long to wait."""
    from leaderboard.publishing.hub import HubLimitError

    try:
        yield
    except GecError as error:
        last = _last_upload(service)
        last.problem = _in_public_words(error)
        last.paused_until = time.time() + (error.seconds if isinstance(error, HubLimitError) else 0)
        service.store.set_status(_UPLOAD, last)
        raise


def _last_upload(service: Service) -> _Upload:
    return _Upload.model_validate(service.store.get_status(_UPLOAD) or {})


def _in_public_words(error: Exception) -> str:
    if isinstance(error, LostRowsError):
        return _LOST_ROWS
    if isinstance(error, OSError):
        return f"the dataset can't be written ({error.strerror})."
    reason = public_reason(error)
    return f"{reason[:1].lower()}{reason[1:]}"


def _report(service: Service, problem: str | None) -> None:
    if problem is None and not (service.settings.dataset_repo or service.settings.state_repo):
        # A scorer without the Hub's settings must not take back another's warning.
        last = _last_upload(service)
        problem = last.problem if time.time() < last.paused_until + _WARNING_SECONDS else None
    notice = problem and f"Publishing is behind: {problem} It is tried again by itself."
    if service.store.get_status(status.PUBLISHING) != notice:
        service.store.set_status(status.PUBLISHING, notice)
