"""The table as CSV, JSON and LaTeX, and an entry's per-line scores as CSV."""

import csv
import io
import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from leaderboard.web.views.table import Line, Table
from leaderboard.web.views.wording import standing
from scoring.scorer import Scores

_FORMULA_STARTS = tuple("=+-@\t\r＝＋－＠")
_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "'": r"\textquotesingle{}",
        "`": r"\textasciigrave{}",
    }
)
# Latin-1 and Latin Extended-A, less the letters that the T1 encoding lacks.
_SET_BY_PDFLATEX = {*map(chr, range(0xC0, 0x17F)), *"–—‘’“”…"} - set("ĦħĸĿŀŉŦŧ")
_FIXED_FIELDS = ("Rank", "Would rank", "Interval low", "Interval high", "Name", "Team", "Status")


def as_csv(table: Table, link: str) -> str:
    rows = ([*_values(table, line), table.snapshot.id, link] for line in table.lines)
    return _csv([*_headings(table), "Snapshot", "Link"], rows)


def as_json(table: Table, link: str) -> str:
    snapshot, headings = table.snapshot, _headings(table)
    document = {
        "snapshot": snapshot.id,
        "link": link,
        "created_at": snapshot.created_at.isoformat(),
        "benchmark": snapshot.benchmark,
        "signatures": {metric.label: metric.signature for metric in snapshot.metrics},
        "rows": [dict(zip(headings, _values(table, line), strict=True)) for line in table.lines],
    }
    return json.dumps(document, ensure_ascii=False, indent=1) + "\n"


def as_latex(table: Table, link: str) -> str:
    headings = ["Rank", table.interval_label, "Name", *(column.label for column in table.columns)]
    alignment = "rcl" + "".join("l" if c.kind == "text" else "r" for c in table.columns)
    body = []
    for section in table.sections:
        body.append(r"\midrule")
        if section.key != "ranked":
            title = rf"\emph{{{_latex(section.title)} (unranked)}}"
            body.append(rf"\multicolumn{{{len(headings)}}}{{l}}{{{title}}} \\")
        body += [_latex_row(_latex_cells(line)) for line in section.lines]
    caption = (
        rf"GEC Leaderboard ({_latex(table.snapshot.benchmark)}), snapshot {table.snapshot.id}: "
        rf"\texttt{{{_latex(link)}}}. In brackets: the rank under that column or, for an "
        "unranked row, the place that it would have taken."
    )
    lines = [
        r"% Needs \usepackage{booktabs,graphicx} and \usepackage[T1]{fontenc}",
        r"\begin{table*}",
        r"\centering",
        r"\resizebox{\linewidth}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _latex_row(map(_latex, headings)),
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{caption}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


class Export(NamedTuple):
    media_type: str
    write: Callable[[Table, str], str]


EXPORTS = {
    "csv": Export("text/csv", as_csv),
    "json": Export("application/json", as_json),
    "tex": Export("text/x-tex", as_latex),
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
    return _csv(["line", *columns], rows)


def _line_value(values: list[float], index: int) -> float | None:
    if index >= len(values) or math.isnan(value := values[index]):
        return None
    return int(value) if value.is_integer() else round(value, 6)


def _headings(table: Table) -> list[str]:
    headings = [*_FIXED_FIELDS]
    for column in table.columns:
        headings += [column.label, *([f"{column.label} rank"] if column.kind == "score" else [])]
    return headings


def _values(table: Table, line: Line) -> list[object]:
    row = line.row
    interval = row.places.interval if row.places else (None, None)
    values: list[object] = [row.rank, row.would_rank, *interval, row.name, row.team, standing(row)]
    for column, cell in zip(table.columns, line.cells, strict=True):
        values += [cell.value, *([cell.rank] if column.kind == "score" else [])]
    return values


def _csv(headings: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in [headings, *rows])
    return text.getvalue()


def _inert(value: object) -> object:
    """A spreadsheet runs text that looks like a formula, unless an apostrophe comes first."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _latex_cells(line: Line) -> list[str]:
    row = line.row
    cells = [
        str(row.rank or f"({row.would_rank or '--'})"),
        "{}--{}".format(*row.places.interval) if row.places else "",
        _latex(f"{row.name} ({row.team})" if row.team else row.name),
    ]
    for cell in line.cells:
        text = f"${cell.text}$" if isinstance(cell.value, int | float) else _latex(cell.text)
        cells.append(f"{text} ({cell.rank})" if cell.rank else text)
    return cells


def _latex_row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _latex(text: str) -> str:
    escaped = "".join(map(_latex_character, text))
    return re.sub(r"([-,])(?=\1)", r"\1{}", escaped).replace("–", "--")  # No ligatures unasked.


def _latex_character(character: str) -> str:
    """One name that pdfLaTeX can't set must not break everyone's table."""
    if character.isascii():
        return character.translate(_LATEX_ESCAPES)
    if character in _SET_BY_PDFLATEX:
        return character
    bare = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    substitute = bare.translate(_LATEX_ESCAPES) or "?"
    # Only the Unicode engines define \Umathchar.
    return rf"\ifdefined\Umathchar {character}\else {substitute}\fi{{}}"
