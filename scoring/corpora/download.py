"""Fetching pinned corpus files: from a mirror if there is one, else from their origin."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from scoring.corpora.manifest import PinnedFile, manifest
from scoring.errors import DataUnavailableError
from scoring.progress import Progress, silent

ORIGIN = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Corpora:
    """The files of the manifest, kept in `folder` once their checksum has been verified."""

    folder: Path
    mirror: str | None = None
    origin: str = ORIGIN
    progress: Progress = silent
    timeout_seconds: float = 15
    attempts: int = 3

    def path(self, name: str) -> Path:
        return self.fetch(manifest()[name])

    def text(self, name: str) -> str:
        return self.path(name).read_bytes().decode("utf-8")

    def lines(self, name: str) -> tuple[str, ...]:
        return split_lines(self.text(name))

    def fetch(self, file: PinnedFile) -> Path:
        failures = []
        for address in self._addresses(file):
            try:
                return self._fetch_from(address, file)
            except (OSError, ValueError) as error:  # pooch's error for a wrong checksum
                failures.append(f"{address}: {error}")
        raise DataUnavailableError(
            f"Could not get {file.name}.\n"
            + "".join(f"  {failure}\n" for failure in failures)
            + f"Check the network, or set GEC_MIRROR to a folder or URL with {file.mirror_path}."
        )

    def _addresses(self, file: PinnedFile) -> list[str | Path]:
        origin = f"{self.origin}/{quote(file.origin_path)}"
        if not self.mirror:
            return [origin]
        if self.mirror.startswith(("http://", "https://")):
            return [f"{self.mirror.rstrip('/')}/{quote(file.mirror_path)}", origin]
        return [Path(self.mirror).expanduser() / file.mirror_path, origin]

    def _fetch_from(self, address: str | Path, file: PinnedFile) -> Path:
        import pooch  # Late, so that a command that reads no corpus doesn't pay for it.

        def download(url: str, target: str, cache: pooch.Pooch) -> None:
            if isinstance(address, Path):
                shutil.copyfile(address, target)
                return
            self.progress(f"Downloading {file.name}", 0, 1)
            pooch.HTTPDownloader(timeout=self.timeout_seconds)(url, target, cache)
            self.progress(f"Downloading {file.name}", 1, 1)

        pooch.get_logger().setLevel("WARNING")
        target = self.folder / file.mirror_path
        # pooch would make it too, but fails if the site and the scorer do so at once.
        target.parent.mkdir(parents=True, exist_ok=True)
        cache = pooch.create(
            target.parent,
            base_url="",
            registry={target.name: file.sha256},
            urls={target.name: str(address)},
            retry_if_failed=0 if isinstance(address, Path) else self.attempts - 1,
        )
        return Path(cache.fetch(target.name, downloader=download))


def split_lines(text: str) -> tuple[str, ...]:
    """The lines as published, but for white space."""
    return tuple(" ".join(line.split()) for line in text.removesuffix("\n").split("\n"))
