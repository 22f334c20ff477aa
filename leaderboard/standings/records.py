"""Rows and snapshots. They are stored, so a new field needs a default."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from leaderboard.screening.rule import Finding
from leaderboard.store.tables import Decision, Kind, Lineage, Phase, State, Verdict
from scoring.metrics.base import MetricInfo
from scoring.ranking.credit import CREDITS
from scoring.ranking.ensembles import ENSEMBLES, Ensemble

RETOKENISED = "|tok:retokenised"
Parts = dict[str, dict[str, int | float]]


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


class _ByEnsemble(Record):
    """Has a field for each ensemble in the registry, whether or not it is named here."""

    model_config = ConfigDict(extra="allow")

    def of(self, ensemble_id: str) -> Any:
        return getattr(self, ensemble_id, None)


class Ensembles(_ByEnsemble):
    guarded: float | None = None
    """The mean credit of a line: 0 for doing nothing, about 1 for a typical baseline."""
    fluent: float | None = None
    """The same without the error map, so that rewording earns too."""
    absolute: float | None = None
    """Minus the mean rank over the metrics that vote."""
    relative: float | None = None
    """The same over their TrueSkill ratings."""


class Credit(Record):
    """A mean credit, which depends on no other entry, and what goes with it."""

    score: float
    interval: tuple[float, float]
    """Its 95% interval."""
    signature: str
    uncredited_lines: int
    """How many lines would have earned credit, had they kept the source's meaning."""
    split: dict[str, float] | None = None
    """Of a score on the error map: what its corrections `earned` and its harmful edits `lost`,
    which add up to it, and what `rewording` would have added."""


class Places(_ByEnsemble):
    """Places in the pool. For an entry outside it, the places that it would have taken."""

    guarded: int | None = None
    fluent: int | None = None
    """Both are among the independent systems."""
    absolute: int | None = None
    """Null where no metric votes."""
    interval: tuple[int, int] | None
    """The 95% interval of the absolute place. A subset's table has none."""
    relative: int | None = None
    metrics: dict[str, int]
    """Under each metric for which the row has a score."""
    relative_metrics: dict[str, int] = Field(default_factory=dict)


class QueuePlace(Record):
    position: int
    """1 is being scored, or is next."""
    lines_done: int = 0
    lines_total: int | None = None
    """The lines that were not in the cache; null until scoring starts."""


class _Standing(Details):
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
    """The headline rank. Null outside the pool, and for a combination with a table of its own."""
    would_rank: int | None = None
    """Where `rank` is null: the rank that it would have taken."""
    lineage: Lineage | None = None
    combination_rank: int | None = None
    """A combination's rank among the combinations."""
    places: Places | None = None
    relative: dict[str, float] | None = None
    """TrueSkill's mu under each metric that votes."""
    ensemble: Ensembles | None = None
    snapshot: str | None = None
    practice_rank: int | None = None
    """In a finished round: its place on the practice lines."""
    p_over_next: float | None = None
    """In a finished round: the p-value of its lead over the next row, by a paired bootstrap."""
    is_late: bool | None = None
    """In a finished round: whether it came afterwards, and so has no rank."""

    verdict: Verdict | None = None
    findings: list[Finding] = Field(default_factory=list)
    decision: Decision | None = None
    """A maintainer's last decision, which overrules the verdict."""


class Figures(Record):
    """Computed once, when an output is scored. They depend on no other entry."""

    scores: dict[str, float | None] | None = None
    signatures: dict[str, str] | None = None
    """A judge that doesn't vote is missing here, and null in `scores`, until its turn comes.
    One ends in `|tok:retokenised` if its metric read lines that had been re-tokenised."""
    guarded: Credit | None = None
    fluent: Credit | None = None
    details: Parts | None = None
    """By metric id, the parts of a reference-based score: precision, recall, TP, FP and FN."""
    subsets: dict[str, dict[str, float | None]] | None = None
    """By subset of the benchmark, then by metric id, `guarded` or `fluent`."""
    subset_details: dict[str, Parts] | None = None
    """By subset, its `details`."""

    @property
    def credits(self) -> dict[str, Credit]:
        return {id_: credit for id_ in CREDITS if (credit := getattr(self, id_))}


class Row(Figures, _Standing):
    @property
    def in_pool(self) -> bool:
        return bool(self.rank or self.combination_rank)

    @property
    def all_signatures(self) -> dict[str, str]:
        return {id_: x.signature for id_, x in self.credits.items()} | (self.signatures or {})

    @property
    def is_retokenised(self) -> bool:
        """For every metric. A few slips of spacing are mended only for those without references."""
        return {x.endswith(RETOKENISED) for x in self.all_signatures.values()} == {True}

    @property
    def line_signatures(self) -> list[str]:
        """Those under which its per-line numbers are stored."""
        return list(map(self.signature_of, [*(self.signatures or ()), *self.credits]))

    def score_of(self, metric_id: str) -> float | None:
        credit = self.credits.get(metric_id)
        return credit.score if credit else (self.scores or {}).get(metric_id)

    def signature_of(self, metric_id: str) -> str:
        """That of the metric which scored it, whatever was done to its lines. Empty if none did."""
        return self.all_signatures.get(metric_id, "").removesuffix(RETOKENISED)


class Edition(Record):
    """A set of metrics with the screening's calibration for them.

    Standings hold one edition, so that scores with different signatures never meet.
    """

    id: str
    metrics: list[MetricInfo]
    guarded: MetricInfo | None = None
    """The guarded score's label and signature. Null in standings that were made without it."""
    fluent: MetricInfo | None = None
    """The same of the score with rewrites. Where only this is null, `guarded` has no error map."""
    unavailable: dict[str, str] = Field(default_factory=dict)
    """By metric id, why it is missing. Under `screening`, the rules that are off."""

    @property
    def has_voters(self) -> bool:
        return any(metric.votes for metric in self.metrics)

    @property
    def line_metrics(self) -> list[MetricInfo]:
        """The credits, the voters, the reference-based metrics, then the rest."""
        metrics = sorted(self.metrics, key=lambda m: (not m.votes, not m.needs_gold, not m.ranked))
        return [*filter(None, (self.guarded, self.fluent)), *metrics]


def comes_late(metric: MetricInfo) -> bool:
    """A judge is slow, so no entry waits for one that has no say in its rank."""
    return metric.is_judge and not metric.votes


class Snapshot(Edition):
    """The standings at one moment: the ranked rows, the ranked combinations, then the rest."""

    created_at: datetime
    benchmark: str
    headline: str
    """The id of the column that gives `rank`."""
    rows: list[Row]
    phase: Phase | None = None
    """In a round: `open` and `closed` standings are of the practice lines."""
    removals: int = 0
    """How many of the maintainers' removals of text were laid over it when it was read."""
    is_kept: bool = True
    """False while a restart could lose it, as on a Space that has yet to save it."""

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def part(self) -> str:
        """To follow the benchmark's name: in a round, which of its lines."""
        part = {
            "open": "practice lines",
            "closed": "practice lines, closed",
            "final": "final lines",
        }
        return f", {part[self.phase]}" if self.phase else ""

    @property
    def ensembles(self) -> list[Ensemble]:
        """Those that these standings have or await, the headline first."""
        values = self.rows[0].ensemble if self.rows else None
        had = [
            ensemble
            for ensemble in ENSEMBLES.values()
            if (ensemble.needs_ratings and self.has_voters)
            or (values and values.of(ensemble.id) is not None)
        ]
        return sorted(had, key=lambda ensemble: ensemble.id != self.headline)

    @property
    def awaits_relative(self) -> bool:
        """On a large board, TrueSkill follows in a later snapshot."""
        return self.has_voters and any(row.relative is None for row in self.rows)
