"""What the service hands out. Rows and snapshots are stored, so a new field needs a default."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from leaderboard.screening import Finding
from leaderboard.store.tables import Decision, Kind, State, Verdict
from scoring.corpora.benchmark import DO_NOTHING
from scoring.metrics.base import MetricInfo

Headline = Literal["absolute", "relative"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Details(Record):
    """What a team says of its entry."""

    name: str
    description: str = ""
    paper_url: str = ""
    code_url: str = ""
    used_benchmark: bool | None = None
    """Whether the benchmark was used in training or tuning. Null: not stated."""
    tuned_on_metrics: bool | None = None
    """Whether outputs were chosen or tuned with any of the board's metrics. Null: not stated."""


class Ensembles(Record):
    """Minus the mean rank over the metrics that vote."""

    absolute: float
    relative: float | None = None


class Places(Record):
    """Places in the pool. For an entry outside it, the places that it would have taken."""

    absolute: int
    interval: tuple[int, int]
    """The 95% interval of the absolute place."""
    relative: int | None = None
    metrics: dict[str, int]
    relative_metrics: dict[str, int] = Field(default_factory=dict)


class QueuePlace(Record):
    position: int
    """1 is being scored, or is next."""
    lines_done: int = 0
    lines_total: int | None = None
    """The lines that were not in the cache; null until scoring starts."""


class Row(Details):
    id: str
    kind: Kind
    team: str | None = None
    status: State
    reason: str = ""
    """Why it is in this state: a failure, a delay, or a maintainer's reason."""
    submitted_at: datetime
    status_since: datetime
    digest: str
    queue: QueuePlace | None = None

    rank: int | None = None
    """The headline rank. Null outside the pool."""
    would_rank: int | None = None
    """Outside the pool: the headline rank that it would have taken."""
    places: Places | None = None
    scores: dict[str, float | None] | None = None
    signatures: dict[str, str] | None = None
    relative: dict[str, float] | None = None
    """TrueSkill's mu under each metric that votes."""
    ensemble: Ensembles | None = None
    snapshot: str | None = None

    verdict: Verdict | None = None
    findings: list[Finding] = Field(default_factory=list)
    decision: Decision | None = None
    """A maintainer's last decision, which overrules the verdict."""


class Snapshot(Record):
    """The standings at one moment: the pool in rank order, then the rows outside it."""

    id: str
    created_at: datetime
    benchmark: str
    headline: Headline
    metrics: list[MetricInfo]
    unavailable: dict[str, str] = Field(default_factory=dict)
    """By metric id, why it is missing."""
    rows: list[Row]

    @property
    def awaits_relative(self) -> bool:
        """On a large board, TrueSkill follows in a later snapshot."""
        return any(row.relative is None for row in self.rows)

    def honest_range(self, metric_id: str) -> tuple[float, float] | None:
        """The lowest and the highest score of the baselines that correct something."""
        systems = [row for row in self.rows if row.kind == "baseline" and row.name != DO_NOTHING]
        scores = [(row.scores or {}).get(metric_id) for row in systems]
        known = [score for score in scores if score is not None]
        return (min(known), max(known)) if known else None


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
