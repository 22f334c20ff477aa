"""Filling the gaps in entries' line scores: the judges that come late, and whatever was lost."""

import logging
from collections import Counter
from collections.abc import Sequence

from leaderboard.service import Service
from leaderboard.standings.damage import missing_line_scores
from leaderboard.standings.edition import comes_late
from leaderboard.store import contents
from leaderboard.store.tables import Entry
from leaderboard.worker.edition import Calibrated
from leaderboard.worker.progress import StoppedError
from leaderboard.worker.results import add_scores
from scoring.errors import GecError, full_reason, public_reason
from scoring.metrics.base import MetricInfo
from scoring.progress import Progress
from scoring.scorer import Scores

log = logging.getLogger(__name__)

# A judge that is away would otherwise be waited for once for every entry.
_FAILURES_IN_A_ROUND = 3


class Gaps:
    def __init__(self, service: Service, calibrated: Calibrated) -> None:
        self._service, self._store, self._calibrated = service, service.store, calibrated
        self._failures: Counter[str] = Counter()

    def discard_damaged(self) -> None:
        """Make gaps of the line scores that can't be read. Reads every one."""
        with self._store.read() as session:
            damaged = contents.unreadable_scores(session)
        if damaged:
            with self._store.write() as session:
                contents.discard_scores(session, damaged)

    def fill(self, progress: Progress, *, late: bool) -> list[str]:
        """The late judges' gaps, or all the others. Returns why any had to be left."""
        with self._store.read() as session:
            missing = missing_line_scores(session, self._calibrated.edition)
        failed: Counter[str] = Counter()
        reasons: list[str] = []
        # One entry that always fails must not keep the others from their turn.
        for entry_id in sorted(missing, key=self._failures.__getitem__):
            due = [m for m in missing[entry_id] if comes_late(m) == late]
            if due := [m for m in due if failed[m.id] < _FAILURES_IN_A_ROUND]:
                problems = self._fill_entry(entry_id, due, progress)
                failed.update(problems.keys())
                self._failures[entry_id] += bool(problems)
                reasons += problems.values()
        return reasons

    def _fill_entry(
        self, entry_id: str, metrics: Sequence[MetricInfo], progress: Progress
    ) -> dict[str, str]:
        """By metric id, what went wrong."""
        scores: Scores = {}
        problems = {}
        with self._store.exclusive(f"gaps-{entry_id}", is_single_use=True) as is_ours:
            for metric in metrics if is_ours else ():
                try:
                    with self._store.read() as session:
                        lines = contents.load_lines(session, entry_id)
                    scores[metric.id] = self._calibrated.score_under(metric, lines, progress)
                except StoppedError:
                    raise
                except Exception as error:  # Whatever one entry does, the rest must go on.
                    _log_failure(entry_id, metric, error)
                    problems[metric.id] = f"{metric.label} is missing: {public_reason(error)}"
            if scores:
                self._save(entry_id, scores)
        return problems

    def _save(self, entry_id: str, scores: Scores) -> None:
        with self._store.write() as session:
            entry = session.get(Entry, entry_id)
            if entry and entry.edition == self._calibrated.edition.id:
                add_scores(session, entry, scores, self._service.benchmark.subsets)
                log.info("Entry %s has its scores for %s.", entry_id, ", ".join(scores))


def _log_failure(entry_id: str, metric: MetricInfo, error: Exception) -> None:
    if isinstance(error, GecError):
        log.warning("Entry %s lacks %s: %s", entry_id, metric.id, full_reason(error))
    else:
        log.error("Entry %s could not be scored for %s.", entry_id, metric.id, exc_info=error)
