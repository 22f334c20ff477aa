"""The dataset in the home.

`dataset` is a link to one of the folders in `dataset-versions`. A version is built beside the
others and the link is then swapped, so a reader sees all of one version or all of the next.
"""

import hashlib
import os
import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel
from sqlalchemy.orm import Session

from leaderboard.publishing import card
from leaderboard.publishing.publication import (
    LINE_SCORES,
    STANDINGS_FILE,
    Publication,
    read_publication,
)
from leaderboard.service.core import Service
from leaderboard.standings.columns import field_of
from scoring.cache import content_key

_LAYOUT = "2"
"""Raise it when the tables' columns change, so that existing datasets are written again."""
_MANIFEST = ".manifest.json"
_READERS_GRACE_SECONDS = 600


class _Manifest(BaseModel):
    version: str = ""
    checksums: dict[str, str] = {}
    """The SHA-256 of each file as it was written, by path."""


class LocalDataset(NamedTuple):
    files: dict[str, Path]
    version: str
    """A hash of all that it says."""
    publication: Publication


def write_dataset(service: Service) -> LocalDataset | None:
    """Bring it up to the newest standings, if there are any, and mend it. One caller at a time."""
    link = service.home.dataset
    versions = link.with_name("dataset-versions")
    versions.mkdir(parents=True, exist_ok=True)
    with service.store.read() as session:
        if (publication := read_publication(service, session)) is None:
            return None
        written, damaged = _read_manifest(link), damaged_files(link)
        settings, log = service.settings, (publication.decisions, publication.departures)
        pages = (card.TEMPLATES, settings.dataset_repo, settings.public_url)
        version = _hash(publication.snapshot.id, publication.removals, log, pages)
        if damaged or written.version != version:
            publication.require_reasons(_files_in(link), link.joinpath, "The local dataset")
            draft, sound = versions / "draft", written.checksums.keys() - damaged
            _build(service, session, publication, version, draft, sound)
            _put_in_place(draft.rename(versions / f"{version}-{time.time_ns()}"), link)
    for folder in set(versions.resolve().iterdir()) - {link.resolve()}:
        if time.time() - folder.lstat().st_mtime > _READERS_GRACE_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
    return LocalDataset(_files_in(link.resolve()), version, publication)


def damaged_files(dataset: Path) -> list[str]:
    """The paths that are not as they were written: changed, gone or added."""
    written = _read_manifest(dataset).checksums
    differences = written.items() ^ _checksums(dataset).items() if written else ()
    return sorted({path for path, _ in differences})


def _read_manifest(dataset: Path) -> _Manifest:
    try:
        return _Manifest.model_validate_json((dataset / _MANIFEST).read_bytes())
    except (OSError, ValueError):
        return _Manifest()


def _files_in(folder: Path) -> dict[str, Path]:
    paths = sorted(path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path for path in paths}


def _checksums(folder: Path) -> dict[str, str]:
    files = _files_in(folder)
    return {path: hashlib.sha256(file.read_bytes()).hexdigest() for path, file in files.items()}


def _hash(*parts: object) -> str:
    return content_key(_LAYOUT, *map(repr, parts)).hex()[:12]


def _build(
    service: Service,
    session: Session,
    publication: Publication,
    version: str,
    draft: Path,
    reusable: Collection[str],
) -> None:
    """Nothing is synced to disk: what a power cut spoils fails its checksum, and is mended."""
    from leaderboard.publishing import tables  # `datasets` is slow to import.

    snapshot = publication.snapshot
    shutil.rmtree(draft, ignore_errors=True)
    (draft / LINE_SCORES).mkdir(parents=True)
    patterns = {"standings": STANDINGS_FILE, "line_scores": f"{LINE_SCORES}/*.parquet"}
    for name, table in tables.small_tables(publication).items():
        table.write(draft / patterns.setdefault(name, f"data/{name}.parquet"))
    metrics = snapshot.line_metrics
    columns = [(field_of(x), x.signature, x.fields) for x in metrics]
    for row in snapshot.rows:
        # A file for each entry, named after its contents, so that a change rewrites little.
        path = f"{LINE_SCORES}/{row.id}-{_hash(row.name, row.digest, row.scores, columns)}.parquet"
        if path in reusable:
            with suppress(OSError):  # Not every file system has hard links.
                os.link(service.home.dataset / path, draft / path)
                continue
        tables.line_scores(session, row, metrics).write(draft / path)
    for path, text in card.render_pages(service, snapshot, patterns, version).items():
        (draft / path).write_bytes(text.encode())
    manifest = _Manifest(version=version, checksums=_checksums(draft))
    (draft / _MANIFEST).write_text(manifest.model_dump_json())


def _put_in_place(folder: Path, link: Path) -> None:
    """Where links can't be made or swapped, as on Windows, the folder itself is moved there."""
    new = folder.with_name("link")
    new.unlink(missing_ok=True)
    if os.name != "nt":
        with suppress(OSError):
            new.symlink_to(folder.relative_to(link.parent), target_is_directory=True)
    if link.is_symlink():
        with suppress(FileNotFoundError):
            os.utime(link)  # Its readers' time to finish starts now.
        if not new.is_symlink():
            link.unlink()
    elif link.exists():  # A folder that is not a dataset is kept, beside the new one.
        beside = folder if (link / LINE_SCORES).exists() else link
        link.rename(beside.with_name(f"dataset-before-{time.time_ns()}"))
    (new if new.is_symlink() else folder).replace(link)
