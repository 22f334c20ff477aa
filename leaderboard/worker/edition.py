"""Putting the baselines on the board under a scorer's metrics."""

import gc
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.config.home import line_scores_file
from leaderboard.intake import digest
from leaderboard.screening import Finding, Screener, line_hashes
from leaderboard.screening.bundled import bundled_findings, bundled_systems, load_screener
from leaderboard.service import Service, current_standings
from leaderboard.service.lifecycle import move
from leaderboard.service.ranking import update_standings
from leaderboard.standings.edition import Edition, comes_late
from leaderboard.store import contents, status
from leaderboard.store.line_cache import StoreCache
from leaderboard.store.log import SCORER, record
from leaderboard.store.tables import Entry, State, now
from leaderboard.worker.progress import MODEL_STAGES
from leaderboard.worker.results import save_result
from scoring.cache import FileCache, content_key
from scoring.corpora.benchmark import Benchmark, System
from scoring.errors import InputError, ModelUnavailableError, without_addresses
from scoring.metrics.base import LineScores, MetricInfo
from scoring.progress import Progress, silent
from scoring.ranking.credit import GUARDED
from scoring.scorer import Scorer, Scores
from scoring.shipped import WithShippedScores

# A late judge can give way to a new entry only between chunks.
_JUDGED_AT_ONCE = 16


@dataclass(frozen=True)
class Calibrated:
    """All that it takes to score and screen an entry in one edition."""

    benchmark: Benchmark
    edition: Edition
    scorer: Scorer
    screener: Screener

    def score(self, lines: Sequence[str], progress: Progress) -> Scores:
        """All that ranking and screening read, and the late judges where they are cached."""
        [scores] = self._score_rest([lines], [{}], progress)
        return scores

    def score_bundled(self, systems: Sequence[System], progress: Progress) -> list[Scores]:
        """The same, starting from the scores that screening has already."""
        known = self.screener.known
        had = {x.name: x.scores for x in (known.unchanged, *known.baselines, *known.attacks)}
        return self._score_rest(
            [x.lines for x in systems], [had[x.name] for x in systems], progress
        )

    def score_under(
        self, metric: MetricInfo, lines: Sequence[str], progress: Progress
    ) -> LineScores:
        source, gold = self.benchmark.source, self.benchmark.gold
        if metric.id == GUARDED:
            return self.screener.guard.credit(source, [lines], progress)[0]
        scorer = self.scorer.only(lambda other: other.id == metric.id)
        if comes_late(metric):
            scorer.chunk_lines = _JUDGED_AT_ONCE
        return scorer.score(source, lines, gold=gold, progress=progress)[metric.id]

    def _score_rest(
        self, outputs: Sequence[Sequence[str]], had: Sequence[Scores], progress: Progress
    ) -> list[Scores]:
        source, gold = self.benchmark.source, self.benchmark.gold
        rest = _prompt(self.scorer).only(lambda metric: metric.id not in had[0])
        results = rest.score_many(source, outputs, gold=gold, progress=progress)
        if self.edition.guarded and GUARDED not in had[0]:
            credits = self.screener.guard.credit(source, outputs, progress)
            results = [x | {GUARDED: credit} for x, credit in zip(results, credits, strict=True)]
        late, ids = self.scorer.only(comes_late), [m.id for m in self.edition.scored_by_line]
        found = (
            a | b | late.cached(source, x) for a, b, x in zip(had, results, outputs, strict=True)
        )
        return [{metric: scores[metric] for metric in ids if metric in scores} for scores in found]


class _NeedsModelsError(Exception):
    pass


def make_scorer(service: Service, metrics: Sequence[str] | None = None) -> Scorer:
    scorer = _scorer_for(service, metrics or service.settings.metrics or None)
    if not any(metric.info.votes for metric in scorer.metrics):
        raise InputError("A board needs a metric that votes, such as `some`. See GEC_METRICS.")
    return scorer


def calibrate(service: Service, scorer: Scorer, progress: Progress) -> Calibrated:
    """Quick with shipped scores; otherwise long, and resumable."""
    benchmark = service.benchmark
    screener = load_screener(benchmark, _prompt(scorer), progress)
    metrics = [metric.info for metric in scorer.metrics]
    parts = [
        screener.signature,
        screener.guard.info.signature,
        benchmark.fingerprint,
        *(f"{metric.signature} {metric.votes}" for metric in metrics),
        *(f"{s.name} {s.kind} {digest(s.lines)}" for s in bundled_systems(benchmark)),
    ]
    unavailable = {name: without_addresses(why) for name, why in scorer.unavailable.items()}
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


def install(service: Service, calibrated: Calibrated, progress: Progress = silent) -> None:
    """Make this the edition that scorers work in, with the bundled rows of this release."""
    systems = {_slug(system.name): system for system in bundled_systems(service.benchmark)}
    results: dict[str, tuple[Scores, list[Finding]]] = {}
    # Screening is too slow for the write lock, and a restart in the same edition needs none.
    while not _try_install(service, calibrated.edition, systems, results):
        scored = calibrated.score_bundled(list(systems.values()), progress)
        findings = bundled_findings(service.benchmark, calibrated.screener)
        for (entry_id, system), scores in zip(systems.items(), scored, strict=True):
            results[entry_id] = scores, findings[system.name]


def open_from_cache(service: Service, scorer: Scorer) -> Calibrated | None:
    """Give a new store its first standings, from the metrics that need no model to be run.

    Returns the calibration if that was all of the scorer's metrics.
    """
    if current_standings(service):
        return None
    if calibrated := _open_with(service, scorer):
        return calibrated
    missing = _uncached_metrics(service, _prompt(scorer))
    ready = [m.info for m in scorer.metrics if _family(m.info.id) not in missing]
    if missing and any(metric.votes for metric in ready):
        fewer = make_scorer(service, [_family(metric.id) for metric in ready])
        fewer.unavailable |= dict.fromkeys(missing, "The baselines have yet to be scored.")
        _open_with(service, fewer)
    return None


def has_gained_a_vote(service: Service, scorer: Scorer) -> bool:
    """Whether a judge has been admitted since the scorer was made."""
    mute = {metric.info.id for metric in scorer.metrics if not metric.info.votes}
    try:
        fresh = _scorer_for(service, [_family(metric_id) for metric_id in mute])
    except ModelUnavailableError:
        return False
    return any(metric.info.votes and metric.info.id in mute for metric in fresh.metrics)


def lost_voter(service: Service, scorer: Scorer) -> str | None:
    """Why the scorer lacks a judge that votes in the standings. Going on would change the ranks."""
    snapshot = current_standings(service)
    for metric in snapshot.metrics if snapshot and service.settings.judges else ():
        if metric.votes and (reason := scorer.unavailable.get(_family(metric.id))):
            return f"{metric.label} votes, but can't be had (GEC_METRICS can drop it). {reason}"
    return None


def _scorer_for(service: Service, ids: Sequence[str] | None) -> Scorer:
    local_file = line_scores_file(service.settings)
    local = FileCache(local_file) if local_file.exists() else None
    cache = WithShippedScores(StoreCache(service.store, local))
    return Scorer(ids, also=[service.benchmark.shown_metric], config=service.settings, cache=cache)


def _prompt(scorer: Scorer) -> Scorer:
    return scorer.only(lambda metric: not comes_late(metric))


def _open_with(service: Service, scorer: Scorer) -> Calibrated | None:
    gc.disable()  # It would spend a fifth of the time on cached lines, which all stay in use.
    try:
        calibrated = calibrate(service, scorer, _refuse_to_score)
        install(service, calibrated, _refuse_to_score)
        update_standings(service)
    except _NeedsModelsError:
        return None
    finally:
        gc.enable()
    return calibrated


def _try_install(
    service: Service,
    edition: Edition,
    systems: Mapping[str, System],
    results: Mapping[str, tuple[Scores, list[Finding]]],
) -> bool:
    """False, with nothing written, if a row needs a result that is not given."""
    with service.store.write() as session:
        stored = session.scalars(select(Entry).where(Entry.kind != "submission")).all()
        outdated = systems.keys() - {entry.id for entry in stored if entry.edition == edition.id}
        if not outdated <= results.keys():
            return False
        for entry_id, system in systems.items():
            entry = _put_bundled(session, entry_id, system)
            if entry_id in outdated:
                save_result(
                    session, entry, edition.id, *results[entry_id], service.benchmark.subsets
                )
        for entry in stored:
            if entry.id not in systems and entry.status != "withdrawn":
                reason = "It no longer comes with the board."
                move(session, entry, "withdrawn", "retire", reason)
        status.put(session, status.EDITION, edition)
        status.put(session, status.EDITION_SEEN_AT, now())
        status.outdate_standings(session)
    return True


def _uncached_metrics(service: Service, scorer: Scorer) -> set[str]:
    benchmark = service.benchmark
    ids = {metric.info.id for metric in scorer.metrics}
    missing: set[str] = set()
    for system in bundled_systems(benchmark):
        missing |= ids - set(scorer.cached(benchmark.source, system.lines, gold=benchmark.gold))
    return set(map(_family, missing))


def _refuse_to_score(stage: str, done: int, total: int) -> None:
    if stage in MODEL_STAGES and done < total:
        raise _NeedsModelsError


def _put_bundled(session: Session, entry_id: str, system: System) -> Entry:
    # An attack is never "listed", so that no reader of that state takes it for a real system.
    state: State = "flagged" if system.kind == "attack" else "listed"
    reason = "An adversarial baseline." if system.kind == "attack" else ""
    entry = session.get(Entry, entry_id)
    is_new = entry is None
    entry = entry or Entry(id=entry_id, submitted_at=now(), version=0)
    entry.name, entry.description, entry.code_url = system.name, system.description, system.url
    entry.kind = "attack" if system.kind == "attack" else "baseline"
    entry.is_combination = system.is_ensemble or None
    has_new_text = entry.digest != digest(system.lines)
    entry.digest = digest(system.lines)
    if is_new:
        entry.status, entry.status_since, entry.reason = state, now(), reason
        session.add(entry)
        session.flush()
        record(session, entry, SCORER, "add", reason)
    elif entry.status != state:
        move(session, entry, state, "add", reason)
    elif has_new_text:
        record(session, entry, SCORER, "replace", "This release comes with another output.")
    if has_new_text:
        contents.save_lines(session, entry_id, system.lines, line_hashes(system.lines))
    return entry


def _family(metric_id: str) -> str:
    """`llm_s:<judge>` is asked for as `llm_s`."""
    return metric_id.partition(":")[0]


def _slug(name: str) -> str:
    return re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")
