"""A table of figures that are written already, in a terminal and in a notebook."""

import html
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from rich import box
from rich import table as rich_table
from rich.console import Console
from rich.text import Text

_UNLIMITED_WIDTH = 10_000


@dataclass(frozen=True)
class Table:
    """Cells are plain text, never markup."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int
    """How many leading columns are words. The others are set flush right."""

    @classmethod
    def of(cls, title: str, labels: int, records: Iterable[Mapping[str, str]]) -> "Table":
        """From cells by heading. A column with nothing in it is left out."""
        rows = list(records)
        headings = dict.fromkeys(heading for row in rows for heading in row)
        filled = [heading for heading in headings if any(row.get(heading) for row in rows)]
        return cls(title, filled, [[row.get(x, "") for x in filled] for row in rows], labels)


def as_text(tables: Iterable[Table], notes: Iterable[str] = (), width: int | None = None) -> str:
    """A cell is never cut short: it is folded where the table is wider than `width`."""
    text = io.StringIO()
    console = Console(
        file=text, width=width or _UNLIMITED_WIDTH, color_system=None, force_jupyter=False
    )
    for table in filter(lambda table: table.rows, tables):
        grid = rich_table.Table(box=box.SIMPLE_HEAD, collapse_padding=True)
        for i, heading in enumerate(table.headings):
            is_label = i < table.labels
            grid.add_column(Text(heading), overflow="fold", justify="left" if is_label else "right")
        for row in table.rows:
            grid.add_row(*map(Text, row))
        text.write(table.title and f"{table.title}\n")
        console.print(grid)
    return text.getvalue() + "\n".join(notes)


def as_html(tables: Iterable[Table], notes: Iterable[str] = ()) -> str:
    from pandas import DataFrame

    grids = (
        f"<p><b>{html.escape(table.title)}</b></p>"
        + DataFrame(table.rows, columns=list(table.headings)).to_html(index=False, border=0)
        for table in tables
    )
    return f"{''.join(grids)}<p><small>{'<br>'.join(map(html.escape, notes))}</small></p>"
