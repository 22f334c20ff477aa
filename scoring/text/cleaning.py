"""From lines as a pipeline wrote them to the hypotheses alone, for files and for lists alike."""

import operator
import re
from collections.abc import Sequence

from scoring.errors import InputError
from scoring.text.alignment import check_order
from scoring.text.garbling import refuse_garbled, restore_lost_letters
from scoring.text.oddities import lines_where
from scoring.text.typography import clean
from scoring.text.wording import name_lines
from scoring.text.wrappers import unwrap

_SURROGATE = re.compile("[\ud800-\udfff]")
# Splitting such a line into words would take ten times its size, and a file's is refused anyway.
_RUNAWAY_CHARACTERS = 100_000


def clean_output(
    lines: Sequence[str], source: Sequence[str], *, is_windows_1252: bool = False
) -> tuple[list[str], list[str]]:
    """The lines without what a pipeline added, and notes on that. A poor output is not refused.

    Raises InputError for what can't be removed, lines in the wrong place, and garbled words.
    With the wrong number of lines, little can be told, and the refusal is left to the caller.
    """
    unwrapped, notes = unwrap(lines, source)
    lines = sent = clean_lines(unwrapped)
    if len(lines) != len(source):
        return sent, notes
    check_order(lines, source)
    if is_windows_1252:
        lines = list(map(restore_lost_letters, lines, source))
        notes.append("The file is not UTF-8, and was read as Windows-1252.")
        if restored := lines_where(operator.ne, lines, sent):
            notes.append(f"Put back letters that were saved as '?' on {name_lines(restored)}.")
    refuse_garbled(lines, source)
    return lines, notes


def clean_lines(lines: Sequence[str]) -> list[str]:
    """With single spaces and composed accents."""
    for number, line in enumerate(lines, start=1):
        if not line.isascii() and _SURROGATE.search(line):
            raise InputError(f"Line {number} has half of a Unicode character. Remove it.")
    return [line if len(line) > _RUNAWAY_CHARACTERS else clean(line) for line in lines]
