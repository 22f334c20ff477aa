"""What the service hands out, besides rows and snapshots."""

from datetime import datetime
from typing import Any

from leaderboard.standings.records import Record, Row
from leaderboard.store.tables import State
from scoring.metrics.base import MetricInfo


class Quota(Record):
    limit: int
    left: int
    resets_at: datetime | None
    """When one more submission becomes free. Null if none is used."""


class Receipt(Record):
    row: Row
    is_new: bool
    """False if the team had sent the same file before; `row` is then that first entry."""
    notes: list[str]
    team_key: str | None = None
    """Given once, with a team's first submission."""
    quota: Quota | None = None

    def flat(self) -> dict[str, Any]:
        """The row with the other fields beside its own, as the API and `--json` give it."""
        return self.row.model_dump(mode="json") | self.model_dump(mode="json", exclude={"row"})


class TeamPage(Record):
    name: str
    rows: list[Row]
    chosen: list[str]
    """The ids that the team picked for ranking. Empty: its newest are ranked."""
    quota: Quota


class LogItem(Record):
    at: datetime
    actor: str
    action: str
    status: State | None
    reason: str


class EntryPage(Record):
    row: Row
    version: int
    """To be sent back with a decision."""
    log: list[LogItem]
    nearest_attack: Row | None
    sees_everything: bool
    """Whether the caller is of its team or a maintainer. If not, the lists below are empty."""
    replies: list[LogItem]
    notes: list[str]


class ShownLine(Record):
    number: int
    source: str
    hypotheses: list[str]
    """One for each entry that was asked about."""
    scores: list[dict[str, float | None]]
    """For each of those entries, the line's score under the metrics that have one."""


class Excerpt(Record):
    lines: list[ShownLine]
    total: int
    """How many lines there are to page through."""
    is_limited: bool
    """The public's view: a fixed few lines, whatever page was asked for."""


class MetricDifference(Record):
    """The first entry's score minus the second's, by a paired bootstrap over lines."""

    metric: MetricInfo
    delta: float
    low: float
    high: float
    p_value: float


class Comparison(Record):
    first: Row
    second: Row
    differences: list[MetricDifference]
    excerpt: Excerpt
    """The lines that differ, those with the greatest gap in score first."""


class Health(Record):
    ok: bool
    reason: str | None = None
    scorer_age_seconds: float | None = None
    oldest_queued_age_seconds: float | None = None
    queued: int = 0
    rescoring: int = 0
    snapshot: str | None = None
    scorer_activity: str | None = None
    """Set while the scorer prepares the baselines, or is held up."""
    publishing: str | None = None
    """Set while publishing is behind."""
