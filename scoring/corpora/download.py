"""Fetching pinned corpus files: from a mirror if there is one, else from their origin."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import httpx
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from scoring.atomic import write_atomically
from scoring.corpora.manifest import PinnedFile, manifest
from scoring.errors import DataUnavailableError
from scoring.progress import Progress, silent

ORIGIN = "https://raw.githubusercontent.com"
_MAX_BYTES = 100_000_000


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
        """The lines as published, but for white space."""
        lines = self.text(name).removesuffix("\n").split("\n")
        return tuple(" ".join(line.split()) for line in lines)

    def fetch(self, file: PinnedFile) -> Path:
        target = self.folder / file.mirror_path
        if target.is_file() and _sha256(target.read_bytes()) == file.sha256:
            return target
        failures = []
        for address in self._addresses(file):
            try:
                content = self._read(address, file.name)
            except (OSError, httpx.HTTPError, httpx.InvalidURL) as error:
                failures.append(f"{address}: {_describe(error)}")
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
        retrying = Retrying(
            retry=retry_if_exception(_is_transient),
            stop=stop_after_attempt(self.attempts),
            wait=wait_exponential(multiplier=0.25),
            reraise=True,
        )
        return retrying(self._download, address, name)

    def _download(self, url: str, name: str) -> bytes:
        content = bytearray()
        with httpx.stream("GET", url, timeout=self.timeout_seconds, follow_redirects=True) as reply:
            reply.raise_for_status()
            total = int(reply.headers.get("content-length", 0))
            for chunk in reply.iter_bytes():
                content += chunk
                if len(content) > _MAX_BYTES:
                    raise OSError(f"larger than any corpus file (over {_MAX_BYTES:,} bytes)")
                done = reply.num_bytes_downloaded
                self.progress(f"Downloading {name}", done, max(done, total))
        return bytes(content)


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _is_transient(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code in (408, 429) or error.response.is_server_error
    return isinstance(error, httpx.TransportError)


def _describe(error: Exception) -> str:
    match error:
        case httpx.HTTPStatusError():
            return f"HTTP {error.response.status_code}"
        case httpx.TimeoutException():
            return "timed out"
        case httpx.RemoteProtocolError() | httpx.ReadError():
            return "the download was cut short"
        case FileNotFoundError():
            return "no such file"
    return str(error)
