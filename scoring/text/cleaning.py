"""From lines as a pipeline wrote them to the hypotheses alone, for files and for lists alike."""

import operator
import re
from collections.abc import Sequence

from scoring.errors import InputError
from scoring.text.alignment import check_order
from scoring.text.oddities import lines_where, refuse_lines
from scoring.text.typography import clean
from scoring.text.wording import name_lines
from scoring.text.wrappers import unwrap

_SURROGATE = re.compile("[\ud800-\udfff]")
# Splitting such a line into words would take ten times its size, and a file's is refused anyway.
_RUNAWAY_CHARACTERS = 100_000
_CONTINUATION = bytes(range(0x80, 0xC0)).decode("cp1252", "ignore") + "\x80-\x9f"
_UTF8_AS_WINDOWS_1252 = re.compile(f"[ÂÃ][{_CONTINUATION}]|â ?[€\x80]|\ufffd")
_SAVED_AND_READ_AS = [
    *(("utf-8", wrong) for wrong in ("cp1252", "cp1250", "cp1251", "cp437", "mac_roman", "gbk")),
    *((saved, "cp1252") for saved in ("mac_roman", "cp850", "cp1250", "ascii")),
]


def clean_output(lines: Sequence[str], source: Sequence[str]) -> tuple[list[str], list[str]]:
    """The lines without what a pipeline added, and notes on that. A poor output is not refused.

    Raises InputError for what can't be removed, lines in the wrong place, and garbled words.
    With the wrong number of lines, little can be told, and the refusal is left to the caller.
    """
    unwrapped, notes = unwrap(lines, source)
    sent = clean_lines(unwrapped)
    if len(sent) != len(source):
        return sent, notes
    check_order(sent, source)
    lines = list(map(_with_lost_letters, sent, source))
    if restored := lines_where(operator.ne, lines, sent):
        notes.append(f"Put back letters that were saved as '?' on {name_lines(restored)}.")
    cure = "A step read or saved the text in a wrong encoding. Use UTF-8 in every step."
    refuse_lines("A garbled accent or quote", cure, _is_garbled, lines, source)
    return lines, notes


def clean_lines(lines: Sequence[str]) -> list[str]:
    """With single spaces and composed accents."""
    for number, line in enumerate(lines, start=1):
        if not line.isascii() and _SURROGATE.search(line):
            raise InputError(f"Line {number} has half of a Unicode character. Remove it.")
    return [line if len(line) > _RUNAWAY_CHARACTERS else clean(line) for line in lines]


def _with_lost_letters(line: str, source: str) -> str:
    """Put back the source's letters that Windows-1252 lacks, and so saves as "?"."""
    for word in _lost_words(line, source) if "?" in line else ():
        saved = word.encode("cp1252", "replace").decode("cp1252")
        if saved.strip("?"):
            line = line.replace(saved, word)
    return line


def _is_garbled(line: str, source: str) -> bool:
    if _UTF8_AS_WINDOWS_1252.search(line) and not _UTF8_AS_WINDOWS_1252.search(source):
        return True
    forms = {
        word.encode(saved, "replace").decode(read, "replace")
        for word in _lost_words(line, source)
        for saved, read in _SAVED_AND_READ_AS
    }
    return any(form.strip("?") and form in line and form not in source for form in forms)


def _lost_words(line: str, source: str) -> list[str]:
    return [word for word in source.split() if not word.isascii() and word not in line]
