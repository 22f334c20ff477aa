"""The cells of an xlsx workbook.

openpyxl takes much of a check's two seconds to import, and can't be held to the limits on time and
memory. Only the text of the cells is needed, which is little work.
"""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from leaderboard.intake.archives import Zip
from leaderboard.intake.limits import (
    MAX_COLUMNS,
    MAX_LINES,
    MAX_VALUES,
    check_count,
    check_unpacked_size,
)
from leaderboard.intake.wording import name_candidates
from scoring.errors import InputError

Rows = list[list[str]]

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_COLUMN_LETTERS = re.compile(r"[A-Z]{1,3}")
_DAMAGED = "The workbook is damaged. Save it again as xlsx, or as CSV."


def read_sheet(archive: Zip, expected: int) -> Rows:
    """The rows of the one sheet that is long enough to hold the hypotheses, or of the longest."""
    try:
        sheets = _Workbook(archive).sheets()
    except (expat.ExpatError, LookupError, ValueError):
        raise InputError(_DAMAGED) from None
    heights = {name: sum(map(any, rows)) for name, rows in sheets.items()}
    if not any(heights.values()):
        raise InputError("The workbook is empty. Give it one row for each source line.")
    full = [name for name, height in heights.items() if height >= 0.9 * expected]
    if len(full) > 1:
        raise InputError(
            f"The workbook is ambiguous: the hypotheses could be on sheet {name_candidates(full)}. "
            "Keep only one of them."
        )
    return sheets[max(heights, key=heights.__getitem__)]


class _Workbook:
    def __init__(self, archive: Zip) -> None:
        self._archive = archive
        self._elements = self._attributes = self._cells = self._characters = 0

    def sheets(self) -> dict[str, Rows]:
        """The visible sheets, by name."""
        links = list(self._part("_rels/workbook.xml.rels"))
        targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
        strings = [
            _text(item)
            for link in links
            if link.attrib["Type"].endswith("/sharedStrings")
            for item in self._part(link.attrib["Target"])
        ]
        listed = _grandchildren(self._part("workbook.xml"), "sheets")
        check_count(len(listed), MAX_COLUMNS, "sheets")
        return {
            sheet.attrib["name"]: self._rows(self._part(targets[_link_id(sheet)]), strings)
            for sheet in listed
            if sheet.get("state", "visible") == "visible"
        }

    def _part(self, target: str) -> Element:
        content = self._archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
        self._elements += content.count(b"<") - content.count(b"</")
        self._attributes += content.count(b"=")
        check_count(max(self._elements, self._attributes), MAX_VALUES, "workbook elements")
        return _parse_xml(content)

    def _rows(self, sheet: Element, strings: Sequence[str]) -> Rows:
        rows: Rows = []
        number = 0
        for row in _grandchildren(sheet, "sheetData"):
            number = int(row.get("r", number + 1))
            if cells := _cells(row, strings):
                # Rows that were left empty are not stored, but may be empty hypotheses.
                check_count(number, MAX_LINES, "lines")
                self._cells += max(0, number - len(rows)) + len(cells)
                check_count(self._cells, MAX_VALUES, "cells")
                # Any number of cells can share one stored string.
                self._characters += sum(map(len, cells))
                check_unpacked_size(self._characters)
                rows += [[]] * (number - 1 - len(rows))
                rows.append(cells)
        return rows


def _parse_xml(content: bytes) -> Element:
    """Entities are refused and namespaces left as written, as both can expand without bound."""

    def refuse_entities(*_: object) -> None:
        raise InputError(_DAMAGED)

    builder = TreeBuilder()
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = refuse_entities
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.Parse(content, True)
    return builder.close()


def _grandchildren(root: Element, parent: str) -> list[Element]:
    return [element for child in root if _name(child) == parent for element in child]


def _link_id(sheet: Element) -> str:
    return next((value for key, value in sheet.items() if key.endswith(":id")), "")


def _cells(row: Element, strings: Sequence[str]) -> list[str]:
    cells: list[str] = []
    column = 0
    for cell in row:
        letters = _COLUMN_LETTERS.match(cell.get("r", ""))
        column = _column_number(letters[0]) if letters else column + 1
        if len(cell) and (text := _value(cell, strings)):
            check_count(column, MAX_COLUMNS, "columns")
            cells += [""] * (column - 1 - len(cells)) + [text]
    return cells


def _column_number(letters: str) -> int:
    return sum((ord(char) - ord("A") + 1) * 26**at for at, char in enumerate(reversed(letters)))


def _value(cell: Element, strings: Sequence[str]) -> str:
    parts = {_name(part): part for part in cell}
    if "is" in parts:
        return _text(parts["is"])
    if "v" in parts and (value := parts["v"].text):
        return strings[int(value)] if cell.get("t") == "s" else value
    # A script that writes a line beginning with "=" stores it as a formula with no result.
    return f"={parts['f'].text or ''}" if "f" in parts else ""


def _text(item: Element) -> str:
    """A string's runs of formatting, joined. Pronunciation guides are left out."""
    runs = [child for part in item for child in (part if _name(part) == "r" else [part])]
    text = "".join(run.text or "" for run in runs if _name(run) == "t")
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)


def _name(element: Element) -> str:
    return element.tag.rpartition(":")[2]
