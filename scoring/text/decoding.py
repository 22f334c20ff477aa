"""Bytes to text, in the encodings that editors, shells and spreadsheets write."""

import filetype
from charset_normalizer import from_bytes

from scoring.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def decode(content: bytes) -> str:
    """Raises InputError for what is no text, or is UTF-8 with a bad byte."""
    as_utf8 = content.decode(errors="ignore")
    bad_bytes = len(content) - len(as_utf8.encode())
    # Left to choose, the library takes valid UTF-8 with a zero-width space for Windows-1252.
    is_utf8 = not bad_bytes and b"\0" not in content
    match = from_bytes(content, cp_isolation=["utf_8"] if is_utf8 else _ENCODINGS).best()
    # Joining files leaves byte order marks inside; old Windows tools end a file with Ctrl-Z.
    text = str(match or "").replace("\ufeff", "").removesuffix("\x1a")
    has_utf8_letters = len(content) - len(as_utf8) >= 2 * bad_bytes > 0
    is_text = match is not None and "\0" not in text and (b"\0" in content or not has_utf8_letters)
    # Text can start like any kind of file ("GIF is"), so the kind mostly just names a refusal.
    kind = filetype.guess_extension(content)
    if is_text and kind not in ("pdf", "rtf"):
        return text
    if kind or bad_bytes + content.count(0) > len(content) / 10:
        what = f"a {kind.upper()} file" if kind else "binary, cut short or in an unknown encoding"
        raise InputError(f"The file is {what}. Send UTF-8 text, with one sentence on each line.")
    lines = enumerate(content.splitlines(), start=1)
    number = next((n for n, x in lines if 0 in x or x.decode(errors="ignore").encode() != x), 1)
    raise InputError(
        f"The file is damaged: line {number} has a byte that is not UTF-8 text. "
        "Mend that line, and save the file as UTF-8."
    )
