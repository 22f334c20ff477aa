"""The cells of an xlsx workbook, read by openpyxl within the limits.

`load_workbook` can't be held to them: it reads styles and charts, and reads a sheet twice. So this
calls only the steps of it that lead to the cells.
"""

import io
import re
from collections.abc import Iterator
from typing import Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from leaderboard.intake.archives import Zip
from leaderboard.intake.columns import Rows
from leaderboard.intake.limits import MAX_COLUMNS, MAX_LINES, MAX_VALUES, check_bytes, check_count
from scoring.errors import InputError
from scoring.text.wording import name_candidates

# An XML parser expands entities, and repeats a namespace at every element. UTF-16 would hide both.
_EXPANDS = re.compile(rb"""\0|<!DOCTYPE|xmlns(?:[^=]{200}|[^=]*=\s*(?:"[^"]{200}|'[^']{200}))""")
# Excel's "Strict Open XML" differs in its namespaces, which openpyxl doesn't know.
_STRICT = re.compile(rb"purl\.oclc\.org/ooxml/(\w+)/")


def read_sheet(archive: Zip, expected: int) -> Rows:
    """The rows of the one sheet that is long enough to hold the hypotheses, or of the longest."""
    try:
        sheets = dict(_Workbook(archive).sheets())
    except InputError:
        raise
    except Exception:  # openpyxl has no error of its own for a damaged file
        raise InputError("The workbook is damaged. Save it again as xlsx, or as CSV.") from None
    heights = {name: sum(map(any, rows)) for name, rows in sheets.items()}
    if not any(heights.values()):
        raise InputError("The workbook is empty. Give it one row for each source line.")
    enough = 0.9 * (expected or max(heights.values()))
    if len(full := [name for name, height in heights.items() if height >= enough]) > 1:
        raise InputError(
            f"The workbook is ambiguous: the sentences could be on sheet {name_candidates(full)}. "
            "Keep only one of them."
        )
    return sheets[max(heights, key=heights.__getitem__)]


class _Workbook:
    """Stands in for openpyxl's zip file, so that all that it reads is counted first."""

    def __init__(self, archive: Zip) -> None:
        self._archive = archive
        self._elements = self._attributes = self._cells = self._characters = 0

    def sheets(self) -> Iterator[tuple[str, Rows]]:
        reader: Any = ExcelReader(self._archive.file.fp, keep_links=False)  # type: ignore[arg-type]
        reader.archive = self
        reader.read_manifest()
        reader.read_strings()
        reader.read_workbook()
        for sheet, link in reader.parser.find_sheets():
            if sheet.state == "visible":
                parser = _Parser(self.open(link.target), reader.shared_strings, data_only=True)
                yield sheet.name, self._rows(parser)

    def read(self, name: str) -> bytes:
        part = self._archive.read(name)
        self._elements += part.count(b"<") - part.count(b"</")
        self._attributes += part.count(b"=")
        check_count(max(self._elements, self._attributes), MAX_VALUES, "workbook elements")
        if _EXPANDS.search(part):
            raise ValueError(name)
        return _STRICT.sub(rb"schemas.openxmlformats.org/\1/2006/", part)

    def open(self, name: str) -> io.BytesIO:
        return io.BytesIO(self.read(name))

    def _rows(self, parser: WorkSheetParser) -> Rows:
        rows: list[list[str]] = []
        for number, cells in parser.parse():
            if texts := {c["column"]: str(c["value"]) for c in cells if c["value"] is not None}:
                # Rows that were left empty are not stored, but may be empty hypotheses.
                check_count(number, MAX_LINES, "lines")
                check_count(max(texts), MAX_COLUMNS, "columns")
                self._cells += max(0, number - len(rows)) + max(texts)
                check_count(self._cells, MAX_VALUES, "cells")
                # Any number of cells can share one stored string.
                self._characters += sum(map(len, texts.values()))
                check_bytes(self._characters)
                rows += [[]] * (number - 1 - len(rows))
                rows.append([unescape(texts.get(at + 1, "")) for at in range(max(texts))])
        return rows


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Any) -> Any:
        """A script that writes a line beginning with "=" stores it as a formula with no result."""
        cell: Any = super().parse_cell(element)
        if cell["value"] is None and (formula := element.findtext(FORMULA_TAG)):
            cell["value"] = f"={formula}"
        elif cell["value"] is None and cell["data_type"] == "inlineStr":
            cell["value"] = ""  # written, though empty, which may be a system's column
        return cell
