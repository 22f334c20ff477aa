"""Words that a wrong encoding has garbled, at any step before the file was sent."""

import re
from collections.abc import Sequence

from scoring.text.oddities import refuse_lines

_CONTINUATION = bytes(range(0x80, 0xC0)).decode("cp1252", "ignore") + "\x80-\x9f"
_UTF8_AS_WINDOWS_1252 = re.compile(f"[ÂÃ][{_CONTINUATION}]|â ?[€\x80]|\ufffd")
_SAVED_AND_READ_AS = [
    *(("utf-8", wrong) for wrong in ("cp1252", "cp1250", "cp1251", "cp437", "mac_roman", "gbk")),
    *((saved, "cp1252") for saved in ("mac_roman", "cp850", "cp1250", "ascii")),
]


def refuse_garbled(lines: Sequence[str], source: Sequence[str]) -> None:
    cure = "A step read or saved the text in a wrong encoding. Use UTF-8 in every step."
    refuse_lines("A garbled accent or quote", cure, _is_garbled, lines, source)


def restore_lost_letters(line: str, source: str) -> str:
    """Put back the source's letters that Windows-1252 lacks, and so were saved as "?"."""
    for token in source.split() if "?" in line else ():
        saved = token.encode("cp1252", "replace").decode("cp1252")
        if saved != token and saved.strip("?"):
            line = line.replace(saved, token)
    return line


def _is_garbled(line: str, source: str) -> bool:
    if line.isascii() and source.isascii():
        return False
    if _UTF8_AS_WINDOWS_1252.search(line) and not _UTF8_AS_WINDOWS_1252.search(source):
        return True
    lost = [word for word in source.split() if not word.isascii() and word not in line]
    forms = {
        word.encode(saved, "replace").decode(read, "replace")
        for word in lost
        for saved, read in _SAVED_AND_READ_AS
    }
    return any(form.strip("?") and form in line and form not in source for form in forms)
