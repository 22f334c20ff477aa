"""The tables that the study commands write, and that the site shows."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic import BaseModel

from scoring.atomic import write_atomically

FOLDER = Path(__file__).parent / "tables"
NO_FIGURE = "–"


class StudyResult(BaseModel):
    title: str
    caption: str
    columns: list[str]
    rows: list[list[str]]

    @classmethod
    def of(cls, title: str, caption: str, rows: Iterable[Mapping[str, str]]) -> "StudyResult":
        """From each row's cells, by column."""
        rows = list(rows)
        cells = [list(row.values()) for row in rows]
        return cls(title=title, caption=caption, columns=list(rows[0]), rows=cells)

    @classmethod
    def read(cls, path: Path) -> "StudyResult":
        return cls.model_validate_json(path.read_bytes())

    def write(self, path: Path) -> None:
        write_atomically(path, f"{self.model_dump_json(indent=1)}\n".encode())

    def with_other_rows_of(self, earlier: "StudyResult") -> "StudyResult":
        """This table, and those rows of the earlier one that it has no row of the same name for."""
        kept = [dict(zip(earlier.columns, row, strict=True)) for row in earlier.rows]
        rows = [[row.get(column, NO_FIGURE) for column in self.columns] for row in kept]
        by_name = {row[0]: row for row in [*rows, *self.rows]}
        return self.model_copy(update={"rows": list(by_name.values())})

    def markdown(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def load_results(newer: Path | None = None) -> list[StudyResult]:
    """The shipped tables, each replaced by a file of the same name in `newer`."""
    paths = {
        path.name: path for folder in (FOLDER, newer) if folder for path in folder.glob("*.json")
    }
    return [StudyResult.read(paths[name]) for name in sorted(paths)]


def figure(value: float | None, form: str = ".3f") -> str:
    return NO_FIGURE if value is None or math.isnan(value) else format(value, form)
