"""The standings as a reader asked to see them. The page and the exports show the same `Table`."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict

from leaderboard.service.errors import NotFoundError
from leaderboard.standings.columns import BoardColumn, Cell, board_columns, choose
from leaderboard.standings.placings import on_subset
from leaderboard.standings.records import Row, Snapshot
from leaderboard.web.views.wording import disclosure, without_accents

_SECTIONS = {
    "ranked": "Ranked",
    "combinations": "Combinations",
    "spare": "Listed, but not among the team's ranked entries",
    "late": "Late entries",
    "review": "Under review",
    "attack": "Adversarial baselines",
}


class View(BaseModel):
    """A reader's choices. They travel in the query string, so that a link shows the same table."""

    model_config = ConfigDict(frozen=True)

    search: str = ""
    show: Literal["all", "ranked", "submissions", "baselines"] = "all"
    states: Literal["anything", "benchmark-unused", "metrics-unused", "both-unused"] = "anything"
    subset: str = ""
    """Empty for all lines."""
    sort: str = "rank"
    """A shown column's id, best first; worst first with a leading minus."""
    columns: tuple[str, ...] = ()
    """Empty for the usual columns, or `all`."""

    def admits(self, row: Row) -> bool:
        shows = {
            "all": True,
            "ranked": row.in_pool,
            "submissions": row.kind == "submission",
            "baselines": row.kind != "submission",
        }
        states = {
            "anything": True,
            "benchmark-unused": row.used_benchmark is False,
            "metrics-unused": row.tuned_on_metrics is False,
            "both-unused": row.used_benchmark is False and row.tuned_on_metrics is False,
        }
        text = without_accents(f"{row.name} {row.team or ''}")
        is_found = all(word in text for word in without_accents(self.search).split())
        return is_found and shows[self.show] and states[self.states]


class Line(NamedTuple):
    row: Row
    cells: list[Cell]

    @property
    def place(self) -> str:
        """Its rank in its own section or, in brackets, the rank that it would have taken."""
        row = self.row
        return str(row.rank or row.combination_rank or f"({row.would_rank or '–'})")


class Section(NamedTuple):
    key: str
    title: str
    lines: list[Line]


@dataclass(frozen=True)
class Table:
    snapshot: Snapshot
    view: View
    subsets: list[str]
    available: list[BoardColumn]
    chosen: set[str]
    columns: list[BoardColumn]
    sections: list[Section]

    @property
    def headline(self) -> BoardColumn:
        return next(column for column in self.available if column.id == self.snapshot.headline)

    @property
    def lines(self) -> list[Line]:
        return [line for section in self.sections for line in section.lines]

    def link(self, file: str = "", **changes: str) -> str:
        """The path of this table, or of a file made from it. It lasts if the snapshot is kept."""
        choices = self.view.model_dump(include=set(View.model_fields), exclude_defaults=True)
        name = self.snapshot.id if self.snapshot.is_kept else "latest"
        path = f"/snapshots/{name}{'/' if file else ''}{file}"
        query = urlencode(choices | changes, doseq=True)
        return f"{path}?{query}" if query else path


def build_table(snapshot: Snapshot, view: View, reference_metric: str) -> Table:
    subsets = list(dict.fromkeys(name for row in snapshot.rows for name in row.subsets or ()))
    if view.subset and view.subset not in subsets:
        raise NotFoundError(
            f"These standings have no subset {view.subset[:40]!r}. "
            f"They have {', '.join(subsets) or 'none'}."
        )
    whole, snapshot = snapshot, on_subset(snapshot, view.subset) if view.subset else snapshot
    available = [*board_columns(snapshot, reference_metric), *_WHAT_TEAMS_STATE]
    chosen = {column.id for column in choose(available, view.columns)}
    shown = chosen | ({snapshot.headline} - {whole.headline})  # What a subset's ranks are by.
    columns = [column for column in available if column.id in shown]
    filled = (x for x in columns if any(x.cell(row).value is not None for row in snapshot.rows))
    sortable = {column.id: column for column in filled if column.kind != "diagnostic"}
    if (key := view.sort.removeprefix("-")) not in ("rank", "name", *sortable):
        view = view.model_copy(update={"sort": "rank"})
    table = Table(snapshot, view, subsets, available, chosen, columns, [])

    def order(row: Row) -> tuple[Any, ...]:
        if key == "name":
            return (without_accents(row.name),)
        if key in sortable:
            return (sortable[key].cell(row).order,)
        # Unranked rows often share a place, and their scores then tell them apart.
        return row.rank or row.would_rank or 0, table.headline.cell(row).order

    sections = {name: Section(name, title, []) for name, title in _SECTIONS.items()}
    for row in sorted(filter(view.admits, snapshot.rows), key=order, reverse=view.sort[0] == "-"):
        sections[section_of(row)].lines.append(Line(row, [c.cell(row) for c in columns]))
    table.sections.extend(section for section in sections.values() if section.lines)
    return table


def section_of(row: Row) -> str:
    if row.kind == "attack":
        return "attack"
    if row.status != "listed":
        return "review"
    if row.is_late:
        return "late"
    return "ranked" if row.rank else "combinations" if row.combination_rank else "spare"


def _disclosure(field: str, label: str, question: str) -> BoardColumn:
    def cell(row: Row) -> Cell:
        if row.kind != "submission":
            return Cell("")
        answer = getattr(row, field)
        # Silence sorts after either answer.
        return Cell(disclosure(answer), disclosure(answer), 2 if answer is None else answer)

    explanation = f"Whether {question}, by the team's own account."
    return BoardColumn(field, label, explanation, cell=cell, kind="disclosure")


def _day_sent(row: Row) -> Cell:
    day = f"{row.submitted_at:%Y-%m-%d}"
    return Cell(day, day, -row.submitted_at.timestamp()) if row.kind == "submission" else Cell("")


_WHAT_TEAMS_STATE = (
    _disclosure(
        "used_benchmark", "Used the benchmark", "the benchmark was used in training or tuning"
    ),
    _disclosure(
        "tuned_on_metrics",
        "Tuned on metrics",
        "outputs were chosen or tuned with any of the board's metrics",
    ),
    BoardColumn(
        "submitted", "Submitted", "The day it was sent, in UTC.", cell=_day_sent, kind="text"
    ),
)
