"""The dataset in the home.

`dataset` is a link to one of the folders in `dataset-versions`. A version is built beside the
others and the link is then swapped, so a reader sees all of one version or all of the next.
"""

import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from sqlalchemy.orm import Session

from leaderboard.publishing import card
from leaderboard.publishing.facts import Facts, read_facts
from leaderboard.publishing.redaction import Redactor
from leaderboard.service import Service
from leaderboard.store.contents import load_scores
from scoring.cache import content_key

STANDINGS_FILE = "data/standings.parquet"

_LAYOUT = "1"
"""Raise it when the tables' columns change, so that existing datasets are written again."""
_LINE_SCORES = "data/line_scores"
_READERS_GRACE_SECONDS = 600


@dataclass(frozen=True)
class LocalDataset:
    folder: Path
    """Named after its contents, which never change."""
    facts: Facts

    def files(self) -> dict[str, Path]:
        paths = sorted(path for path in self.folder.rglob("*") if path.is_file())
        return {path.relative_to(self.folder).as_posix(): path for path in paths}


def write_dataset(service: Service) -> LocalDataset | None:
    """Bring the dataset up to the newest standings. None if there are no standings yet."""
    link = service.home.dataset
    versions = link.with_name("dataset-versions")
    versions.mkdir(parents=True, exist_ok=True)
    with FileLock(link.with_name("dataset.lock")), service.store.read() as session:
        snapshot = service.snapshots.newest(session)
        if snapshot is None:
            return None
        facts = read_facts(session, snapshot)
        folder = versions / _version(service, facts)
        if not (link.resolve() == folder.resolve() and (folder / STANDINGS_FILE).exists()):
            if (link / STANDINGS_FILE).exists():
                facts.require_reasons(names_in(link / STANDINGS_FILE), "The local dataset")
            _build(service, session, facts, folder)
            _point(link, folder)
        _remove_old_versions(folder)
    return LocalDataset(folder, facts)


def names_in(standings: Path) -> dict[str, str]:
    """The names of the rows of a published standings table, by id."""
    import pandas as pd

    frame = pd.read_parquet(standings, columns=["id", "name"])
    return dict(zip(frame["id"], frame["name"], strict=True))


def _version(service: Service, facts: Facts) -> str:
    settings = service.settings
    parts = (facts.snapshot.id, facts.decisions, facts.removals, card.TEMPLATE)
    return _name(*parts, settings.dataset_repo, settings.public_url)


def _name(*parts: object) -> str:
    return content_key(_LAYOUT, *map(str, parts)).hex()[:12]


def _build(service: Service, session: Session, facts: Facts, folder: Path) -> None:
    from leaderboard.publishing import tables  # `datasets` is slow to import.

    draft = folder.with_name("draft")
    shutil.rmtree(draft, ignore_errors=True)
    (draft / _LINE_SCORES).mkdir(parents=True)
    redact = Redactor([*service.benchmark.source, *service.benchmark.reference])
    patterns = {"standings": STANDINGS_FILE, "line_scores": f"{_LINE_SCORES}/*.parquet"}
    for name, table in tables.small_tables(facts, redact).items():
        table.write(draft / patterns.setdefault(name, f"data/{name}.parquet"))
    metrics = facts.snapshot.metrics
    columns = [(tables.column_name(x), x.signature, x.fields) for x in metrics]
    for row in facts.snapshot.rows:
        # A file for each entry, named after its contents, so that a change rewrites little.
        path = f"{_LINE_SCORES}/{row.id}-{_name(row.name, row.digest, row.scores, columns)}.parquet"
        try:
            os.link(service.home.dataset / path, draft / path)
        except OSError:
            scores = load_scores(session, row.id, [metric.signature for metric in metrics])
            tables.line_scores(redact(row.name), row, metrics, scores).write(draft / path)
    page = card.render_card(service, facts.snapshot, patterns, folder.name, redact)
    (draft / "README.md").write_text(page, "utf-8")
    for file in draft.rglob("*.*"):
        with file.open("rb") as opened:
            os.fsync(opened.fileno())
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)


def _point(link: Path, folder: Path) -> None:
    if link.is_symlink():
        if link.exists():
            os.utime(link)  # Its readers' time to finish starts now.
    elif link.exists():
        # A copy of the home turns the link into a folder. Any other folder is kept.
        beside = folder if (link / STANDINGS_FILE).exists() else link
        link.rename(beside.with_name(f"dataset-before-{time.time_ns()}"))
    new_link = folder.with_name("link")
    new_link.unlink(missing_ok=True)
    new_link.symlink_to(folder.relative_to(link.parent), target_is_directory=True)
    new_link.replace(link)


def _remove_old_versions(current: Path) -> None:
    for folder in current.parent.iterdir():
        if folder != current and time.time() - folder.lstat().st_mtime > _READERS_GRACE_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
