"""Opening gzip and zip files without trusting what they say of their size."""

import gzip
import io
import zlib
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from leaderboard.intake.limits import MAX_UNPACKED_BYTES, check_bytes, check_count
from scoring.errors import InputError
from scoring.text.wording import name_candidates

_MAX_LAYERS = 3
_MAX_MEMBERS = 1_000
_CLUTTER = frozenset({"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".ipynb_checkpoints"})
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)


class Zip:
    """A zip file from which no more than the limit can be read, over all its members."""

    def __init__(self, content: bytes) -> None:
        check_count(content.count(b"PK\x01\x02"), _MAX_MEMBERS, "members")
        self.file = ZipFile(io.BytesIO(content))
        self._unpacked = 0

    def read(self, name: str) -> bytes:
        member = self.file.getinfo(name)
        self._unpacked += member.file_size
        check_bytes(self._unpacked)
        # zipfile unpacks the other methods in one go, however large the result.
        if member.flag_bits & 1 or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise InputError(
                "The zip file has a password or an unusual compression method. Pack it again "
                "with Deflate, the usual one, and no password, or send the file unpacked."
            )
        with self.file.open(member) as file:
            return file.read(member.file_size + 1)


class _FewReads(io.BytesIO):
    """gzip reads headers and padding a byte at a time, which takes long in a file of only those."""

    _reads = 0

    def read(self, size: int | None = -1) -> bytes:
        self._reads += 1
        check_count(self._reads, 100_000, "gzip blocks")
        return super().read(size)


def unpack(content: bytes) -> bytes | Zip:
    """The one real file inside any packing. An xlsx workbook comes back as the zip that it is."""
    try:
        for _ in range(_MAX_LAYERS + 1):
            if content.startswith(b"\x1f\x8b"):
                content = gzip.GzipFile(fileobj=_FewReads(content)).read(MAX_UNPACKED_BYTES + 1)
                check_bytes(len(content))
            elif content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
                archive = Zip(content)
                if "xl/workbook.xml" in (names := archive.file.namelist()):
                    return archive
                content = archive.read(_only_file(names))
            else:
                return content
    except _DAMAGE:
        raise InputError(
            "The archive is damaged or cut short. Pack it again, or send the file unpacked."
        ) from None
    raise InputError("The file is packed in too many layers. Send it unpacked.")


def _only_file(names: list[str]) -> str:
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise InputError("The file is an office document. Save it as plain text, CSV or xlsx.")
    files = [name for name in names if _is_real_file(name)]
    if not files:
        raise InputError("The zip file is empty. Put the file of hypotheses into it.")
    if len(files) > 1:
        raise InputError(
            f"The zip file holds {len(files):,} files: {name_candidates(files)}. "
            "Send only the one with the hypotheses."
        )
    return files[0]


def _is_real_file(name: str) -> bool:
    path = PurePosixPath(name.replace("\\", "/").lower())
    is_folder = not name or name.endswith(("/", "\\"))
    return not is_folder and _CLUTTER.isdisjoint(path.parts) and not path.name.startswith("._")
