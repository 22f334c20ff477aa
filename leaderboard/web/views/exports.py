"""The table as CSV, JSON and LaTeX, and an entry's lines and their scores as CSV."""

import json
from collections.abc import Callable
from itertools import zip_longest
from typing import NamedTuple

from leaderboard.service.records import Excerpt
from leaderboard.standings.columns import RANK_INTERVAL, BoardColumn, Cell
from leaderboard.standings.records import RETOKENISED
from leaderboard.web.views.table import Line, Table
from leaderboard.web.views.wording import standing
from scoring.latex import booktabs, latex_text
from scoring.metrics.base import MetricInfo
from scoring.ranking.credit import CREDITS
from scoring.report.lines import plain_number
from scoring.scorer import Scores
from scoring.spreadsheet import csv_text

_MOST_COLUMNS_IN_HALF_A_PAGE = 3
_JSON_SCALE = (
    "F scores, precision, recall and GLEU run from 0 to 1 here. Multiply a figure by its column's "
    "page_scale to get what the page, the CSV and the LaTeX table show."
)


def as_csv(table: Table, link: str) -> str:
    subset = {"Subset": table.view.subset} if table.view.subset else {}
    subset |= {"Phase": table.snapshot.phase} if table.snapshot.phase else {}
    origin = subset | {"Snapshot": table.snapshot.id, "Link": link}
    records = [_record(table, line, scaled=True) | origin for line in table.lines]
    # A search that finds nothing still gives the headings.
    blank = Line(table.snapshot.rows[0], [Cell()] * len(table.columns))
    headings = [*_record(table, blank, scaled=True), *origin]
    return csv_text(headings, (list(record.values()) for record in records), for_excel=True)


def as_json(table: Table, link: str) -> str:
    snapshot = table.snapshot
    document = {
        "snapshot": snapshot.id,
        "link": link,
        "created_at": snapshot.created_at.isoformat(),
        "benchmark": snapshot.benchmark,
        "phase": snapshot.phase,
        "subset": table.view.subset or None,
        "headline": table.headline.id,
        "scale": _JSON_SCALE,
        "columns": [{"id": x.id, "label": x.label, "page_scale": x.scale} for x in table.columns],
        "signatures": {metric.label: metric.signature for metric in snapshot.line_metrics},
        "rows": [_record(table, line, scaled=False) for line in table.lines],
    }
    return json.dumps(document, ensure_ascii=False, indent=1) + "\n"


def as_latex(table: Table, link: str) -> str:
    snapshot, columns = table.snapshot, table.columns
    lines = snapshot.part + (f", subset {table.view.subset}" if table.view.subset else "")
    caption = latex_text(f"GEC Leaderboard ({snapshot.benchmark}{lines}), snapshot {snapshot.id}.")
    if any(cell.interval for line in table.lines for cell in line.cells):
        caption += r" Square brackets hold 95\% intervals."
    sections = {section.key for section in table.sections}
    if "combinations" in sections:
        caption += " Combinations are built from other systems' outputs, and are ranked apart."
    if sections - {"ranked", "combinations"}:
        caption += " A rank in brackets is the place that an unranked row would have taken."
    if any(map(_dagger, table.lines)):
        caption += r" $^\dagger$Some lines were re-tokenised to match the source. Where a metric"
        caption += rf" read those, the signature ends in \texttt{{{latex_text(RETOKENISED)}}}."
    return booktabs(
        "rl" + "r" * len(columns),
        ["Rank", "Name", *(latex_text(column.label) for column in columns)],
        [
            (latex_text(s.title) if s.key != "ranked" else "", list(map(_latex_cells, s.lines)))
            for s in table.sections
        ],
        caption,
        [link, *(metric.signature for metric in _cited(table))],
        wide=len(columns) > _MOST_COLUMNS_IN_HALF_A_PAGE,
    )


class Export(NamedTuple):
    media_type: str
    write: Callable[[Table, str], str]


EXPORTS = {
    "csv": Export("text/csv", as_csv),
    "json": Export("application/json", as_json),
    "tex": Export("text/x-tex", as_latex),
}


def lines_csv(excerpt: Excerpt) -> str:
    """A row for each line. Text that the caller may not see is blank."""
    metrics = list(dict.fromkeys(metric for line in excerpt.lines for metric in line.scores[0]))
    rows = (
        [x.number, x.source, x.hypotheses[0], *map(x.scores[0].get, metrics), " | ".join(kinds)]
        for x in excerpt.lines
        for kinds in x.edit_kinds
    )
    return csv_text(["line", "source", "hypothesis", *metrics, "edit_kinds"], rows, for_excel=True)


def line_scores_csv(scores: Scores) -> str:
    """The credit, then what each metric adds up, then its other fields. Blank where not scored."""
    in_order = sorted(
        scores.values(), key=lambda x: (x.metric.id not in CREDITS, not x.metric.votes)
    )
    fields = [(x, i, field) for x in in_order for i, field in enumerate(x.metric.fields)]
    fields.sort(key=lambda x: x[1] >= (x[0].metric.aggregation.width or 0))
    columns = [map(plain_number, lines.field(field).tolist()) for lines, _, field in fields]
    return csv_text(
        ["line", *(f"{lines.metric.label} {field}" for lines, _, field in fields)],
        ([number, *values] for number, values in enumerate(zip_longest(*columns), start=1)),
    )


def _cited(table: Table) -> list[MetricInfo]:
    """The ranks rest on the voters, whichever columns are shown."""
    shown = {x.metric.id if x.metric else x.id for x in (table.headline, *table.columns)}
    return [metric for metric in table.snapshot.line_metrics if metric.votes or metric.id in shown]


def _record(table: Table, line: Line, *, scaled: bool) -> dict[str, object]:
    """By heading, a line's values, which are rounded as the page's are."""

    def rounded(column: BoardColumn, value: float | str | None) -> float | str | None:
        if not isinstance(value, int | float):
            return value
        shown = (float if column.decimals else int)(column.write(value))
        return shown if scaled or column.scale == 1 else round(shown / column.scale, 6)

    row = line.row
    record: dict[str, object] = {
        "Rank": row.rank,
        "Would rank": row.would_rank,
        "Name": row.name,
        "Team": row.team,
        "Status": standing(row),
        "Lineage": row.lineage,
        "Combination rank": row.combination_rank,
    }
    for column, cell in zip(table.columns, line.cells, strict=True):
        label = "Interval" if column.id == RANK_INTERVAL else column.label
        if column.id != RANK_INTERVAL:
            record[label] = rounded(column, cell.value)
        if column.has_bounds:
            low, high = (rounded(column, end) for end in cell.bounds or (None, None))
            record |= {f"{label} low": low, f"{label} high": high}
        if column.kind == "score":
            record[f"{label} rank"] = cell.rank
    signatures = (row.all_signatures.get(metric.id) for metric in _cited(table))
    return record | {"Signatures": " ".join(filter(None, signatures))}


def _dagger(line: Line) -> str:
    return r"$^\dagger$" * any(x.endswith(RETOKENISED) for x in line.row.all_signatures.values())


def _latex_cells(line: Line) -> list[str]:
    name = f"{line.row.name} ({line.row.team})" if line.row.team else line.row.name
    return [latex_text(line.place), latex_text(name) + _dagger(line), *map(_latex_cell, line.cells)]


def _latex_cell(cell: Cell) -> str:
    text = f"${cell.text}$" if isinstance(cell.value, int | float) else latex_text(cell.text)
    return r"{} {{\scriptsize$[{}, {}]$}}".format(text, *cell.interval) if cell.interval else text
