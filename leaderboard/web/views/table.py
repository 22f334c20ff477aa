"""The standings as a reader asked to see them. The page and the exports show the same `Table`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict

from leaderboard.service import Row, Snapshot
from leaderboard.web.views.columns import Cell, Column, all_columns

_SECTIONS = {
    "ranked": "Ranked",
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
    sort: str = "rank"
    """A column's key, best first; worst first with a leading minus."""
    columns: tuple[str, ...] = ()
    """Empty for the default columns."""

    def admits(self, row: Row) -> bool:
        shows = {
            "all": True,
            "ranked": row.rank is not None,
            "submissions": row.kind == "submission",
            "baselines": row.kind != "submission",
        }
        states = {
            "anything": True,
            "benchmark-unused": row.used_benchmark is False,
            "metrics-unused": row.tuned_on_metrics is False,
            "both-unused": row.used_benchmark is False and row.tuned_on_metrics is False,
        }
        text = f"{row.name} {row.team or ''}".casefold()
        is_found = all(word in text for word in self.search.casefold().split())
        return is_found and shows[self.show] and states[self.states]


class Line(NamedTuple):
    row: Row
    cells: list[Cell]


class Section(NamedTuple):
    key: str
    title: str
    lines: list[Line]


@dataclass(frozen=True)
class Table:
    snapshot: Snapshot
    view: View
    available: list[Column]
    columns: list[Column]
    sections: list[Section]

    @property
    def lines(self) -> list[Line]:
        return [line for section in self.sections for line in section.lines]

    @property
    def interval_label(self) -> str:
        is_of_headline = self.snapshot.headline == "absolute"
        return "95% interval" if is_of_headline else "95% interval (absolute)"

    def link(self, file: str = "", **changes: str) -> str:
        """The lasting path of this table, or of a file made from it."""
        choices = self.view.model_copy(update=changes).model_dump(exclude_defaults=True)
        path = f"/snapshots/{self.snapshot.id}{'/' if file else ''}{file}"
        return f"{path}?{urlencode(choices, doseq=True)}" if choices else path


def build_table(snapshot: Snapshot, view: View) -> Table:
    available = all_columns(snapshot)
    keys = view.columns or [column.key for column in available if column.shown_by_default]
    columns = [column for column in available if (column.shown_with or column.key) in keys]
    rows = sorted(
        filter(view.admits, snapshot.rows),
        key=_order(view.sort.removeprefix("-"), available),
        reverse=view.sort.startswith("-"),
    )
    sections = {key: Section(key, title, []) for key, title in _SECTIONS.items()}
    for row in rows:
        sections[section_of(row)].lines.append(Line(row, [c.cell(row) for c in columns]))
    return Table(snapshot, view, available, columns, [s for s in sections.values() if s.lines])


def section_of(row: Row) -> str:
    if row.kind == "attack":
        return "attack"
    return "ranked" if row.rank else "spare" if row.status == "listed" else "review"


def _order(key: str, columns: list[Column]) -> Callable[[Row], tuple[float | str, ...]]:
    if key == "name":
        return lambda row: (row.name.casefold(),)
    if column := next((c for c in columns if c.key == key and c.kind != "diagnostic"), None):
        return lambda row: column.cell(row).order
    return lambda row: (row.rank or row.would_rank or 0,)
