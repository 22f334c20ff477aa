"""Rows and snapshots. They are stored, so a new field needs a default."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from leaderboard.screening import Finding
from leaderboard.store.tables import Decision, Kind, Lineage, State, Verdict
from scoring.corpora.benchmark import DO_NOTHING
from scoring.metrics.base import MetricInfo

Headline = Literal["guarded", "absolute", "relative"]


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
    is_combination: bool | None = None
    """Whether it is built from other systems' published outputs. Null: not stated."""


class Ensembles(Record):
    guarded: float | None = None
    """The mean credit of a line: 0 for doing nothing, about 1 for a typical baseline."""
    absolute: float
    """Minus the mean rank over the metrics that vote."""
    relative: float | None = None
    """The same over their TrueSkill ratings."""


class Guarded(Record):
    """What goes with the guarded score."""

    interval: tuple[float, float]
    """Its 95% interval."""
    signature: str
    uncredited_lines: int
    """How many lines would have earned credit, had they kept the source's meaning."""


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
    lineage: Lineage | None = None
    combination_rank: int | None = None
    """A combination's rank among the combinations."""
    places: Places | None = None
    scores: dict[str, float | None] | None = None
    signatures: dict[str, str] | None = None
    relative: dict[str, float] | None = None
    """TrueSkill's mu under each metric that votes."""
    ensemble: Ensembles | None = None
    guarded: Guarded | None = None
    details: dict[str, dict[str, float]] | None = None
    """By metric id, the parts of a reference-based score: precision, recall, TP, FP and FN."""
    subsets: dict[str, dict[str, float | None]] | None = None
    """By subset of the benchmark, then by metric id or `guarded`."""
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
    guarded: MetricInfo | None = None
    """The guarded score's label and signature. Null in standings that were made without it."""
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
