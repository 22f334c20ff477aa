"""Whether the board is doing its work."""

from datetime import datetime

from leaderboard.service.core import Service
from leaderboard.service.housekeeping import stranded_entries
from leaderboard.service.records import Health
from leaderboard.standings.snapshots import newest_stored
from leaderboard.store import queue, status
from leaderboard.store.database import StoreError
from leaderboard.store.tables import Job, now

_MISSED_RUNS = 3


def get_health(service: Service) -> Health:
    try:
        with service.store.read() as session:
            scorer = status.get(session, status.SCORER) or {}
            jobs = queue.jobs_in_order(session)
            waiting = [job for job in jobs if not job.is_rescore]
            stranded = tuple(entry.id for entry in stranded_entries(service, session))
            snapshot = newest_stored(session)
            delayed = [j for j in jobs if j.is_rescore and (j.delay_reason or j.last_error)]
            seen_at = datetime.fromisoformat(scorer["seen_at"]) if scorer else None
            health = Health(
                ok=True,
                scorer_age_seconds=_age(seen_at),
                oldest_queued_age_seconds=_age(min((j.queued_at for j in waiting), default=None)),
                queued=len(waiting),
                rescoring=len(jobs) - len(waiting),
                stranded=stranded,
                snapshot=snapshot.id if snapshot else None,
                scorer_activity=scorer.get("activity"),
                publishing=status.get(session, status.PUBLISHING),
            )
        service.store.require_space()
    except StoreError as error:
        return Health(ok=False, reason=str(error))
    reason = _trouble(service, health, min(delayed, key=lambda job: job.queued_at, default=None))
    return health.model_copy(update={"ok": reason is None, "reason": reason})


def _trouble(service: Service, health: Health, delayed_rescore: Job | None) -> str | None:
    settings = service.settings
    if health.snapshot is None:
        return f"There are no standings yet. {health.scorer_activity or 'The scorer makes them.'}"
    # A site that has just started gives its scorer time to do so too.
    ages = (health.scorer_age_seconds, _age(service.opened_at))
    silence = min(age for age in ages if age is not None)
    if silence > _MISSED_RUNS * max(settings.scorer_interval_seconds, settings.lease_seconds):
        return f"No scorer has run for {silence:.0f} seconds. Start one: gec-leaderboard work"
    if health.stranded:
        return (
            f"Entry {health.stranded[0]} is waiting, but has dropped out of the queue. "
            "A scorer puts it back on its next run."
        )
    hours = settings.queue_deadline_hours
    if (health.oldest_queued_age_seconds or 0) > hours * 3600:
        return f"An entry has been queued for over {hours:g} hours."
    # Its entry keeps its place, but new standings wait for it.
    if (job := delayed_rescore) and (_age(job.queued_at) or 0) > hours * 3600:
        cause = job.delay_reason or job.last_error
        return f"Re-scoring entry {job.entry_id} has been held up for over {hours:g} hours. {cause}"
    return None


def _age(moment: datetime | None) -> float | None:
    return round((now() - moment).total_seconds(), 1) if moment else None
