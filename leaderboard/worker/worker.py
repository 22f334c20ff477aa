"""Taking jobs from the queue until it is empty. Any number of workers can share a store.

A job is an entry and a metric that it lacks, whether the entry is new, the edition is, the metric
is a judge that comes late, or its scores were lost. A round's final lines count as one such metric.
"""

import logging
import math
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from leaderboard.intake import digest
from leaderboard.screening.evidence import EarlierEntry, line_hashes
from leaderboard.service import leases, rounds
from leaderboard.service.core import Service
from leaderboard.service.leases import Lease, LeaseLostError
from leaderboard.service.lifecycle import due_state, flag_reason
from leaderboard.service.ranking import update_standings
from leaderboard.standings.damage import missing_line_scores
from leaderboard.standings.figures import add_scores, save_result
from leaderboard.standings.records import comes_late
from leaderboard.store import contents, queue, sealed, status
from leaderboard.store.database import StoreError
from leaderboard.store.log import SCORER, record
from leaderboard.store.tables import Entry, now
from leaderboard.worker.edition import (
    MODEL_STAGES,
    Calibrated,
    calibrate,
    install,
    make_scorer,
    open_from_cache,
)
from scoring.errors import (
    DataUnavailableError,
    GecError,
    ModelUnavailableError,
    full_reason,
    public_reason,
)
from scoring.known_answers import check_known_answers
from scoring.models import spacy_model
from scoring.progress import Progress, silent
from scoring.ranking.credit import CREDITS
from scoring.text.retokenising import retokenise

log = logging.getLogger(__name__)

_NOT_THE_ENTRYS_FAULT = (ModelUnavailableError, DataUnavailableError, StoreError)
_SECONDS_BETWEEN_INSPECTIONS = 3600


class StoppedError(Exception):
    """Raised through a progress callback to leave long work."""


class Worker:
    def __init__(self, service: Service, progress: Progress = silent) -> None:
        self.service = service
        self.stopping = threading.Event()
        self.leases: dict[bool, Lease] = {}
        """Those that it holds, by whether the job is a late judge's."""
        self.busy_since: float | None = None
        """When the work on the scoring thread last showed a sign of life."""
        # A judge at a URL may hang for minutes, so it gets a thread. A local one shares the
        # scoring thread, because two threads can't safely load models at once.
        self.judges_are_remote = all(judge.url for judge in service.settings.judges)
        self._store, self._settings = service.store, service.settings
        self._show = progress
        self._scorer = make_scorer(service)
        if any(metric.uses_annotator for metric in self._scorer.metrics):
            spacy_model.locate()  # Without it this scorer would take jobs and do none.
        self._calibrated: Calibrated | None = None
        self._final: Calibrated | None = None
        self._scoring_thread: threading.Thread | None = None
        self._activity: str | None = None
        self._inspected_at = -math.inf
        self._models_are_checked = self._is_warm = False

    def drain(self) -> None:
        """Do every job that a rank needs. Raises GecError if no entry at all can be scored now."""
        with self._on_the_scoring_thread():
            calibrated = self._prepare()
            self._fill_queue(calibrated)
            while self._take_job(calibrated) or self._fill_queue(calibrated):
                pass

    def judge(self) -> None:
        """Spend idle time on the judges that don't vote, and give way to any entry that comes."""
        calibrated, started = self._calibrated, now()  # One try each, however long a failure takes.
        with nullcontext() if self.judges_are_remote else self._on_the_scoring_thread():
            while calibrated and self._is_idle():
                if not self._take_job(calibrated, late=True, due_by=started):
                    break

    def has_work(self, *, late: bool = False) -> bool:
        with self._store.read() as session:
            return leases.next_job(self._store, session, self._metrics(late)) is not None

    def warm(self) -> None:
        """Spend idle time on making the next entry quicker, and give way to any that comes."""
        if self._settings.warm_when_idle and not self._is_warm and self._is_idle():
            with self._on_the_scoring_thread():
                self._check_models()
                self._scorer.warm(self.service.benchmark.source, self._give_way)
                self._is_warm = True

    def has_stalled(self) -> bool:
        since, limit = self.busy_since, 60 * self._settings.stall_minutes
        return since is not None and time.monotonic() - since > limit

    def beat(self) -> None:
        """Tell the others that this scorer is alive."""
        with self._store.write() as session:
            status.put(session, status.SCORER, {"seen_at": now(), "activity": self._activity})
            if self._calibrated and _is_current(session, self._calibrated):
                status.put(session, status.EDITION_SEEN_AT, now())
        for lease in list(self.leases.values()):
            with suppress(LeaseLostError):
                lease.renew()

    def _metrics(self, late: bool) -> list[str]:
        """Those of the late judges' jobs, or of all the others."""
        ids = [x.info.id for x in self._scorer.metrics if comes_late(x.info) == late]
        return ids if late else [queue.WHOLE, queue.FINAL, *CREDITS, *ids]

    def _is_idle(self) -> bool:
        return not (self.stopping.is_set() or False in self.leases or self.has_work())

    @contextmanager
    def _on_the_scoring_thread(self) -> Iterator[None]:
        self._scoring_thread, self.busy_since = threading.current_thread(), time.monotonic()
        try:
            with suppress(StoppedError):
                yield
        finally:
            self._scoring_thread = self.busy_since = None

    def _prepare(self) -> Calibrated:
        def report(stage: str, done: int, total: int) -> None:
            self._note_progress(stage, done, total)
            if done < total:
                self._set_activity(f"The baselines come first. {stage}: {done:,} of {total:,}.")

        if self._metrics(late=True):  # A judge may have been admitted since, and so have a vote.
            with suppress(ModelUnavailableError):
                fresh = make_scorer(self.service)
                if [x.info for x in fresh.metrics] != [x.info for x in self._scorer.metrics]:
                    self._scorer, self._calibrated, self._final = fresh, None, None
        with self._store.read() as session:
            benchmark = self.service.benchmark_in(session)
        if self._calibrated and self._calibrated.benchmark is not benchmark:
            self._calibrated = None
        try:
            calibrated = self._calibrated or open_from_cache(self.service, self._scorer)
            if calibrated is None:
                calibrated = calibrate(benchmark, self._scorer, report)
                install(self.service, calibrated, report)
        except StoppedError:
            raise
        except Exception as error:  # Whatever it is, the waiting entries need a reason and an end.
            self._set_activity(f"The scorer is held up: {public_reason(error)}")
            self._fail_overdue(public_reason(error))
            raise
        self._calibrated = calibrated
        if self._activity:
            self._set_activity(None)
        self._reclaim_edition(calibrated)
        return calibrated

    def _reclaim_edition(self, calibrated: Calibrated) -> None:
        """The scorer that started last sets the edition. Others wait until it is gone."""
        with self._store.read() as session:
            if _is_current(session, calibrated):
                return
            seen_at = datetime.fromisoformat(status.get(session, status.EDITION_SEEN_AT))
        if now() - seen_at < timedelta(seconds=self._settings.lease_seconds):
            raise GecError(
                "A scorer with other metrics or another version has taken over this store. "
                "Give every scorer the same settings."
            )
        install(self.service, calibrated)

    def _fill_queue(self, calibrated: Calibrated) -> bool:
        """Give a job to whatever is lacking, and say whether there was anything."""
        damaged = []
        with self._store.read() as session:
            is_finishing = bool(rounds.finalists(self.service, session))
        if is_finishing:  # An entry that came just in time is final only once it is listed.
            update_standings(self.service)
        if time.monotonic() - self._inspected_at > _SECONDS_BETWEEN_INSPECTIONS:
            with self._store.read() as session:  # It reads every line score.
                damaged, self._inspected_at = contents.unreadable_scores(session), time.monotonic()
        with self._store.write() as session:
            contents.discard_scores(session, damaged)
            if not _is_current(session, calibrated):
                return False
            missing = [(x, m.id) for x, m in missing_line_scores(session, calibrated.edition)]
            results = rounds.final_results(self.service, session, or_flagged=True)
            missing += [(id_, queue.FINAL) for id_, result in results.items() if not result]
            return queue.fill(session, calibrated.edition.id, missing)

    def _take_job(
        self, calibrated: Calibrated, *, late: bool = False, due_by: datetime | None = None
    ) -> bool:
        """False if there was none for this scorer."""
        with self._store.read() as session:
            if self.stopping.is_set() or not _is_current(session, calibrated):
                return False
        seconds = self._settings.lease_seconds
        with leases.lease_next(self._store, seconds, self._metrics(late), due_by) as lease:
            if lease:
                self.leases[late] = lease
                try:
                    self._attempt(lease, calibrated, late)
                except LeaseLostError:
                    log.info("The job on %s was withdrawn or taken over meanwhile.", lease)
                finally:
                    del self.leases[late]
        return lease is not None

    def _attempt(self, lease: Lease, calibrated: Calibrated, late: bool) -> None:
        wait = self._settings.scorer_interval_seconds
        started, progress = time.monotonic(), self._give_way if late else self._count_down(lease)
        try:
            log.info("Scoring %s.", lease)
            if lease.metric == queue.FINAL:
                self._score_final(lease, progress)
            else:
                self._score(lease, calibrated, progress)
            log.info("Scored %s in %.1f s.", lease, time.monotonic() - started)
        except StoppedError:
            lease.put_back()
        except _NOT_THE_ENTRYS_FAULT as error:
            log.warning("Scoring %s is delayed: %s", lease, full_reason(error))
            lease.put_back(wait, f"Delayed: {public_reason(error)}")
            self._fail_overdue()
        except Exception as error:  # Whatever one entry does, the rest must go on.
            lease.record_error(public_reason(error), wait)  # Raises again if the lease is lost.
            log.exception("Could not score %s.", lease)

    def _score(self, lease: Lease, calibrated: Calibrated, progress: Progress) -> None:
        benchmark, metric = calibrated.benchmark, lease.metric
        with self._store.read() as session:
            entry = session.get_one(Entry, lease.entry_id)
            name, lines = entry.name, contents.load_lines(session, entry.id)
            earlier = [] if metric else _earlier_entries(session, entry)
        output = retokenise(benchmark.source, lines)
        if metric == queue.WHOLE:
            scores, findings = calibrated.assess(name, output, earlier, progress)
        else:
            scores = calibrated.shown(calibrated.score([output], progress, metric)[0], metric)
        with lease.holding() as (session, job):
            if metric == queue.WHOLE:
                results = scores, findings, benchmark.subsets
                save_result(session, job.entry, calibrated.edition.id, *results)
                record(session, job.entry, SCORER, "score", f"The verdict is {job.entry.verdict}.")
            elif job.entry.edition == calibrated.edition.id:
                add_scores(session, job.entry, scores, benchmark.subsets)
            session.delete(job)

    def _score_final(self, lease: Lease, progress: Progress) -> None:
        """The same for the lines that are set aside. The entry and its log stay as they are."""
        with self._store.read() as session:
            sealed.turn(session)
            benchmark = self.service.final_benchmark(session)
            entry = session.get_one(Entry, lease.entry_id)
            name, is_bundled = entry.name, entry.kind != "submission"
            lines = () if is_bundled else contents.load_lines(session, entry.id)
            earlier = [] if is_bundled else _earlier_entries(session, entry)
        if not (self._final and self._final.benchmark is benchmark):
            self._final = calibrate(benchmark, self._scorer, progress)
        if is_bundled:
            _, output, scores, findings = self._final.assess_bundled(progress)[name]
        else:
            output = retokenise(benchmark.source, lines)
            scores, findings = self._final.assess(name, output, earlier, progress)
        with lease.holding() as (session, job):
            session.delete(job)
            if self.service.final_benchmark(session) is not benchmark:
                return  # The gold was corrected meanwhile, so it will get another job.
            sealed.turn(session)
            final, edition = sealed.final_copy(session, job.entry), self._final.edition
            if is_bundled:
                hashes = line_hashes(output.uniform)
                contents.save_lines(session, final.id, output.lines, hashes, aside=True)
                final.digest, final.notes = digest(output.uniform), list(output.notes)
            save_result(session, final, edition.id, scores, findings, benchmark.subsets)
            if not (is_bundled or final.decision):
                final.status = due_state(final)
                final.reason = flag_reason(final) * (final.status == "flagged")
            sealed.keep(session, final)
            rounds.require_round(self.service, session).edition = edition.model_dump(mode="json")

    def _count_down(self, lease: Lease) -> Progress:
        """One count of lines for all of a job's passes.

        How long a pass is shows only when it starts, so each takes two thirds of what is left.
        """
        at_start = 0.0

        def report(stage: str, done: int, total: int) -> None:
            nonlocal at_start
            self._note_progress(stage, done, total)
            if total:
                left = (at_start or total) * (1 - 2 / 3 * done / total)
                at_start = left if done == total else at_start
                lease.report(math.ceil(left), has_advanced=done > 0)

        return report

    def _give_way(self, stage: str, done: int, total: int) -> None:
        if done < total and not self._is_idle():
            raise StoppedError
        if self._scoring_thread is threading.current_thread():
            self.busy_since = time.monotonic()
        self._show("Judging", done, total)

    def _note_progress(self, stage: str, done: int, total: int) -> None:
        if self.stopping.is_set():
            raise StoppedError
        self._show(stage, done, total)
        if stage in MODEL_STAGES and done < total:
            self._check_models()
        self.busy_since = time.monotonic()

    def _check_models(self) -> None:
        if not self._models_are_checked:
            check_known_answers(self._scorer)
            self._models_are_checked = True

    def _set_activity(self, activity: str | None) -> None:
        self._activity = activity
        self.beat()

    def _fail_overdue(self, problem: str = "") -> None:
        with self._store.write() as session:
            leases.fail_overdue(session, self._settings.queue_deadline_hours, problem)


def _is_current(session: Session, calibrated: Calibrated) -> bool:
    return (status.get(session, status.EDITION) or {}).get("id") == calibrated.edition.id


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
