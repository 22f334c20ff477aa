"""Taking entries from the queue until it is empty. Any number of workers can share a store."""

import logging
import threading
import time
from contextlib import suppress
from datetime import datetime, timedelta

from leaderboard.screening import EarlierEntry, Output, screen
from leaderboard.service import Service
from leaderboard.store import StoreError, contents, queue, status
from leaderboard.store.log import SCORER, record
from leaderboard.store.queue import Lease, LeaseLostError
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


class StoppedError(Exception):
    """Raised through a progress callback to leave long work."""


class Worker:
    def __init__(self, service: Service, progress: Progress = silent) -> None:
        self.service = service
        self.stopping = threading.Event()
        self.lease: Lease | None = None
        self.busy_since: float | None = None
        """When the work under way last showed a sign of life."""
        self._store, self._settings = service.store, service.settings
        self._show = progress
        self._scorer = make_scorer(service)
        self._calibrated: Calibrated | None = None
        self._activity: str | None = None
        self._reported_at = 0.0
        self._models_are_checked = False
        self._is_warm = False

    def drain(self) -> None:
        """Score every job that is due. Raises GecError if no entry at all can be scored now."""
        calibrated = self._prepare()
        while not self.stopping.is_set():
            with self._store.write() as session:
                if status.get(session, status.EDITION)["id"] != calibrated.edition.id:
                    return
                queue.enqueue_outdated(session, calibrated.edition.id)
            with queue.lease_next(self._store, self._settings.lease_seconds) as lease:
                if lease is None:
                    return
                self._attempt(lease, calibrated)

    def has_work(self) -> bool:
        with self._store.read() as session:
            return queue.next_job(self._store, session) is not None

    def warm(self) -> None:
        """Spend idle time on making the next entry quicker, and give way to any that comes."""

        def give_way(stage: str, done: int, total: int) -> None:
            if self.stopping.is_set() or self.has_work():
                raise StoppedError
            self.busy_since = time.monotonic()

        if self._is_warm or not self._settings.warm_when_idle:
            return
        try:
            with suppress(StoppedError):
                give_way("", 0, 0)
                self._check_models()
                self._scorer.warm(self.service.benchmark.source, give_way)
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

    def _prepare(self) -> Calibrated:
        try:
            if has_gained_a_vote(self.service, self._scorer):
                self._scorer, self._calibrated = make_scorer(self.service), None
            if self._calibrated is None:
                self._calibrated = self._calibrate()
            if self._activity:
                self._set_activity(None)
        except StoppedError:
            raise
        except Exception as error:  # Whatever it is, the waiting entries need a reason and an end.
            self._set_activity(f"The scorer is held up: {public_reason(error)}")
            with self._store.write() as session:
                queue.fail_overdue(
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
        install(self.service, calibrated)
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
                except StoppedError:
                    lease.put_back()
                except _NOT_THE_ENTRYS_FAULT as error:
                    log.warning("Entry %s is delayed: %s", lease.entry_id, full_reason(error))
                    lease.put_back(wait, f"Delayed: {public_reason(error)}")
                    with self._store.write() as session:
                        queue.fail_overdue(session, self._settings.queue_deadline_hours)
                except Exception as error:  # Whatever one entry does, the rest must go on.
                    log.exception("Entry %s could not be scored.", lease.entry_id)
                    lease.record_error(public_reason(error), wait)
        finally:
            self.lease = self.busy_since = None

    def _score(self, lease: Lease, calibrated: Calibrated) -> None:
        def report(stage: str, done: int, total: int) -> None:
            if self._note_progress(stage, done, total):
                lease.report(total - done)

        started, benchmark = time.monotonic(), self.service.benchmark
        log.info("Scoring entry %s.", lease.entry_id)
        with self._store.read() as session:
            entry = session.get_one(Entry, lease.entry_id)
            name, lines = entry.name, contents.load_lines(session, entry.id)
            earlier = [EarlierEntry(*x) for x in contents.load_rivals(session, entry).items()]
        scores = self._scorer.score(benchmark.source, lines, gold=benchmark.gold, progress=report)
        findings = screen(Output(name, lines, scores), calibrated.screener, earlier)
        with lease.holding() as (session, job):
            save_result(session, job.entry, calibrated.edition.id, scores, findings)
            record(session, job.entry, SCORER, "score", f"The verdict is {job.entry.verdict}.")
            session.delete(job)
        log.info("Scored entry %s in %.1f s.", lease.entry_id, time.monotonic() - started)

    def _note_progress(self, stage: str, done: int, total: int) -> bool:
        """Whether it is time to write the progress down."""
        if self.stopping.is_set():
            raise StoppedError
        self._show(stage, done, total)
        if stage == "Scoring" and done < total:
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
