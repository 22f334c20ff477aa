"""Results go to standard output; progress and remarks go to standard error."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic_core import to_json
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from scoring.metrics.base import MetricInfo
from scoring.progress import show_progress as show_progress

if TYPE_CHECKING:
    from leaderboard.screening import Finding

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]

_UNLIMITED_WIDTH = 10_000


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
    """Cells are plain text, never markup, and are never cut short. None is a blank.

    The columns from `numbers_from` on are set flush right.
    """
    if title:
        typer.echo(title)
    table = Table(box=box.SIMPLE_HEAD, collapse_padding=True)
    for i, heading in enumerate(headings):
        is_number = numbers_from is not None and i >= numbers_from
        table.add_column(Text(heading), overflow="fold", justify="right" if is_number else "left")
    for row in rows:
        table.add_row(*(Text("" if cell is None else str(cell)) for cell in row))
    Console(width=None if Console().is_terminal else _UNLIMITED_WIDTH).print(table)


def format_score(metric: MetricInfo, score: float | None) -> str:
    return "" if score is None else metric.format(score)


def format_finding(finding: "Finding") -> str:
    shown, count = finding.brief().lines, finding.line_count or len(finding.lines)
    more = f" and {count - len(shown):,} more" if count > len(shown) else ""
    lines = f" Lines: {', '.join(map(str, shown))}{more}." if shown else ""
    return f"[{finding.severity}] {finding.rule}: {finding.message}{lines}"


def remark(message: str) -> None:
    typer.echo(message, err=True)
