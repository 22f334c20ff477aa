"""Fetching pinned corpus files: from a mirror if there is one, else from their origin."""

import hashlib
import time
from dataclasses import dataclass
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
        target, failures = self.folder / file.mirror_path, []
        if target.is_file() and _sha256(target.read_bytes()) == file.sha256:
            return target
        self.progress(f"Downloading {file.name}", 0, 1)
        for address in self._addresses(file):
            try:
                content = download(address, file.sha256, self.timeout_seconds, self.attempts)
            except OSError as error:
                failures.append(f"{address}: {error}")
                continue
            self.folder.mkdir(0o700, parents=True, exist_ok=True)  # The text is licensed.
            write_atomically(target, content)
            target.chmod(0o600)
            self.progress(f"Downloading {file.name}", 1, 1)
            return target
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


def download(address: str | Path, sha256: str, timeout: float = 15, attempts: int = 3) -> bytes:
    """The content of a URL or a file. Any failure is an OSError."""
    try:
        content = address.read_bytes() if isinstance(address, Path) else _get(address, timeout)
        if _sha256(content) != sha256:
            raise OSError("its checksum is not the pinned one")
        return content
    except OSError:
        if attempts == 1 or isinstance(address, Path):
            raise
    time.sleep(1)
    return download(address, sha256, timeout, attempts - 1)


def _get(url: str, timeout: float) -> bytes:
    import httpx2  # Late, so that a command that downloads nothing doesn't pay for it.

    try:
        return httpx2.get(url, timeout=timeout, follow_redirects=True).raise_for_status().content
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise OSError(str(error).partition("\n")[0]) from error


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def split_lines(text: str) -> tuple[str, ...]:
    """The lines as published, but for white space."""
    return tuple(" ".join(line.split()) for line in text.removesuffix("\n").split("\n"))
