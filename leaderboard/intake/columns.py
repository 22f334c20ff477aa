"""A table's columns, whichever format they came in, and what kind of cells each has."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from leaderboard.intake.limits import MAX_COLUMNS, MAX_VALUES, check_count
from scoring.text.field_names import Role, is_column_name, is_plain_target, roles_of
from scoring.text.likeness import RELATED, likeness, skeleton

Rows = Sequence[Sequence[str]]

_SAMPLED_CELLS = 200
_SEARCHED_ROWS = 20
_NOT_A_SENTENCE = re.compile(r"[\d\W]*|(?i:true|false)")
_NO_OUTPUT = re.compile(
    r"(?i)\W*(?:(?:none|null|nan|n/?a|todo)?\W*$|\w*error\b|time ?out|failed)|\D{0,9}\[+\d+,"
    r"|(?:<[^\s<>]+>\s*)+$"
)
_SYSTEM = re.compile(r"(?i)model|system|llm|pred|hyp|generat|tuned|gpt|t5|llama")
# 7, 7.0, 1,007 or dev-7.
_INDEX = re.compile(
    r"\s*([^\d\s]{0,30}|\S{0,30}[-_])(\d{1,9}|\d{1,3}(?:[,. \xa0]\d{3})+)(?:[.,]0+)?\s*"
)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Sequence[str]
    notes: Sequence[str] = ()
    """On how the cells were found in the file."""

    @cached_property
    def role(self) -> Role:
        return roles_of(self.name)[0]

    @property
    def names_a_system(self) -> bool:
        """As "model_label" and "predicted_edit" do, whatever else they say."""
        return bool(_SYSTEM.search(self.name.rpartition(".")[2]))

    @property
    def is_reference(self) -> bool:
        is_target = self.role is Role.TARGET and is_plain_target(self.name)
        return is_target or (self.role is Role.REFERENCE and not self.names_a_system)

    @cached_property
    def sample(self) -> list[str]:
        filled = [cell for cell in self.cells if cell and not cell.isspace()]
        return [cell[:2000] for cell in filled[:: len(filled) // _SAMPLED_CELLS + 1]]

    @property
    def is_void(self) -> bool:
        """Empty, or with only what a failed run leaves, or undecoded ids of tokens."""
        return all(map(_NO_OUTPUT.match, self.sample))

    @cached_property
    def holds_words(self) -> bool:
        return any(not _NOT_A_SENTENCE.fullmatch(cell) for cell in self.sample)

    @cached_property
    def holds_sentences(self) -> bool:
        wordy = sum(" " in cell and not _NOT_A_SENTENCE.fullmatch(cell) for cell in self.sample)
        return wordy > 0 and wordy >= len(self.sample) / 2

    @cached_property
    def holds_labels(self) -> bool:
        """Such as ids, scores or levels."""
        if self.holds_sentences or len(self.sample) < 2:
            return False
        are_numbered = all(re.search(r"\d", cell) for cell in self.sample)
        return are_numbered or (self.holds_words and not self.varies)

    @cached_property
    def varies(self) -> bool:
        """Sentences do, and labels such as a system's name don't."""
        return len(set(self.sample)) > len(self.sample) / 4

    @cached_property
    def indexes(self) -> list[int] | None:
        """The cells as numbers, if all are whole numbers with one prefix and hardly any repeats."""
        prefixes, numbers = set(), []
        for cell in self.cells:
            if len(cell) > 50 or not (match := _INDEX.fullmatch(cell)):
                return None
            prefixes.add(match[1])
            numbers.append(int(re.sub(r"\D", "", match[2])))
        return numbers if len(prefixes) == 1 and len(set(numbers)) >= 0.9 * len(numbers) else None

    def share_among(self, skeletons: set[str]) -> float:
        return sum(skeleton(cell) in skeletons for cell in self.sample) / len(self.sample)


def columns_of(rows: Rows, source: Sequence[str]) -> list[Column]:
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
    top = [[c for c in row[:MAX_COLUMNS] if c.strip()] for row in rows[: _SEARCHED_ROWS + 1]]
    whole_rows = [skeleton("".join(cells)) for cells in top]

    def likeness_to_first_line(*texts: str) -> float:
        return max(likeness(skeleton(text), skeleton(source[0])) for text in texts) if source else 0

    header, header_width = None, 0
    for at, cells in enumerate(top[:_SEARCHED_ROWS]):
        is_constant_output = len(cells) > 1 and whole_rows[at] in whole_rows[at + 1 : at + 2]
        if is_constant_output or likeness_to_first_line("".join(cells), *cells) > 0.8:
            break
        is_header = _are_short(cells, words=5) and any(map(is_column_name, cells))
        if is_header and len(cells) >= header_width:
            header, header_width = at, len(cells)
        elif header_width > 1 and len(cells) >= header_width:
            break
    if header is not None or not source:
        return header
    # Names that we don't know, such as pandas' "0" or a system's name, over a full set of rows.
    filled = [at for at, row in enumerate(rows) if "".join(row).strip()]
    if len(filled) <= len(source) or (at := filled[-len(source) - 1]) >= _SEARCHED_ROWS:
        return None
    has_data_begun = likeness_to_first_line("", *chain(*top[: at + 1])) > RELATED
    return at if _are_short(top[at], words=3) and not has_data_begun else None


def _are_short(cells: Sequence[str], words: int) -> bool:
    return all(len(cell.split(maxsplit=words)) <= words for cell in cells)


def _without_blank_rows(rows: Rows, expected: int) -> Rows:
    """Blank rows are layout, unless it takes them, as empty hypotheses, to make up the count."""
    filled = [at for at, row in enumerate(rows) if "".join(row).strip()]
    if filled and len(filled) < expected <= len(rows) and filled[-1] < expected:
        return rows[:expected]
    return [rows[at] for at in filled]
