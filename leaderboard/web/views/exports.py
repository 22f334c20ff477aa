"""The table as CSV, JSON and LaTeX, and an entry's per-line scores as CSV."""

import json
import math
from collections.abc import Callable
from typing import NamedTuple

from leaderboard.web.views.columns import RANK_INTERVAL, Cell, Column
from leaderboard.web.views.scores import metrics_of
from leaderboard.web.views.table import Line, Table
from leaderboard.web.views.wording import standing
from scoring.latex import booktabs, latex_text
from scoring.ranking.credit import GUARDED
from scoring.scorer import Scores
from scoring.spreadsheet import csv_text

_MOST_COLUMNS_IN_HALF_A_PAGE = 3


def as_csv(table: Table, link: str, as_shown: bool) -> str:
    subset = {"Subset": table.view.subset} if table.view.subset else {}
    origin = subset | {"Snapshot": table.snapshot.id, "Link": link}
    fields = _fields(table, times_100=as_shown, rank_interval=not as_shown)
    rows = ([*(read(line) for read in fields.values()), *origin.values()] for line in table.lines)
    return csv_text([*fields, *origin], rows, for_excel=as_shown)


def as_json(table: Table, link: str, as_shown: bool) -> str:
    snapshot, fields = table.snapshot, _fields(table, times_100=False, rank_interval=not as_shown)
    document = {
        "snapshot": snapshot.id,
        "link": link,
        "created_at": snapshot.created_at.isoformat(),
        "benchmark": snapshot.benchmark,
        "subset": table.view.subset or None,
        "headline": snapshot.headline,
        "signatures": {metric.label: metric.signature for metric in metrics_of(snapshot)},
        "rows": [{name: read(line) for name, read in fields.items()} for line in table.lines],
    }
    return json.dumps(document, ensure_ascii=False, indent=1) + "\n"


def as_latex(table: Table, link: str, _as_shown: bool) -> str:
    snapshot, columns = table.snapshot, table.columns
    lines = f", subset {table.view.subset}" if table.view.subset else ""
    caption = f"GEC Leaderboard ({snapshot.benchmark}{lines}), snapshot {snapshot.id}."
    if any(cell.interval for line in table.lines for cell in line.cells):
        caption += " Square brackets hold 95% intervals."
    sections = {section.key for section in table.sections}
    if "combinations" in sections:
        caption += " Combinations are built from other systems' outputs, and are ranked apart."
    if sections - {"ranked", "combinations"}:
        caption += " A rank in brackets is the place that an unranked row would have taken."
    # The ranks rest on the voters, whichever columns are shown.
    shown = {snapshot.headline, *(c.metric.id if c.metric else c.key for c in columns)}
    signatures = [m.signature for m in metrics_of(snapshot) if m.votes or m.id in shown]
    return booktabs(
        "rl" + "r" * len(columns),
        ["Rank", "Name", *(latex_text(column.label) for column in columns)],
        [
            (latex_text(s.title) if s.key != "ranked" else "", list(map(_latex_cells, s.lines)))
            for s in table.sections
        ],
        latex_text(caption),
        [link, *signatures],
        wide=len(columns) > _MOST_COLUMNS_IN_HALF_A_PAGE,
    )


class Export(NamedTuple):
    media_type: str
    write: Callable[[Table, str, bool], str]
    is_for_programs: bool = True


EXPORTS = {
    "csv": Export("text/csv", as_csv),
    "json": Export("application/json", as_json),
    "tex": Export("text/x-tex", as_latex, is_for_programs=False),
}


def line_scores_csv(scores: Scores) -> str:
    """A column for each field of each metric. A line that a metric did not score is blank."""
    columns = {
        f"{line_scores.metric.label} {field}": line_scores.field(field).tolist()
        for line_scores in scores.values()
        for field in line_scores.metric.fields
    }
    rows = (
        [index + 1, *(_line_value(values, index) for values in columns.values())]
        for index in range(max(map(len, columns.values())))
    )
    return csv_text(["line", *columns], rows)


def _line_value(values: list[float], index: int) -> float | None:
    if index >= len(values) or math.isnan(value := values[index]):
        return None
    return int(value) if value.is_integer() else round(value, 6)


_Fields = dict[str, Callable[[Line], object]]


def _fields(table: Table, *, times_100: bool, rank_interval: bool) -> _Fields:
    """By heading, how to read a line's value."""
    fields: _Fields = {"Rank": lambda x: x.row.rank, "Would rank": lambda x: x.row.would_rank}
    is_chosen = any(column.key == RANK_INTERVAL for column in table.columns)
    if (rank_interval or is_chosen) and not table.view.subset:
        fields["Interval low"] = lambda x: x.row.places and x.row.places.interval[0]
        fields["Interval high"] = lambda x: x.row.places and x.row.places.interval[1]
    fields |= {
        "Name": lambda x: x.row.name,
        "Team": lambda x: x.row.team,
        "Status": lambda x: standing(x.row),
        "Lineage": lambda x: x.row.lineage,
        "Combination rank": lambda x: x.row.combination_rank,
    }
    for index, column in enumerate(table.columns):
        if column.key != RANK_INTERVAL:
            fields |= _column_fields(column, index, times_100)
    return fields


def _column_fields(column: Column, index: int, times_100: bool) -> _Fields:
    def value(line: Line) -> object:
        shown = line.cells[index].value
        if isinstance(shown, float) and column.metric and not times_100:
            return round(shown / column.metric.scale, 6)
        return shown

    def bound(line: Line, end: int) -> float | None:
        interval = line.cells[index].interval
        return float(interval[end]) if interval else None

    fields: _Fields = {column.label: value}
    if column.key == GUARDED:
        fields[f"{column.label} low"] = lambda line: bound(line, 0)
        fields[f"{column.label} high"] = lambda line: bound(line, 1)
    if column.kind == "score":
        fields[f"{column.label} rank"] = lambda line: line.cells[index].rank
    return fields


def _latex_cells(line: Line) -> list[str]:
    name = f"{line.row.name} ({line.row.team})" if line.row.team else line.row.name
    return [latex_text(line.place), latex_text(name), *map(_latex_cell, line.cells)]


def _latex_cell(cell: Cell) -> str:
    text = f"${cell.text}$" if isinstance(cell.value, int | float) else latex_text(cell.text)
    return r"{} {{\scriptsize$[{}, {}]$}}".format(text, *cell.interval) if cell.interval else text
