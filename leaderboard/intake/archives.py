"""Opening gzip and zip files without trusting what they say of their size."""

import io
import zipfile
import zlib
from pathlib import PurePosixPath

from leaderboard.intake.limits import (
    MAX_ARCHIVE_MEMBERS,
    MAX_UNPACKED_BYTES,
    check_count,
    check_unpacked_size,
)
from leaderboard.intake.wording import excerpt, name_candidates
from scoring.errors import InputError

_GZIP = b"\x1f\x8b"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_ZIP_DIRECTORY_ENTRY = b"PK\x01\x02"
_MAX_LAYERS = 3
_MAX_GZIP_PARTS = 100
_CLUTTER = frozenset({"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".ipynb_checkpoints"})
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)
_DAMAGED = "The archive is damaged or cut short. Pack it again, or send the file unpacked."


class Zip:
    """A zip file from which no more than the limit can be read, over all its members."""

    def __init__(self, content: bytes) -> None:
        check_count(content.count(_ZIP_DIRECTORY_ENTRY), MAX_ARCHIVE_MEMBERS, "members")
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(content))
        except _DAMAGE:
            raise InputError(_DAMAGED) from None
        self.names = self._archive.namelist()
        self._unpacked = 0

    def read(self, name: str) -> bytes:
        member = self._archive.getinfo(name)
        self._unpacked += member.file_size
        check_unpacked_size(self._unpacked)
        if member.flag_bits & 1:
            raise InputError("The zip file has a password. Pack it again without one.")
        # zipfile unpacks the other methods in one go, however large the result.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(
                "The zip file uses an unusual compression method. "
                "Pack it again with Deflate, the usual one, or send the file unpacked."
            )
        try:
            with self._archive.open(member) as file:
                return file.read(member.file_size + 1)
        except _DAMAGE:
            raise InputError(_DAMAGED) from None


def unpack(content: bytes) -> bytes | Zip:
    """The one real file inside any packing. An xlsx workbook comes back as the zip that it is."""
    for _ in range(_MAX_LAYERS + 1):
        if content.startswith(_GZIP):
            content = _gunzip(content)
        elif content.startswith(_ZIP):
            archive = Zip(content)
            if "xl/workbook.xml" in archive.names:
                return archive
            content = archive.read(_only_file(archive.names))
        else:
            return content
    raise InputError("The file is packed in too many layers. Send it unpacked.")


def _gunzip(content: bytes) -> bytes:
    parts: list[bytes] = []
    size = 0
    while content:
        check_count(len(parts) + 1, _MAX_GZIP_PARTS, "gzip parts")
        stream = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
        try:
            parts.append(stream.decompress(content, MAX_UNPACKED_BYTES + 1 - size))
        except zlib.error:
            raise InputError(_DAMAGED) from None
        size += len(parts[-1])
        check_unpacked_size(size)
        if not stream.eof:
            raise InputError(_DAMAGED)
        content = stream.unused_data.lstrip(b"\0")
    return b"".join(parts)


def _only_file(names: list[str]) -> str:
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise InputError(
            "The file is an office document other than an xlsx workbook. "
            "Save it as plain text, CSV or xlsx."
        )
    files = [name for name in names if _is_real_file(name)]
    if not files:
        raise InputError("The zip file is empty. Put the file of hypotheses into it.")
    if len(files) > 1:
        shown = name_candidates([excerpt(name[-100:]) for name in files])
        raise InputError(
            f"The zip file holds {len(files):,} files: {shown}. "
            "Send only the one with the hypotheses."
        )
    return files[0]


def _is_real_file(name: str) -> bool:
    path = PurePosixPath(name.replace("\\", "/").lower())
    is_folder = not name or name.endswith(("/", "\\"))
    return not is_folder and _CLUTTER.isdisjoint(path.parts) and not path.name.startswith("._")
