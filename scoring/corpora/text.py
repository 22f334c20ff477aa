"""Bytes to text, in the encodings that editors, shells and spreadsheets write."""

from charset_normalizer import CharsetMatch, from_bytes

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def decode(content: bytes) -> CharsetMatch | None:
    """`str()` of the result is the text, and `.encoding` how it was saved. None: not text."""
    # Left to choose, the library takes valid UTF-8 with a zero-width space for Windows-1252.
    is_utf8 = b"\0" not in content and content.decode(errors="ignore").encode() == content
    return from_bytes(content, cp_isolation=["utf_8"] if is_utf8 else _ENCODINGS).best()
