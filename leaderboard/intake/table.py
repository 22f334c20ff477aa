"""Rows and columns, whichever format they came in, and the choice of the hypothesis column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from leaderboard.intake.headers import Role, is_column_name, role_of
from leaderboard.intake.likeness import RELATED, likeness, skeleton
from leaderboard.intake.limits import MAX_COLUMNS, MAX_VALUES, check_count
from leaderboard.intake.row_order import order_rows, parse_indexes
from leaderboard.intake.wording import name_candidates
from scoring.errors import InputError

HEADER_SEARCH_ROWS = 20
_SAMPLED_CELLS = 200
_NOT_A_SENTENCE = re.compile(r"[\d\W]*|(?i:true|false)")


@dataclass(frozen=True)
class Reading:
    """A file's lines in the source's order, and notes on the choices made in reading it."""

    lines: Sequence[str]
    notes: Sequence[str] = ()
    column: str | None = None
    other_columns: tuple[str, ...] = ()


class ColumnError(InputError):
    """The sender has to say which of `columns` holds the hypotheses."""

    def __init__(self, message: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.columns = tuple(columns)


@dataclass(frozen=True)
class Column:
    name: str
    cells: Sequence[str]

    @cached_property
    def role(self) -> Role:
        return role_of(self.name)

    @cached_property
    def sample(self) -> list[str]:
        filled = [cell for cell in self.cells if cell and not cell.isspace()]
        return [cell[:2000] for cell in filled[:: len(filled) // _SAMPLED_CELLS + 1]]

    @cached_property
    def holds_words(self) -> bool:
        return any(not _NOT_A_SENTENCE.fullmatch(cell) for cell in self.sample)

    @cached_property
    def holds_sentences(self) -> bool:
        wordy = sum(" " in cell and not _NOT_A_SENTENCE.fullmatch(cell) for cell in self.sample)
        return wordy > 0 and wordy >= len(self.sample) / 2

    @cached_property
    def varies(self) -> bool:
        """Sentences do, and labels such as a system's name don't."""
        return len(set(self.sample)) > len(self.sample) / 4


def columns_of(rows: Sequence[Sequence[str]], source: Sequence[str]) -> list[Column]:
    """The columns under the header, if there is one, without titles and empty rows."""
    header = find_header(rows, source)
    names = rows[header] if header is not None else ()
    body = _without_blank_rows(rows[0 if header is None else header + 1 :], len(source))
    width = max(map(len, (names, *body)))
    check_count(width, MAX_COLUMNS, "columns")
    check_count(width * len(body), MAX_VALUES, "cells")
    return [
        Column(
            names[at].strip() if at < len(names) else "",
            [row[at] if at < len(row) else "" for row in body],
        )
        for at in range(width)
    ]


def find_header(rows: Sequence[Sequence[str]], source: Sequence[str]) -> int | None:
    """The last row of names before the first row of data."""
    top = [[cell for cell in row if cell.strip()] for row in rows[: HEADER_SEARCH_ROWS + 1]]
    whole_rows = [skeleton("".join(cells)) for cells in top]
    first_line = skeleton(source[0])
    header, header_width = None, 0
    for at, cells in enumerate(top[:HEADER_SEARCH_ROWS]):
        if any(
            likeness(text, first_line) > 0.8
            for text in (whole_rows[at], *map(skeleton, cells[:MAX_COLUMNS]))
        ):
            break
        if len(cells) > 1 and whole_rows[at] in whole_rows[at + 1 : at + 2]:
            break  # constant output
        if _is_header(cells) and len(cells) >= header_width:
            header, header_width = at, len(cells)
        elif header_width > 1 and len(cells) >= header_width:
            break
    if header is not None:
        return header
    # Names that we don't know, such as pandas' "0" or a system's name, over a full set of rows.
    filled = [at for at, row in enumerate(rows) if "".join(row).strip()]
    if len(filled) > len(source) and (at := filled[-len(source) - 1]) < HEADER_SEARCH_ROWS:
        names = top[at]
        is_data = any(likeness(skeleton(cell), first_line) > RELATED for cell in names)
        if not is_data and all(len(cell.split(maxsplit=3)) <= 3 for cell in names):
            return at
    return None


def _is_header(cells: Sequence[str]) -> bool:
    return any(map(is_column_name, cells[:MAX_COLUMNS])) and all(
        len(cell.split(maxsplit=5)) <= 5 for cell in cells
    )


def _without_blank_rows(rows: Sequence[Sequence[str]], expected: int) -> Sequence[Sequence[str]]:
    """Blank rows are layout, unless it takes them, as empty hypotheses, to make up the count."""
    filled = [at for at, row in enumerate(rows) if "".join(row).strip()]
    if filled and len(filled) < expected <= len(rows) and filled[-1] < expected:
        return rows[:expected]
    return [rows[at] for at in filled]


def read_table(columns: Sequence[Column], source: Sequence[str], wanted: str | None) -> Reading:
    if not any(column.sample for column in columns):
        raise InputError("The table is empty. Give it one row for each source line.")
    source_column = find_source_column(columns, source)
    offered = {_label(c, columns): c for c in columns if c.holds_sentences}
    if wanted and wanted not in offered:
        raise ColumnError(f"The table has no column {name_candidates([wanted])}.", list(offered))
    chosen = offered[wanted] if wanted else _choose_hypotheses(columns, source_column)
    others = [column for column in columns if column is not chosen]
    indexes = [numbers for column in others if (numbers := parse_indexes(column.cells))]
    sources = source_column.cells if source_column and source_column is not chosen else None
    order = order_rows(chosen.cells, indexes, sources, source)
    notes = []
    if _was_a_guess(chosen, [column for column in others if column.holds_sentences], source_column):
        notes.append(f"Took the hypotheses from {name_candidates([_label(chosen, columns)])}.")
    if order != sorted(order):
        notes.append("Put the rows in the source's order.")
    name = _label(chosen, columns) if len(columns) > 1 else None
    rest = tuple(label for label, c in offered.items() if c not in (chosen, source_column))
    return Reading([chosen.cells[row] for row in order], notes, name, rest)


def _was_a_guess(chosen: Column, passed_over: Sequence[Column], source: Column | None) -> bool:
    if chosen.role is not Role.HYPOTHESIS:
        return bool(passed_over)
    # A "correction" may be the reference, beside a column that is named after the system.
    return any(c.role is Role.UNKNOWN and c.varies and c is not source for c in passed_over)


def find_source_column(columns: Sequence[Column], source: Sequence[str]) -> Column | None:
    named = [column for column in columns if column.role is Role.SOURCE and column.holds_sentences]
    if len(named) == 1:
        return named[0]
    unnamed = [c for c in columns if c.role in (Role.TEXT, Role.UNKNOWN) and c.holds_words]
    if not named and not unnamed:
        return None
    known = set(map(skeleton, source))
    exact = set(source)

    def share_known(column: Column) -> tuple[float, int]:
        found = sum(skeleton(cell) in known for cell in column.sample)
        return found / len(column.sample), sum(cell in exact for cell in column.cells)

    best = max(named or unnamed, key=share_known)
    return best if share_known(best)[0] >= 0.9 else None


def _choose_hypotheses(columns: Sequence[Column], source_column: Column | None) -> Column:
    others = [column for column in columns if column is not source_column and column.holds_words]
    named = [column for column in others if column.role is Role.HYPOTHESIS]
    unnamed = [column for column in others if column.role in (Role.TEXT, Role.UNKNOWN)]
    if (
        any(column.role is Role.HYPOTHESIS and not column.sample for column in columns)
        and not named
    ):
        raise InputError("The column of hypotheses is empty. Fill it in, and send the file again.")
    candidates = _likeliest(named or unnamed)
    if named and not any(column.holds_sentences for column in named):
        # A "result" may be "success", with the hypotheses under a name that we don't know.
        candidates += [column for column in unnamed if column.holds_sentences and column.varies]
    if not named and source_column and source_column.role is not Role.SOURCE:
        # Without sentences beside it, what looks like the source may be a system that does little.
        candidates += [] if any(c.holds_sentences for c in candidates) else [source_column]
    if candidates and all(column.cells == candidates[0].cells for column in candidates):
        return candidates[0]
    problem = "more than one column that could be" if candidates else "no column that looks like"
    labels = name_candidates([_label(column, columns) for column in candidates or columns])
    raise ColumnError(
        f"The table is ambiguous: it has {problem} the hypotheses, among {labels}. "
        "Name exactly one column 'hypothesis', and remove other systems' output.",
        [_label(column, columns) for column in candidates or columns],
    )


def _likeliest(columns: Sequence[Column]) -> list[Column]:
    texts = [column for column in columns if not parse_indexes(column.cells)]
    sentences = [column for column in texts if column.holds_sentences]
    return [column for column in sentences if column.varies] or sentences or texts


def _label(column: Column, columns: Sequence[Column]) -> str:
    position = next(at for at, other in enumerate(columns, start=1) if other is column)
    return column.name or f"column {position}"
