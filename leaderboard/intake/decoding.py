"""Bytes to text, in the encodings that editors, shells and spreadsheets write."""

import codecs
import re
from collections.abc import Sequence
from typing import NamedTuple

from scoring.errors import InputError

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_BINARY_KINDS = (
    (rb"%PDF-", "a PDF document"),
    (rb"\{\\rtf", "a rich-text (RTF) document"),
    (rb"\xd0\xcf\x11\xe0", "an old or password-protected Excel or Word file"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "a picture"),
    (rb"PAR1\x15|ARROW1\0", "a Parquet or Arrow table"),
    (rb"\x80[\x02-\x05]|\x93NUMPY", "a pickle or a NumPy array"),
    (
        rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd",
        "an archive other than zip or gzip",
    ),
    (rb"(?s:.{257})ustar(?:\0|  \0)", "a tar archive"),
)
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1a\x7f]")
_SAMPLE = 1 << 16
_SEND_TEXT = "Send the hypotheses as plain text in UTF-8, one on each line."


class Decoded(NamedTuple):
    text: str
    is_windows_1252: bool


def decode(content: bytes) -> Decoded:
    for signature, kind in _BINARY_KINDS:
        if re.match(signature, content):
            raise InputError(f"The file is {kind}, not text. {_SEND_TEXT}")
    encoding = _declared_encoding(content)
    try:
        text = content.decode(encoding or "utf-8")
        is_windows_1252 = False
    except UnicodeDecodeError as error:
        text = _decode_windows_1252(content, error, declared=encoding)
        is_windows_1252 = True
    # Joining files leaves byte order marks inside; old Windows tools end a file with Ctrl-Z.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    _refuse_binary(text)
    if not text or text.isspace():
        raise InputError("The file is empty. Check that it was saved, and send it again.")
    return Decoded(text, is_windows_1252)


def restore_lost_letters(line: str, source: str) -> str:
    """Put back the source's letters that Windows-1252 lacks, and so were saved as "?"."""
    if "?" not in line or source.isascii():
        return line
    for token in source.split():
        saved = token.encode("cp1252", "replace").decode("cp1252")
        if saved != token and saved.strip("?"):
            line = line.replace(saved, token)
    return line


def _declared_encoding(content: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if content.startswith(mark):
            return encoding
    # English in UTF-16 without a mark: every second byte is zero.
    even, odd = content[0:_SAMPLE:2], content[1:_SAMPLE:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if _share_of_zeros(high) > 0.7 and _share_of_zeros(low) < 0.05:
            return encoding
    return None


def _share_of_zeros(values: Sequence[int]) -> float:
    return values.count(0) / max(1, len(values))


def _decode_windows_1252(content: bytes, error: UnicodeDecodeError, declared: str | None) -> str:
    _refuse_binary(content[:_SAMPLE].decode(declared or "latin-1", "replace"))
    if not declared and not _is_mostly_utf8(content):
        try:
            return content.decode("cp1252")
        except UnicodeDecodeError as second_error:
            error = second_error
    number = content[: error.start].decode(declared or "latin-1", "replace").count("\n") + 1
    raise InputError(
        f"Line {number} has bytes that don't fit the encoding of the rest of the file. "
        "It may be cut short or mix two encodings. Save it again as UTF-8."
    )


def _is_mostly_utf8(content: bytes) -> bool:
    """Such a file is damaged. As Windows-1252, its sound accents would be misread."""
    readable = content.decode("utf-8", "ignore")
    unreadable_bytes = len(content) - len(readable.encode())
    return len(readable) - len(readable.encode("ascii", "ignore")) >= unreadable_bytes


def _refuse_binary(text: str) -> None:
    sample = text[:_SAMPLE]
    if len(_CONTROLS.findall(sample)) > max(2, len(sample) / 50):
        raise InputError(f"The file is binary, not text. {_SEND_TEXT}")
    if (position := text.find("\0")) >= 0:
        number = text.count("\n", 0, position) + 1
        raise InputError(f"The file is binary: line {number} has a zero byte. {_SEND_TEXT}")
