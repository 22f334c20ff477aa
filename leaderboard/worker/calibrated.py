"""A scorer's metrics with the screening that is calibrated for them, which make an edition."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import or_

from leaderboard.intake import digest
from leaderboard.screening.bundled import bundled_systems, load_screener
from leaderboard.screening.findings import Screener
from leaderboard.service.core import Service
from leaderboard.standings.records import Edition, comes_late
from leaderboard.store.line_cache import StoreCache
from leaderboard.store.queue import WHOLE
from scoring.cache import FileCache, content_key
from scoring.corpora.benchmark import Benchmark
from scoring.errors import InputError, ModelUnavailableError
from scoring.progress import Progress
from scoring.ranking.credit import GUARDED, MEANING_STAGE
from scoring.scorer import Scorer, Scores
from scoring.shipped import WithShippedScores
from scoring.text.retokenising import Tokenised

MODEL_STAGES = ("Scoring", MEANING_STAGE)
"""The stages of progress in which models run."""

# A late judge can give way to a new entry only between chunks.
_JUDGED_AT_ONCE = 16


@dataclass(frozen=True)
class Calibrated:
    benchmark: Benchmark
    edition: Edition
    scorer: Scorer
    screener: Screener

    def score(
        self,
        outputs: Sequence[Tokenised],
        progress: Progress,
        metric: str = WHOLE,
        had: Sequence[Scores] = (),
    ) -> list[Scores]:
        """Under one metric, or under all that a rank needs and the late judges that are cached."""
        source, gold = self.benchmark.source, self.benchmark.gold
        uniform, late = [x.uniform for x in outputs], self.scorer.only(comes_late)
        found = had or [{} for _ in outputs]
        if not had and metric in (WHOLE, GUARDED):
            found = self.screener.guard.score_many(source, uniform, progress)
        rest = self.scorer.only(
            lambda x: x.id == metric if metric else not comes_late(x) and x.id not in found[0]
        )
        if any(comes_late(x.info) for x in rest.metrics):
            rest.chunk_lines = _JUDGED_AT_ONCE
        found = list(map(or_, found, rest.score_tokenised(source, outputs, gold, progress)))
        if metric == WHOLE:
            found = [x | late.cached(source, text) for x, text in zip(found, uniform, strict=True)]
        ids = [x.id for x in self.edition.line_metrics if metric in (WHOLE, x.id)]
        return [{id_: scores[id_] for id_ in ids if id_ in scores} for scores in found]


def make_scorer(service: Service) -> Scorer:
    """With all the metrics that the settings name: what one machine lacks must change no board."""
    settings, local_file = service.settings, service.settings.home / "line-scores.sqlite"
    local = FileCache(local_file) if local_file.exists() else None
    scorer = Scorer(
        settings.metrics or None,
        also=[service.benchmark.shown_metric, "llm_s", "llm_e"],
        config=settings,
        cache=WithShippedScores(StoreCache(service.store, local)),
    )
    for metric, reason in scorer.unavailable.items() if settings.judges else ():
        raise ModelUnavailableError(f"{reason} A board can leave out {metric}: see GEC_METRICS.")
    if not any(metric.info.votes for metric in scorer.metrics):
        raise InputError("A board needs a metric that votes, such as `some`. See GEC_METRICS.")
    return scorer


def calibrate(service: Service, scorer: Scorer, progress: Progress) -> Calibrated:
    """Quick with shipped scores; otherwise long, and resumable."""
    benchmark = service.benchmark
    screener = load_screener(benchmark, scorer.only(lambda x: not comes_late(x)), progress)
    metrics = [metric.info for metric in scorer.metrics]
    parts = [
        screener.signature,
        screener.guard.info.signature,
        benchmark.fingerprint,
        *(f"{metric.signature} {metric.votes}" for metric in metrics),
        *(f"{s.name} {s.kind} {digest(s.lines)}" for s in bundled_systems(benchmark)),
    ]
    unavailable = dict(scorer.unavailable)
    if not screener.guard.units:
        unavailable[GUARDED] = "It is measured against baselines that improve on the source."
    if screener.rules_off:
        unavailable["screening"] = screener.rules_off_notice
    edition = Edition(
        id=content_key(*parts).hex(),
        metrics=metrics,
        guarded=screener.guard.info if screener.guard.units else None,
        unavailable=unavailable,
    )
    return Calibrated(benchmark, edition, scorer, screener)
