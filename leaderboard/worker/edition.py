"""An edition: a scorer's metrics, the screening calibrated for them, and the baselines' results."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import or_
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.intake import digest
from leaderboard.screening.bundled import (
    bundled_findings,
    bundled_systems,
    load_screener,
    systems_as_published,
)
from leaderboard.screening.evidence import EarlierEntry, Output, line_hashes
from leaderboard.screening.findings import Screener, screen
from leaderboard.screening.rule import Finding
from leaderboard.service.core import Service
from leaderboard.service.lifecycle import move
from leaderboard.service.ranking import update_standings
from leaderboard.service.rows import current_standings
from leaderboard.standings.figures import save_result
from leaderboard.standings.records import Edition, comes_late
from leaderboard.store import contents, status
from leaderboard.store.line_cache import StoreCache
from leaderboard.store.log import SCORER, record
from leaderboard.store.queue import WHOLE
from leaderboard.store.sealed import round_of
from leaderboard.store.tables import Entry, State, now
from scoring.cache import FileCache, content_key
from scoring.corpora.benchmark import Benchmark, System
from scoring.errors import InputError, ModelUnavailableError
from scoring.progress import Progress, silent
from scoring.ranking.credit import CREDITS, GUARDED, tokenised_once
from scoring.ranking.meaning import MEANING_STAGE
from scoring.scorer import Scorer, Scores
from scoring.shipped import WithShippedScores
from scoring.text.retokenising import Tokenised

MODEL_STAGES = ("Scoring", MEANING_STAGE)
"""The stages of progress in which models run."""

# A late judge can give way to a new entry only between chunks.
_JUDGED_AT_ONCE = 16


class Bundled(NamedTuple):
    system: System
    output: Tokenised
    scores: Scores
    findings: list[Finding]


@dataclass(frozen=True)
class Calibrated:
    benchmark: Benchmark
    edition: Edition
    scorer: Scorer
    screener: Screener
    _bundled: dict[str, Bundled] = field(default_factory=dict)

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
        if not had and metric in (WHOLE, *CREDITS):
            found = self.screener.guard.score_many(source, uniform, progress)
        rest = self.scorer.only(
            lambda x: x.id == metric if metric else not comes_late(x) and x.id not in found[0]
        )
        if any(comes_late(x.info) for x in rest.metrics):
            rest.chunk_lines = _JUDGED_AT_ONCE
        found = list(map(or_, found, rest.score_tokenised(source, outputs, gold, progress)))
        if metric == WHOLE:
            found = [x | late.cached(source, text) for x, text in zip(found, uniform, strict=True)]
        return found

    def shown(self, scores: Scores, metric: str = WHOLE) -> Scores:
        """Those of the edition. Screening reads a credit even where the board has none."""
        ids = [x.id for x in self.edition.line_metrics if metric in (WHOLE, x.id)]
        return {id_: scores[id_] for id_ in ids if id_ in scores}

    def assess(
        self, name: str, output: Tokenised, earlier: Sequence[EarlierEntry], progress: Progress
    ) -> tuple[Scores, list[Finding]]:
        [scores] = self.score([output], progress)
        findings = screen(Output(name, output.uniform, scores), self.screener, earlier)
        return self.shown(scores), findings

    def assess_bundled(self, progress: Progress) -> dict[str, Bundled]:
        """By name. It is done once."""
        if not self._bundled:
            known, systems = self.screener.known, systems_as_published(self.benchmark)
            outputs = [tokenised_once(self.benchmark.source, system.lines) for system in systems]
            had = {x.name: x.scores for x in (known.unchanged, *known.baselines, *known.attacks)}
            scored = self.score(outputs, progress, had=[had[system.name] for system in systems])
            findings = bundled_findings(self.benchmark, self.screener)
            for x, output, scores in zip(systems, outputs, scored, strict=True):
                self._bundled[x.name] = Bundled(x, output, self.shown(scores), findings[x.name])
        return self._bundled


def make_scorer(service: Service) -> Scorer:
    """With all the metrics that the settings name: what one machine lacks must change no board."""
    settings, local_file = service.settings, service.settings.home / "line-scores.sqlite"
    local = FileCache(local_file) if local_file.exists() else None
    scorer = Scorer(
        settings.metrics_of(service.benchmark) or None,
        also=[service.benchmark.shown_metric, "llm_s", "llm_e"],
        config=settings,
        cache=WithShippedScores(StoreCache(service.store, local)),
    )
    for metric, reason in scorer.unavailable.items() if settings.judges else ():
        raise ModelUnavailableError(f"{reason} A board can leave out {metric}: see GEC_METRICS.")
    if not any(x.info.votes or x.info.id == service.headline for x in scorer.metrics):
        raise InputError("A board needs a metric that votes, such as `some`. See GEC_METRICS.")
    return scorer


def calibrate(benchmark: Benchmark, scorer: Scorer, progress: Progress) -> Calibrated:
    """Quick with shipped scores; otherwise long, and resumable."""
    screener = load_screener(benchmark, scorer.only(lambda x: not comes_late(x)), progress)
    metrics = [metric.info for metric in scorer.metrics]
    parts = [
        screener.signature,
        screener.guard.info.signature,
        screener.guard.fluent_info.signature,
        benchmark.fingerprint,
        *(f"{metric.signature} {metric.votes}" for metric in metrics),
        *(f"{s.name} {s.kind} {digest(s.lines)}" for s in bundled_systems(benchmark)),
    ]
    unavailable = dict(scorer.unavailable)
    if not screener.guard.units and any(metric.votes for metric in metrics):
        unavailable[GUARDED] = "It is measured against baselines that improve on the source."
    if screener.rules_off:
        unavailable["screening"] = screener.rules_off_notice
    edition = Edition(
        id=content_key(*parts).hex(),
        metrics=metrics,
        guarded=screener.guard.info if screener.guard.units else None,
        fluent=screener.guard.fluent_info if screener.guard.units else None,
        unavailable=unavailable,
    )
    return Calibrated(benchmark, edition, scorer, screener)


class _NeedsModelsError(Exception):
    pass


def install(service: Service, calibrated: Calibrated, progress: Progress = silent) -> None:
    """Make this the edition that scorers work in. The submissions then lack it, and get jobs."""
    benchmark, edition = calibrated.benchmark, calibrated.edition
    bundled = calibrated.assess_bundled(progress)
    with service.store.write() as session:
        if service.benchmark_in(session) is not benchmark:
            return  # The round has just been published.
        retired = set(session.scalars(select(Entry).where(Entry.kind != "submission")))
        for system, output, scores, findings in bundled.values():
            entry = _put_bundled(session, system, output)
            retired.discard(entry)
            if entry.edition != edition.id:
                contents.save_lines(session, entry.id, output.lines, line_hashes(output.uniform))
                save_result(session, entry, edition.id, scores, findings, benchmark.subsets)
        for entry in retired:
            if entry.status != "withdrawn":
                move(session, entry, "withdrawn", "retire", "It no longer comes with the board.")
        if (round_ := round_of(session)) and round_.published_at:
            round_.edition = edition.model_dump(mode="json")
        status.put(session, status.EDITION, edition)
        status.put(session, status.EDITION_SEEN_AT, now())
        status.outdate_standings(session)


def open_from_cache(service: Service, scorer: Scorer) -> Calibrated | None:
    """Give a new store its first standings, if no model has to run for the metrics that vote.

    Returns the calibration if that was all of the scorer's metrics.
    """
    if current_standings(service):
        return None
    if calibrated := _open_with(service, scorer):
        return calibrated
    fewer = scorer.only(lambda x: x.votes or comes_late(x) or x.id == service.headline)
    if missing := [metric.info.id for metric in scorer.metrics if metric not in fewer.metrics]:
        waiting = dict.fromkeys(missing, "The baselines have yet to be scored.")
        fewer.unavailable = scorer.unavailable | waiting
        _open_with(service, fewer)
    return None


def _open_with(service: Service, scorer: Scorer) -> Calibrated | None:
    def refuse_to_score(stage: str, done: int, total: int) -> None:
        if stage in MODEL_STAGES and done < total:
            raise _NeedsModelsError

    try:
        calibrated = calibrate(service.benchmark, scorer, refuse_to_score)
        install(service, calibrated, refuse_to_score)
        update_standings(service)
    except _NeedsModelsError:
        return None
    return calibrated


def _put_bundled(session: Session, system: System, output: Tokenised) -> Entry:
    entry_id = re.sub("[^a-z0-9]+", "-", system.name.lower()).strip("-")
    # An attack is never "listed", so that no reader of that state takes it for a real system.
    state: State = "flagged" if system.kind == "attack" else "listed"
    reason = "An adversarial baseline." if system.kind == "attack" else ""
    entry = session.get(Entry, entry_id) or Entry(id=entry_id, submitted_at=now(), version=0)
    entry.name, entry.description, entry.code_url = system.name, system.description, system.url
    entry.kind = "attack" if system.kind == "attack" else "baseline"
    entry.is_combination, entry.notes = system.is_combination or None, list(output.notes)
    old_digest, entry.digest = entry.digest, digest(output.uniform)
    if entry not in session:
        entry.status, entry.status_since, entry.reason = state, now(), reason
        session.add(entry)
        session.flush()
        record(session, entry, SCORER, "add", reason)
    elif entry.status != state:
        move(session, entry, state, "add", reason)
    elif entry.digest != old_digest:
        record(session, entry, SCORER, "replace", "This release comes with another output.")
    return entry
