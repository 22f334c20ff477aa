"""Results go to standard output; progress and remarks go to standard error."""

import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic_core import to_json

from scoring.report.tables import Table, as_text

if TYPE_CHECKING:
    from leaderboard.screening.rule import Finding

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]


def print_json(value: object) -> None:
    """Print plain data, dataclasses or pydantic records. NaN becomes null."""
    typer.echo(to_json(value, indent=2, inf_nan_mode="null").decode())


def print_table(
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    title: str | None = None,
    numbers_from: int | None = None,
) -> None:
    """None is a blank. The columns from `numbers_from` on are set flush right."""
    cells = [["" if cell is None else str(cell) for cell in row] for row in rows]
    print_tables([Table(title or "", headings, cells, numbers_from or len(headings))])


def print_tables(tables: Iterable[Table], notes: Iterable[str] = ()) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    typer.echo(as_text(tables, notes, width).rstrip())


def format_finding(finding: "Finding") -> str:
    shown, count = finding.brief().lines, finding.line_count or len(finding.lines)
    more = f" and {count - len(shown):,} more" if count > len(shown) else ""
    lines = f" Lines: {', '.join(map(str, shown))}{more}." if shown else ""
    return f"[{finding.severity}] {finding.rule}: {finding.message}{lines}"


def remark(message: str) -> None:
    typer.echo(message, err=True)
