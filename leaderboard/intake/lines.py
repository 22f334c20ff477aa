"""Where lines end, and which blank ones count.

`expected` is the source's number of lines, or 0 when the file is itself a source.
"""

import re
from collections.abc import Iterator, Sequence

from leaderboard.intake.limits import MAX_LINES, check_count
from scoring.text.wording import name_lines

_LINE = re.compile(r".*\n|.+")


def unify_line_ends(text: str, expected: int) -> str:
    """The text with LF ends. A CR is an end only in a file that uses it so, else a stray."""
    text = text.replace("\r\n", "\n")
    feeds, returns = text.count("\n"), text.count("\r")
    returns_end_lines = feeds < min(expected - 1, 10 * returns) if expected else feeds < returns
    check_count(feeds + returns * returns_end_lines, MAX_LINES, "lines")
    return text.replace("\r", "\n" if returns_end_lines else " ")


def each_line(text: str) -> Iterator[str]:
    """The lines with their ends, without a second copy of the text in memory."""
    return (match[0] for match in _LINE.finditer(text))


def split_lines(text: str, expected: int) -> tuple[list[str], list[str]]:
    """The lines without blank ones that are only layout, and notes on any that were in doubt."""
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    blank = [not line or line.isspace() for line in lines]
    if len(lines) != expected and _is_double_spaced(blank, expected):
        lines, blank = lines[::2], blank[::2]
    filled = len(blank) - blank[::-1].index(False) if False in blank else 0
    if not expected or len(lines) < expected:
        return lines[:filled], []
    if filled <= expected and (blank.count(False) < expected or filled == expected):
        return lines[:expected], []
    if blank.count(False) != expected:
        return lines[:filled], []
    skipped = [number for number, empty in enumerate(blank[:filled], start=1) if empty]
    note = f"Skipped blank {name_lines(skipped)} of the file; the rest match the source in number."
    return [line for line, empty in zip(lines, blank, strict=True) if not empty], [note]


def _is_double_spaced(blank: Sequence[bool], expected: int) -> bool:
    if not all(blank[1::2]) or blank.count(False) < 2:
        return False
    # In a handful of lines, one empty hypothesis makes the same pattern.
    return not expected or len(blank) >= 2 * expected - 1 or blank.count(False) > 5
