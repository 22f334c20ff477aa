"""Sending the local dataset to the Hub."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from leaderboard.publishing.hub import HubError, HubRepo, again_after_a_conflict
from leaderboard.publishing.local import LocalDataset
from leaderboard.publishing.publication import LINE_SCORES


@again_after_a_conflict
def upload_dataset(repo: HubRepo, dataset: LocalDataset) -> bool:
    """One commit of the files that differ. False if none does. Files outside data/ are kept."""
    head = repo.head_or_create(private=False)
    theirs, ours = [path for path in head.checksums if path.startswith("data/")], dataset.files()
    if theirs and not any(path.startswith(f"{LINE_SCORES}/") for path in theirs):
        raise HubError("GEC_DATASET_REPO names a dataset that holds other data. Use a new one.")
    changed = {path: file for path, file in ours.items() if not head.has(path, file.read_bytes())}
    gone = [path for path in theirs if path not in ours]
    if not (changed or gone):
        return False
    with TemporaryDirectory() as folder:
        fetch = partial(repo.download, head, folder=Path(folder))
        dataset.publication.require_reasons(theirs, fetch, "The dataset on the Hub")
    repo.commit(head, f"Standings {dataset.publication.snapshot.id}", changed, gone)
    return True
