"""Putting one store's board in place of another's, in one transaction, while scorers run."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from sqlalchemy import Connection, delete, select, true
from sqlalchemy.orm import Session

from leaderboard.store import queue, status
from leaderboard.store.archive import copy_rows
from leaderboard.store.tables import DURABLE, WAITING, Base, CachedLine, Entry, Job, Team
from scoring.errors import InputError


def holds_submissions(session: Session) -> bool:
    """Whether there is anything here that a new store would not make by itself."""
    queries = (select(Entry.id).where(Entry.kind == "submission"), select(Team.id))
    return any(session.scalar(query.limit(1)) for query in queries)


def replace_board(session: Session, source: Session) -> None:
    """`session` is a write on the store that is to be replaced."""
    require_benchmark(status.get(session, "benchmark"), status.get(source, "benchmark"))
    if status.get(session, "source_digest") != status.get(source, "source_digest"):
        raise InputError("The copy's entries are for another source than this benchmark's.")
    tables: list[type[Base]] = [Job, *reversed(DURABLE)]
    with _lifting_append_only(session.connection()):
        for table in tables:
            session.execute(delete(table))
    copy_rows(source, session, dict.fromkeys((*DURABLE, CachedLine), true()))
    queued = [job.entry_id for job in queue.jobs_in_order(source)]
    # New jobs, so that a scorer at work on an old one loses its lease and writes nothing.
    waiting = select(Entry).where(Entry.status.in_(WAITING) | Entry.id.in_(queued))
    for entry in session.scalars(waiting.order_by(Entry.submitted_at)).all():
        queue.enqueue(session, entry)
    _alert_scorers(session)


def require_benchmark(ours: str, theirs: str) -> None:
    if ours != theirs:
        raise InputError(
            f"The copy holds a board for {theirs}, not {ours}. "
            f"Set GEC_BENCHMARK={theirs}, or to that benchmark's folder."
        )


def _alert_scorers(session: Session) -> None:
    status.overtake_standings(session)
    # An edition that nobody works in makes the next scorer put its own baselines back.
    if edition := status.get(session, status.EDITION):
        status.put(session, status.EDITION, edition | {"id": ""})
        status.put(session, status.EDITION_SEEN_AT, datetime.fromtimestamp(0, UTC))


@contextmanager
def _lifting_append_only(connection: Connection) -> Iterator[None]:
    """Both databases undo this with the transaction, and show it to no other."""
    if connection.dialect.name == "sqlite":
        query = "SELECT name, sql FROM sqlite_master WHERE type = 'trigger'"
        steps = [(f'DROP TRIGGER "{name}"', sql) for name, sql in connection.exec_driver_sql(query)]
    else:
        tables = (f"ALTER TABLE {table.__tablename__}" for table in DURABLE)
        steps = [(f"{t} DISABLE TRIGGER USER", f"{t} ENABLE TRIGGER USER") for t in tables]
    for lift, _ in steps:
        connection.exec_driver_sql(lift)
    yield
    for _, put_back in steps:
        connection.exec_driver_sql(put_back)
