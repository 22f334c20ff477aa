"""Fetching pinned corpus files: from a mirror if there is one, else from their origin."""

import hashlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote

from scoring.atomic import write_atomically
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
        target = self.folder / file.mirror_path
        if target.is_file() and _sha256(target.read_bytes()) == file.sha256:
            return target
        failures = []
        for address in self._addresses(file):
            try:
                content = self._read(address, file.name)
            except OSError as error:
                failures.append(f"{address}: {error.strerror or error}")
                continue
            if (checksum := _sha256(content)) == file.sha256:
                write_atomically(target, content)
                return target
            failures.append(f"{address}: wrong checksum ({checksum}, expected {file.sha256})")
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

    def _read(self, address: str | Path, name: str) -> bytes:
        if isinstance(address, Path):
            return address.read_bytes()
        # Late, so that a command whose files are all here doesn't pay for an HTTP client.
        from scoring.corpora.http import download

        report = partial(self.progress, f"Downloading {name}")
        return download(address, report, self.timeout_seconds, self.attempts)


def split_lines(text: str) -> tuple[str, ...]:
    """The lines as published, but for white space."""
    return tuple(" ".join(line.split()) for line in text.removesuffix("\n").split("\n"))


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
