"""Starting an edition, which puts the baselines on the board under a scorer's metrics."""

import gc
import re

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.intake import digest
from leaderboard.screening.bundled import bundled_findings, systems_as_published
from leaderboard.screening.evidence import line_hashes
from leaderboard.service.core import Service
from leaderboard.service.lifecycle import move
from leaderboard.service.ranking import update_standings
from leaderboard.service.rows import current_standings
from leaderboard.standings.figures import save_result
from leaderboard.standings.records import comes_late
from leaderboard.store import contents, status
from leaderboard.store.log import SCORER, record
from leaderboard.store.tables import Entry, State, now
from leaderboard.worker.calibrated import MODEL_STAGES, Calibrated, calibrate
from scoring.corpora.benchmark import System
from scoring.progress import Progress, silent
from scoring.ranking.credit import tokenised_once
from scoring.scorer import Scorer
from scoring.text.retokenising import Tokenised


class _NeedsModelsError(Exception):
    pass


def install(service: Service, calibrated: Calibrated, progress: Progress = silent) -> None:
    """Make this the edition that scorers work in. The submissions then lack it, and get jobs."""
    benchmark, edition, known = service.benchmark, calibrated.edition, calibrated.screener.known
    systems = systems_as_published(benchmark)
    outputs = [tokenised_once(benchmark.source, system.lines) for system in systems]
    had = {x.name: x.scores for x in (known.unchanged, *known.baselines, *known.attacks)}
    scored = calibrated.score(outputs, progress, had=[had[system.name] for system in systems])
    findings = bundled_findings(benchmark, calibrated.screener)
    with service.store.write() as session:
        retired = set(session.scalars(select(Entry).where(Entry.kind != "submission")))
        for system, output, scores in zip(systems, outputs, scored, strict=True):
            entry = _put_bundled(session, system, output)
            retired.discard(entry)
            if entry.edition != edition.id:
                contents.save_lines(session, entry.id, output.lines, line_hashes(output.uniform))
                results = scores, findings[system.name], benchmark.subsets
                save_result(session, entry, edition.id, *results)
        for entry in retired:
            if entry.status != "withdrawn":
                move(session, entry, "withdrawn", "retire", "It no longer comes with the board.")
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
    fewer = scorer.only(lambda metric: metric.votes or comes_late(metric))
    if missing := [metric.info.id for metric in scorer.metrics if metric not in fewer.metrics]:
        waiting = dict.fromkeys(missing, "The baselines have yet to be scored.")
        fewer.unavailable = scorer.unavailable | waiting
        _open_with(service, fewer)
    return None


def _open_with(service: Service, scorer: Scorer) -> Calibrated | None:
    def refuse_to_score(stage: str, done: int, total: int) -> None:
        if stage in MODEL_STAGES and done < total:
            raise _NeedsModelsError

    gc.disable()  # It would spend a fifth of the time on cached lines, which all stay in use.
    try:
        calibrated = calibrate(service, scorer, refuse_to_score)
        install(service, calibrated, refuse_to_score)
        update_standings(service)
    except _NeedsModelsError:
        return None
    finally:
        gc.enable()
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
