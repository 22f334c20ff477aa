"""From a file's bytes to its columns, whatever its format. Plain text is one column.

The source helps to tell formats apart. It is empty when the file is itself a source.
"""

import re
from collections.abc import Sequence

from leaderboard.intake.archives import Zip, unpack
from leaderboard.intake.columns import Column, columns_of
from leaderboard.intake.formats.delimited import delimited_columns
from leaderboard.intake.formats.json_tables import json_columns, looks_like_json
from leaderboard.intake.formats.m2_files import looks_like_m2, m2_columns
from leaderboard.intake.formats.plain_text import text_column, unify_line_ends
from leaderboard.intake.limits import MAX_UPLOAD_BYTES, check_bytes
from scoring.errors import InputError
from scoring.text.decoding import decode

_FENCE = re.compile(r"\s*```\w{0,20} *\n")
_FAIRSEQ_SOURCE = re.compile(r"^S-\d+\t", re.MULTILINE)


def read_columns(content: bytes, source: Sequence[str]) -> list[Column]:
    check_bytes(len(content), MAX_UPLOAD_BYTES)
    unpacked = unpack(content)
    if isinstance(unpacked, Zip):
        from leaderboard.intake.formats.workbook import read_sheet  # slow to import

        return columns_of(read_sheet(unpacked, len(source)), source)
    text = decode(unpacked)
    if not text or text.isspace():
        raise InputError("The file is empty. Check that it was saved, and send it again.")
    del unpacked  # up to 20 MB that the rest has no use for
    text = _unfenced(unify_line_ends(text, len(source)))
    if looks_like_m2(text, source):
        return m2_columns(text, source)
    if source and (log := _fairseq_column(text)):
        return [log]
    if looks_like_json(text):
        return json_columns(text, source)
    return delimited_columns(text, source) or [text_column(text, len(source))]


def _unfenced(text: str) -> str:
    """The text inside a Markdown code block that is the whole file, as copied from a chat."""
    opening = _FENCE.match(text)
    if not opening or not (rest := text.rstrip()).endswith("\n```"):
        return text
    return rest[opening.end() : -len("```")]


def _fairseq_column(text: str) -> Column | None:
    """Its D- lines are its H- lines with the subwords joined. Both come in order of length."""
    for kind in "DH" if _FAIRSEQ_SOURCE.search(text) else "":
        if found := re.findall(rf"(?m)^{kind}-(\d{{1,9}})\t[^\t\n]*\t?(.*)", text):
            lines = [line for _, line in sorted(found, key=lambda row: int(row[0]))]
            note = f"Took the {kind}- lines of a fairseq log, in the order of their numbers."
            return Column("", lines, [note])
    return None
