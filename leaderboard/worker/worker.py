"""Taking entries from the queue until it is empty. Any number of workers can share a store."""

import logging
import math
import threading
import time
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from leaderboard.screening import EarlierEntry, Output, screen
from leaderboard.service import Service, leases
from leaderboard.service.leases import Lease, LeaseLostError
from leaderboard.store import StoreError, contents, queue, status
from leaderboard.store.log import SCORER, record
from leaderboard.store.tables import Entry, now
from leaderboard.worker.edition import (
    Calibrated,
    calibrate,
    has_gained_a_vote,
    install,
    lost_voter,
    make_scorer,
    open_from_cache,
)
from leaderboard.worker.gaps import Gaps
from leaderboard.worker.progress import MODEL_STAGES, Countdown, StoppedError
from leaderboard.worker.results import save_result
from scoring.errors import (
    DataUnavailableError,
    GecError,
    ModelUnavailableError,
    full_reason,
    public_reason,
)
from scoring.known_answers import check_known_answers
from scoring.progress import Progress, silent

log = logging.getLogger(__name__)

_NOT_THE_ENTRYS_FAULT = (ModelUnavailableError, DataUnavailableError, StoreError)
_SECONDS_BETWEEN_REPORTS = 1
_SECONDS_BETWEEN_INSPECTIONS = 3600


class Worker:
    def __init__(self, service: Service, progress: Progress = silent) -> None:
        self.service = service
        self.stopping = threading.Event()
        self.lease: Lease | None = None
        self.busy_since: float | None = None
        """When the work on the scoring thread last showed a sign of life."""
        # A judge at a URL may hang for minutes, so it gets a thread. A local one shares the
        # scoring thread, because two threads can't safely load models at once.
        self.judges_are_remote = all(judge.url for judge in service.settings.judges)
        self._store, self._settings = service.store, service.settings
        self._show = progress
        self._scorer = make_scorer(service)
        self._calibrated: Calibrated | None = None
        self._gaps: Gaps | None = None
        self._inspected_at = -math.inf
        self._activity: str | None = None
        self._reported_at = 0.0
        self._models_are_checked = False
        self._is_warm = False

    def drain(self) -> None:
        """Score every job that is due. Raises GecError if no entry at all can be scored now."""
        calibrated = self._prepare()
        self._restore_lost_scores()
        while not self.stopping.is_set():
            with self._store.write() as session:
                if status.get(session, status.EDITION)["id"] != calibrated.edition.id:
                    return
                queue.enqueue_outdated(session, calibrated.edition.id)
            with leases.lease_next(self._store, self._settings.lease_seconds) as lease:
                if lease is None:
                    return
                self._attempt(lease, calibrated)

    def has_work(self) -> bool:
        with self._store.read() as session:
            return leases.next_job(self._store, session) is not None

    def judge(self) -> list[str]:
        """Spend idle time on the judges that don't vote. Returns why any score had to be left.

        Raises StoppedError to give way to a new entry.
        """

        def report(stage: str, done: int, total: int) -> None:
            self._give_way(is_watched=not self.judges_are_remote)
            self._show("Judging", done, total)

        try:
            return self._gaps.fill(report, late=True) if self._gaps else []
        finally:
            if not self.judges_are_remote:
                self.busy_since = None

    def warm(self) -> None:
        """Spend idle time on making the next entry quicker, and give way to any that comes."""
        if self._is_warm or not self._settings.warm_when_idle:
            return
        try:
            with suppress(StoppedError):
                self._give_way()
                self._check_models()
                self._scorer.warm(self.service.benchmark.source, self._give_way)
                self._is_warm = True
        finally:
            self.busy_since = None

    def beat(self) -> None:
        """Tell the others that this scorer is alive."""
        with self._store.write() as session:
            status.put(session, status.SCORER, {"seen_at": now(), "activity": self._activity})
            target = status.get(session, status.EDITION)
            if self._calibrated and target and target["id"] == self._calibrated.edition.id:
                status.put(session, status.EDITION_SEEN_AT, now())
        if lease := self.lease:
            with suppress(LeaseLostError):
                lease.renew()

    def _give_way(self, *_: object, is_watched: bool = True) -> None:
        if self.stopping.is_set() or self.lease or self.has_work():
            raise StoppedError
        if is_watched:
            self.busy_since = time.monotonic()

    def _restore_lost_scores(self) -> None:
        """Before any entry, because no new standings can be made without them."""

        def report(stage: str, done: int, total: int) -> None:
            self._note_progress(stage, done, total)

        if self._gaps is None:
            return
        try:
            if time.monotonic() - self._inspected_at > _SECONDS_BETWEEN_INSPECTIONS:
                self._gaps.discard_damaged()
                self._inspected_at = time.monotonic()
            self._gaps.fill(report, late=False)
        finally:
            self.busy_since = None

    def _prepare(self) -> Calibrated:
        try:
            if has_gained_a_vote(self.service, self._scorer):
                self._scorer, self._calibrated = make_scorer(self.service), None
            if self._calibrated is None:
                self._calibrated = self._calibrate()
                self._gaps = Gaps(self.service, self._calibrated)
            if self._activity:
                self._set_activity(None)
        except StoppedError:
            raise
        except Exception as error:  # Whatever it is, the waiting entries need a reason and an end.
            self._set_activity(f"The scorer is held up: {public_reason(error)}")
            with self._store.write() as session:
                leases.fail_overdue(
                    session, self._settings.queue_deadline_hours, public_reason(error)
                )
            raise
        finally:
            self.busy_since = None
        self._reclaim_edition(self._calibrated)
        return self._calibrated

    def _calibrate(self) -> Calibrated:
        def report(stage: str, done: int, total: int) -> None:
            if self._note_progress(stage, done, total) and done < total:
                self._set_activity(f"The baselines come first. {stage}: {done:,} of {total:,}.")

        if lost_voter(self.service, self._scorer):
            self._scorer = make_scorer(self.service)  # It may be back by now.
        if reason := lost_voter(self.service, self._scorer):
            raise ModelUnavailableError(reason)
        if opened := open_from_cache(self.service, self._scorer):
            return opened
        calibrated = calibrate(self.service, self._scorer, report)
        install(self.service, calibrated, report)
        return calibrated

    def _reclaim_edition(self, calibrated: Calibrated) -> None:
        """The scorer that started last sets the edition. Others wait until it is gone."""
        if self._store.get_status(status.EDITION)["id"] == calibrated.edition.id:
            return
        seen_at = datetime.fromisoformat(self._store.get_status(status.EDITION_SEEN_AT))
        if now() - seen_at < timedelta(seconds=self._settings.lease_seconds):
            raise GecError(
                "A scorer with other metrics or another version has taken over this store. "
                "Give every scorer the same settings."
            )
        install(self.service, calibrated)

    def _attempt(self, lease: Lease, calibrated: Calibrated) -> None:
        self.lease, self.busy_since = lease, time.monotonic()
        wait = self._settings.scorer_interval_seconds
        try:
            with suppress(LeaseLostError):
                try:
                    self._score(lease, calibrated)
                except LeaseLostError:
                    log.info("Entry %s was withdrawn or taken over meanwhile.", lease.entry_id)
                except StoppedError:
                    lease.put_back()
                except _NOT_THE_ENTRYS_FAULT as error:
                    log.warning("Entry %s is delayed: %s", lease.entry_id, full_reason(error))
                    lease.put_back(wait, f"Delayed: {public_reason(error)}")
                    with self._store.write() as session:
                        leases.fail_overdue(session, self._settings.queue_deadline_hours)
                except Exception as error:  # Whatever one entry does, the rest must go on.
                    log.exception("Entry %s could not be scored.", lease.entry_id)
                    lease.record_error(public_reason(error), wait)
        finally:
            self.lease = self.busy_since = None

    def _score(self, lease: Lease, calibrated: Calibrated) -> None:
        def report(stage: str, done: int, total: int) -> None:
            left = countdown.left_after(done, total)
            if self._note_progress(stage, done, total) and left:
                lease.report(left, has_advanced=done > 0)

        started, countdown = time.monotonic(), Countdown()
        log.info("Scoring entry %s.", lease.entry_id)
        with self._store.read() as session:
            entry = session.get_one(Entry, lease.entry_id)
            name, lines = entry.name, contents.load_lines(session, entry.id)
            earlier = _earlier_entries(session, entry)
        scores = calibrated.score(lines, report)
        findings = screen(Output(name, lines, scores), calibrated.screener, earlier)
        with lease.holding() as (session, job):
            subsets = self.service.benchmark.subsets
            save_result(session, job.entry, calibrated.edition.id, scores, findings, subsets)
            record(session, job.entry, SCORER, "score", f"The verdict is {job.entry.verdict}.")
            session.delete(job)
        log.info("Scored entry %s in %.1f s.", lease.entry_id, time.monotonic() - started)

    def _note_progress(self, stage: str, done: int, total: int) -> bool:
        """Whether it is time to write the progress down."""
        if self.stopping.is_set():
            raise StoppedError
        self._show(stage, done, total)
        if stage in MODEL_STAGES and done < total:
            self._check_models()
        self.busy_since = time.monotonic()
        is_due = self.busy_since - self._reported_at >= _SECONDS_BETWEEN_REPORTS
        if is_due or done in (0, total):
            self._reported_at = self.busy_since
            return True
        return False

    def _check_models(self) -> None:
        if not self._models_are_checked:
            check_known_answers(self._scorer)
            self._models_are_checked = True

    def _set_activity(self, activity: str | None) -> None:
        self._activity = activity
        self.beat()


def _earlier_entries(session: Session, entry: Entry) -> list[EarlierEntry]:
    earlier = contents.load_earlier(session, entry)
    names = Counter(other.name for other, _ in earlier)
    return [
        EarlierEntry(
            other.name if names[other.name] == 1 else f"{other.name} ({other.id})",
            hashes,
            is_rejected=other.status == "rejected",
            is_own_team=other.team_id == entry.team_id,
            links_to_code=bool(other.code_url),
        )
        for other, hashes in earlier
    ]
