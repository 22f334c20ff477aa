"""CSV and TSV, and telling them from plain text that is full of commas, tabs and quotes."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from leaderboard.intake.headers import is_column_name
from leaderboard.intake.likeness import RELATED, mean_likeness
from leaderboard.intake.limits import MAX_COLUMNS, MAX_LINE_CHARACTERS, MAX_VALUES, check_count
from leaderboard.intake.lines import each_line
from leaderboard.intake.row_order import parse_indexes
from leaderboard.intake.table import (
    HEADER_SEARCH_ROWS,
    Column,
    columns_of,
    find_header,
    find_source_column,
)
from scoring.errors import InputError

Rows = list[list[str]]

_DELIMITERS = "\t,;|"
_SAMPLED_CHARACTERS = 100_000
_SAMPLED_ROWS = 100
_QUOTED_CELL = re.compile(r'"(?:[^"]++|"")*+"')
_EXCEL_HINT = re.compile(r'\A"?sep=.?"?\n')


def find_table(text: str, source: Sequence[str]) -> list[Column] | None:
    """The table in `text`, or None if it is plain text. Its name has no say in this."""
    text = _EXCEL_HINT.sub("", text)
    samples = {delimiter: _sample(text, delimiter) for delimiter in _DELIMITERS}
    headers = [
        (sum(map(is_column_name, sample[header])), header, delimiter)
        for delimiter, sample in samples.items()
        if (header := find_header(sample, source)) is not None
        and _heads_columns(sample[header], sample[header + 1 :])
    ]
    if headers:
        _, header, delimiter = max(headers)
        return _read_under_header(text, delimiter, header, source)
    for delimiter, sample in samples.items():
        if _is_regular(sample, delimiter) and (columns := _read_headless(text, delimiter, source)):
            return columns
    return _read_single_column(text, source)


def _sample(text: str, delimiter: str) -> Rows:
    start = io.StringIO(text[:_SAMPLED_CHARACTERS])
    if _is_unquoted_tsv(text, delimiter):
        return [line.rstrip("\n").split(delimiter) for line in islice(start, _SAMPLED_ROWS)]
    rows = list(islice(csv.reader(start, delimiter=delimiter), _SAMPLED_ROWS))
    return rows[:-1] if len(text) > _SAMPLED_CHARACTERS and len(rows) > 1 else rows


def _is_unquoted_tsv(text: str, delimiter: str) -> bool:
    """Most TSV is joined with tabs and no quoting, so that a cell's opening quote is just text."""
    if delimiter in ",;" or '""' in text:
        return False
    return text.startswith('" ') or '\n" ' in text or f'{delimiter}" ' in text


def _heads_columns(names: Sequence[str], body: Rows) -> bool:
    filled = [row for row in body if any(row)]
    has_columns = sum(len(row) > 1 for row in filled) >= 0.7 * len(filled)
    named = [name for name in names if name.strip()]
    return len(names) > 1 and has_columns and any(map(is_column_name, named))


def _is_regular(sample: Rows, delimiter: str) -> bool:
    rows = [row for row in sample if any(row)]
    if not rows:
        return False
    width, count = Counter(map(len, rows)).most_common(1)[0]
    # Prose has a space after its commas, and a CSV writer puts none there.
    spaced = sum(len(row) > 1 and row[1].startswith(" ") for row in rows)
    is_prose = delimiter != "\t" and spaced > len(rows) / 2
    return 1 < width <= MAX_COLUMNS and count >= 0.75 * len(rows) and not is_prose


def _read_under_header(
    text: str, delimiter: str, header: int, source: Sequence[str]
) -> list[Column]:
    rows = _parse(text, delimiter)
    _check_width(rows, len(rows[header]) if header < len(rows) else MAX_COLUMNS, header, delimiter)
    return columns_of(rows, source)


def _read_headless(text: str, delimiter: str, source: Sequence[str]) -> list[Column] | None:
    """The columns, if one of them is an index or the source, or follows the source by itself."""
    if text.count(delimiter) > MAX_VALUES:
        return None
    try:
        rows = _parse(text, delimiter)
    except InputError:
        return None
    columns = [column for column in columns_of(rows, source) if column.sample]
    if len(columns) < 2:
        return None
    has_index = any(parse_indexes(column.cells) for column in columns) and len(columns[0].cells) > 1
    if not (has_index or find_source_column(columns, source)):
        whole = mean_likeness([" ".join(row) for row in rows if any(row)], source)
        if max(mean_likeness(column.cells, source) for column in columns) <= max(
            RELATED, whole + 0.02
        ):
            return None
    usual_width = Counter(filter(None, map(len, rows))).most_common(1)[0][0]
    _check_width(rows, usual_width, 0, delimiter)
    return columns


def _check_width(rows: Rows, width: int, start: int, delimiter: str) -> None:
    """A row that spills over would lose the end of its sentence."""
    for number, row in enumerate(rows[start:], start=start + 1):
        if "".join(row[width:]).strip():
            raise InputError(
                f"Row {number} has {len(row)} cells, but the table has {width} columns. "
                f"Put double quotes around each cell with {delimiter!r} in it."
            )


def _read_single_column(text: str, source: Sequence[str]) -> list[Column] | None:
    lines = text.removesuffix("\n").split("\n")
    if len(lines) > 2 * len(source) + HEADER_SEARCH_ROWS:
        return None
    rows = [[line] for line in lines]
    if is_quoted := _is_quoted_column(text, lines, source):
        rows = [[" ".join(row)] for row in _parse(text, "\0")]
    if _has_column_name(rows, source):
        return columns_of(rows, source)
    if is_quoted:
        cells = [row[0] for row in rows]
        return [Column("", cells)] if len(rows) == len(source) else columns_of(rows, source)
    return None


def _has_column_name(rows: Rows, source: Sequence[str]) -> bool:
    """A line like "Answer" is a hypothesis, unless it comes first or leaves the right count."""
    header = find_header(rows, source)
    filled = [at for at, row in enumerate(rows) if row[0].strip()]
    if header is None or not is_column_name(rows[header][0]):
        return False
    if len(source) in (len(filled), filled[-1] + 1):
        return False
    rows_below = (sum(at > header for at in filled), filled[-1] - header)
    return header == filled[0] or len(source) in rows_below


def _is_quoted_column(text: str, lines: Sequence[str], source: Sequence[str]) -> bool:
    """Whether all the quotes are a CSV writer's: around whole cells, and doubled inside them."""
    if not 0 < text.count('"') <= MAX_VALUES:
        return False
    cells = []
    for match in _QUOTED_CELL.finditer(text):
        before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
        if before not in ("", "\n") or after not in ("", "\n"):
            return False
        cells.append(match[0][1:-1])
    quotes_every_cell = len(cells) >= sum(map(bool, lines)) - 1 > 0
    if not quotes_every_cell and not all(re.search('[,;"\t\n]|^$', cell) for cell in cells):
        return False
    # Sentences can be quotations too: tokenised ones show it by their spaces, others by the source.
    unspaced = sum(not cell.startswith(" ") for cell in cells)
    return '""' in text or unspaced > sum(line.startswith(('"', "“")) for line in source)


def _parse(text: str, delimiter: str) -> Rows:
    check_count(text.count(delimiter), 2 * MAX_VALUES, "cells")
    if not _is_unquoted_tsv(text, delimiter):
        reader = csv.reader(each_line(text), delimiter=delimiter, strict=True)
        rows: Rows = []
        try:
            rows.extend(reader)
        except csv.Error:
            if delimiter in ",;\0":
                raise InputError(
                    f"Row {len(rows) + 1} of the table has a quote that is not closed, or a cell "
                    f"far over the limit of {MAX_LINE_CHARACTERS:,} characters. "
                    "Write the file with a CSV writer, which doubles the quotes inside a cell."
                ) from None
        else:
            return rows
    return [line.rstrip("\n").split(delimiter) for line in each_line(text)]
