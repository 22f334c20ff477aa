"""CSV and TSV, and telling them from plain text that is full of commas, tabs and quotes.

A delimiter makes a table only if it fits nearly every line.
"""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from leaderboard.intake.columns import Column, Rows, columns_of, find_header
from leaderboard.intake.limits import MAX_COLUMNS, MAX_LINE_CHARACTERS, MAX_VALUES, check_count
from scoring.errors import InputError
from scoring.text.field_names import is_column_name
from scoring.text.likeness import RELATED, mean_likeness, skeleton

_EXCEL_HINT = re.compile(r'\A"?sep=.?"?\n')
_LINE = re.compile(r".*\n|.+")
_QUOTED_CELL = re.compile(r'(?m)^"((?:[^"]++|"")*+)"$')


def delimited_columns(text: str, source: Sequence[str]) -> list[Column] | None:
    """The table in `text`, or None if it is plain text."""
    text = _EXCEL_HINT.sub("", text)
    # The bars of a chat model's "<|end|>" part no columns.
    marks = "\t,;" if "<|" in text else "\t,;|"
    too_few = min(len(source), text.count("\n")) // 2
    splits = [_Split(text, mark, source) for mark in marks if text.count(mark) > too_few]
    if headed := [split for split in splits if split.known_names]:
        return max(headed, key=lambda split: split.known_names).under_header()
    headless = filter(None, (split.headless() for split in splits))
    return next(headless, None) or _single_column(text, source)


class _Split:
    """The text as it would be if this were its delimiter."""

    def __init__(self, text: str, delimiter: str, source: Sequence[str]) -> None:
        check_count(text.count(delimiter), 2 * MAX_VALUES, "cells")
        self._delimiter, self._source = delimiter, source
        self._rows, self._broken_row = _parse(text, delimiter)
        self._header = find_header(self._rows, source)
        self._names = [] if self._header is None else self._rows[self._header][: MAX_COLUMNS + 1]
        self._body = [row for row in self._rows[(self._header or 0) :] if any(row)]
        self._fit = sum(len(row) > 1 for row in self._body) / max(1, len(self._body))
        is_headed = len(self._names) > 1 and self._fit >= 0.7
        self.known_names = sum(map(is_column_name, self._names)) if is_headed else 0

    def under_header(self) -> list[Column] | None:
        if fault := self._fault(len(self._names)):
            if self._fit < 0.9 or self._is_prose():
                return None
            raise InputError(fault)
        return columns_of(self._rows, self._source)

    def headless(self) -> list[Column] | None:
        [(width, count)] = Counter(map(len, self._body)).most_common(1) or [(0, 0)]
        if not 1 < width <= MAX_COLUMNS or count < 0.75 * len(self._body) or self._is_prose():
            return None
        columns = columns_of(self._rows, self._source)
        filled = [column for column in columns if column.sample]
        if len(filled) < 2 or not self._belong_apart(filled):
            return None
        if fault := self._fault(width):
            raise InputError(fault)
        return columns

    def _belong_apart(self, columns: Sequence[Column]) -> bool:
        """Whether they are more than the pieces of a sentence."""
        sentences = [column.cells for column in columns if column.holds_sentences][:5]
        whole = mean_likeness([" ".join(row) for row in self._body], self._source)
        alone = max(mean_likeness(column.cells, self._source) for column in columns)
        known = set(map(skeleton, self._source))
        return (
            alone > max(RELATED, whole + 0.02)
            or any(column.share_among(known) >= 0.9 for column in columns)
            or (any(c.holds_labels for c in columns) and any(c.varies for c in columns))
            or any(mean_likeness(*pair) > RELATED for pair in combinations(sentences, 2))
        )

    def _is_prose(self) -> bool:
        """Prose has a space after its commas, and a CSV writer puts none there."""
        spaced = sum(len(row) > 1 and row[1].startswith(" ") for row in self._body)
        return self._delimiter != "\t" and spaced > len(self._body) / 2

    def _fault(self, width: int) -> str:
        """Either fault would lose a part of some sentence. Tabs and bars need no quoting."""
        if self._broken_row and self._delimiter in ",;":
            return (
                f"Row {self._broken_row} of the table has a quote that is not closed, or a cell "
                f"far over the limit of {MAX_LINE_CHARACTERS:,} characters. "
                "Write the file with a CSV writer, which doubles the quotes inside a cell."
            )
        for at, row in enumerate(self._rows):
            if at >= (self._header or 0) and "".join(row[width:]).strip():
                return (
                    f"Row {at + 1} has {len(row)} cells, but the table has {width} columns. "
                    f"Put double quotes around each cell with {self._delimiter!r} in it."
                )
        return ""


def _parse(text: str, delimiter: str) -> tuple[Rows, int]:
    """The rows. If CSV's quoting breaks, quotes are text, and the row that broke it is given."""
    rows: list[list[str]] = []
    # Most TSV is joined with tabs and no quoting, so that a cell's opening quote is just text.
    has_open_quote = text.startswith('" ') or '\n" ' in text or f'{delimiter}" ' in text
    if delimiter not in "\t|" or '""' in text or not has_open_quote:
        try:
            lines = (match[0] for match in _LINE.finditer(text))  # with no second copy in memory
            rows.extend(csv.reader(lines, delimiter=delimiter, strict=True))
            return rows, 0
        except csv.Error:
            pass
    return [line.split(delimiter) for line in text.removesuffix("\n").split("\n")], len(rows) + 1


def _single_column(text: str, source: Sequence[str]) -> list[Column] | None:
    """One column is a table only if it has a name, or a CSV writer's quotes."""
    rows, broken_row = _parse(text, "\0") if _is_quoted(text, source) else ([], 1)
    if broken_row:
        rows = [[line] for line in text.removesuffix("\n").split("\n")]
    if _has_column_name(rows, source):
        return columns_of(rows, source)
    if broken_row:
        return None
    if len(rows) == len(source):
        return [Column("", ["".join(row) for row in rows])]
    columns = columns_of(rows, source)
    fits = any(len(column.cells) == len(source) for column in columns) if source else '""' in text
    return columns if fits else None


def _has_column_name(rows: Rows, source: Sequence[str]) -> bool:
    """A line like "Answer" is a hypothesis, unless it comes first or leaves the right count."""
    header = find_header(rows, source)
    if header is None or not is_column_name(name := rows[header][0]):
        return False
    filled = [at for at, row in enumerate(rows) if "".join(row).strip()]
    if len(source) in (len(filled), filled[-1] + 1):
        return False
    if source and len(source) in (sum(at > header for at in filled), filled[-1] - header):
        return True
    return header == filled[0] and name.isidentifier() and (bool(source) or name.islower())


def _is_quoted(text: str, source: Sequence[str]) -> bool:
    """Whether all the quotes are a CSV writer's: around whole cells, and doubled inside them."""
    if not 0 < text.count('"') <= MAX_VALUES or '"' in _QUOTED_CELL.sub("", text):
        return False
    cells = _QUOTED_CELL.findall(text)
    quotes_every_cell = len(cells) >= sum(map(bool, text.split("\n"))) - 1 > 0
    if not quotes_every_cell and not all(re.search('[,;"\t\n]|^$', cell) for cell in cells):
        return False
    # Sentences can be quotations too: tokenised ones show it by their spaces, others by the source.
    unspaced = sum(not cell.startswith(" ") for cell in cells)
    return '""' in text or unspaced > sum(line.startswith(('"', "“")) for line in source)
