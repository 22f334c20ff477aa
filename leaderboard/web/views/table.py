"""The standings as a reader asked to see them. The page and the exports show the same `Table`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict

from leaderboard.service import Row, Snapshot
from leaderboard.web.views.columns import Cell, Column, all_columns
from leaderboard.web.views.scores import on_subset, subsets_of
from leaderboard.web.views.wording import without_accents

_SECTIONS = {
    "ranked": "Ranked",
    "combinations": "Combinations",
    "spare": "Listed, but not among the team's ranked entries",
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
    """A column's key, best first; worst first with a leading minus."""
    columns: tuple[str, ...] = ()
    """Empty for the default columns."""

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
    available: list[Column]
    columns: list[Column]
    sections: list[Section]

    @property
    def lines(self) -> list[Line]:
        return [line for section in self.sections for line in section.lines]

    def link(self, file: str = "", **changes: str) -> str:
        """The lasting path of this table, or of a file made from it."""
        choices = self.view.model_dump(include=set(View.model_fields), exclude_defaults=True)
        path = f"/snapshots/{self.snapshot.id}{'/' if file else ''}{file}"
        query = urlencode(choices | changes, doseq=True)
        return f"{path}?{query}" if query else path


def build_table(
    snapshot: Snapshot, view: View, reference_metric: str, *, in_full: bool = False
) -> Table:
    """`in_full` is for programs, which find their columns whatever the page shows by default."""
    subsets = subsets_of(snapshot)
    if view.subset:
        snapshot = on_subset(snapshot, view.subset)
    available = all_columns(snapshot, reference_metric, of_subset=bool(view.subset))
    keys = set(view.columns or (c.key for c in available if c.shown_by_default or in_full))
    if in_full and "errant" in keys:
        keys.add("count_f1")
    if "count_f1" in keys:  # On its own it misleads.
        keys.add("errant")
    columns = [column for column in available if column.key in keys]
    rows = sorted(
        filter(view.admits, snapshot.rows),
        key=_order(view.sort.removeprefix("-"), available, snapshot.headline),
        reverse=view.sort.startswith("-"),
    )
    sections = {key: Section(key, title, []) for key, title in _SECTIONS.items()}
    for row in rows:
        sections[section_of(row)].lines.append(Line(row, [c.cell(row) for c in columns]))
    filled = [section for section in sections.values() if section.lines]
    return Table(snapshot, view, subsets, available, columns, filled)


def section_of(row: Row) -> str:
    if row.kind == "attack":
        return "attack"
    if row.status != "listed":
        return "review"
    return "ranked" if row.rank else "combinations" if row.combination_rank else "spare"


def _order(key: str, columns: list[Column], headline: str) -> Callable[[Row], tuple[Any, ...]]:
    if key == "name":
        return lambda row: (without_accents(row.name),)
    sortable = {column.key: column for column in columns if column.kind != "diagnostic"}
    if key in sortable:
        return lambda row: (sortable[key].cell(row).order,)
    # Unranked rows often share a place, and their scores then tell them apart.
    return lambda row: (row.rank or row.would_rank or 0, sortable[headline].cell(row).order)
