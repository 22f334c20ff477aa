"""Sending the local dataset to the Hub."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tenacity import retry, retry_if_exception_type, stop_after_attempt

from leaderboard.publishing.hub import Head, HubConflictError, HubError, HubRepo
from leaderboard.publishing.local import STANDINGS_FILE, LocalDataset, names_in


@retry(retry=retry_if_exception_type(HubConflictError), stop=stop_after_attempt(3), reraise=True)
def upload_dataset(repo: HubRepo, dataset: LocalDataset) -> bool:
    """One commit of the files that differ. False if none does. Files outside data/ are kept."""
    head = repo.head_or_create(private=False)
    files = dataset.files()
    changed = {path: file for path, file in files.items() if not head.has(path, file.read_bytes())}
    gone = [path for path in head.checksums if path.startswith("data/") and path not in files]
    if not (changed or gone):
        return False
    if STANDINGS_FILE not in head.checksums:
        if gone:
            raise HubError("GEC_DATASET_REPO names a dataset that holds other data. Use a new one.")
    elif STANDINGS_FILE in changed:
        dataset.facts.require_reasons(_published_names(repo, head), "The dataset on the Hub")
    repo.commit(head, f"Standings {dataset.facts.snapshot.id}", changed, gone)
    return True


def _published_names(repo: HubRepo, head: Head) -> dict[str, str]:
    with TemporaryDirectory() as folder:
        file = repo.download(head, STANDINGS_FILE, Path(folder))
        try:
            return names_in(file)
        except ValueError:
            raise HubError(
                f"{STANDINGS_FILE} on the Hub is not this program's, so it was not replaced."
            ) from None
