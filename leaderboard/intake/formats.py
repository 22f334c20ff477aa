"""Finding out from a file's content what format it is in, and reading its lines."""

import re
from collections.abc import Sequence

from leaderboard.intake.archives import Zip, unpack
from leaderboard.intake.decoding import decode
from leaderboard.intake.delimited import find_table
from leaderboard.intake.json_tables import json_columns, looks_like_json
from leaderboard.intake.likeness import RELATED, mean_likeness
from leaderboard.intake.limits import check_upload_size
from leaderboard.intake.lines import split_lines, unify_line_ends
from leaderboard.intake.m2_files import looks_like_m2, m2_columns, read_sentences
from leaderboard.intake.table import Reading, columns_of, read_table
from leaderboard.intake.workbook import read_sheet
from scoring.errors import InputError

_FENCE = re.compile(r"\s*```\w{0,20} *\n")


def read_lines(content: bytes, source: Sequence[str], column: str | None) -> tuple[Reading, bool]:
    """The reading, and whether the file was in Windows-1252."""
    check_upload_size(len(content))
    unpacked = unpack(content)
    if isinstance(unpacked, Zip):
        return read_table(
            columns_of(read_sheet(unpacked, len(source)), source), source, column
        ), False
    text, is_windows_1252 = decode(unpacked)
    del unpacked  # up to 20 MB that the rest has no use for
    text = unify_line_ends(text, len(source))
    return _read_text(text, source, column), is_windows_1252


def read_source_lines(content: bytes) -> Sequence[str]:
    check_upload_size(len(content))
    unpacked = unpack(content)
    if isinstance(unpacked, Zip):
        raise InputError("The source is a workbook. Save it as plain text or M2.")
    text = unify_line_ends(decode(unpacked).text, expected=None)
    if looks_like_m2(text):
        return [sentence.source for sentence in read_sentences(text)]
    return split_lines(text, expected=None)[0]


def _read_text(text: str, source: Sequence[str], column: str | None) -> Reading:
    text = _unfenced(text)
    if looks_like_m2(text, source):
        return read_table(m2_columns(text, len(source)), source, column)
    try:
        columns = json_columns(text, source) if looks_like_json(text) else find_table(text, source)
    except InputError:
        if not _is_plain_after_all(text, source):
            raise
        columns = None
    if columns is None:
        return Reading(*split_lines(text, len(source)))
    return read_table(columns, source, column)


def _unfenced(text: str) -> str:
    """The text inside a Markdown code block that is the whole file, as copied from a chat."""
    opening = _FENCE.match(text)
    if not opening or not (rest := text.rstrip()).endswith("\n```"):
        return text
    return rest[opening.end() : -len("```")]


def _is_plain_after_all(text: str, source: Sequence[str]) -> bool:
    """Whether a file that only opens like JSON or a table follows the source as it stands."""
    lines, _ = split_lines(text, len(source))
    if len(lines) != len(source):
        return False
    opens_so_throughout = sum(line.startswith(("{", "[")) for line in lines) > len(lines) / 2
    return not opens_so_throughout and mean_likeness(lines, source) > (1 + RELATED) / 2
