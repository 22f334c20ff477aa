"""Bringing the standings up to date. No model is needed, so any process can do it.

An entry becomes listed or flagged in the transaction that adds it to the standings.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.service import rounds
from leaderboard.service.core import Service
from leaderboard.service.lifecycle import due_state, flag_reason, move
from leaderboard.service.rows import unplaced_row
from leaderboard.standings.figures import lineage_of
from leaderboard.standings.finals import with_round_fields
from leaderboard.standings.placings import place
from leaderboard.standings.pool import measure, measures_in, pool_key
from leaderboard.standings.records import Edition, Figures, Row, Snapshot
from leaderboard.standings.snapshots import Kept
from leaderboard.store import contents, queue, sealed, status
from leaderboard.store.database import StoreError
from leaderboard.store.log import SCORER
from leaderboard.store.tables import LIVE, ON_BOARD, Entry, now
from scoring.errors import GecError
from scoring.metrics.base import LineScores
from scoring.ranking.ensembles import ENSEMBLES
from scoring.scorer import Scores

log = logging.getLogger(__name__)

# Past this many rows, TrueSkill is not worth waiting for.
_MAX_ROWS_FOR_PROMPT_TRUESKILL = 40


def standings_are_outdated(service: Service) -> bool:
    with service.store.read() as session:
        round_ = sealed.round_of(session)
        newest = service.snapshots.newest(session) if round_ else None
        has_closed = round_ and newest and round_.phase != newest.phase
        return bool(has_closed) or status.ranked_revision(session) < status.revision(session)


def update_standings(service: Service) -> None:
    """Make a snapshot if anything has changed. On a large board it leaves TrueSkill for later."""
    while not _try_update(service):
        pass


def complete_standings(service: Service) -> None:
    """Add TrueSkill to standings that went out without it."""
    with service.store.read() as session:
        old = service.snapshots.newest_kept(session)
        if not (old and old.snapshot.awaits_relative):
            return
        rows, scores = old.snapshot.rows, _load_voters(session, old.snapshot)
    if scores is None:
        return  # An entry has just left, and new standings are on their way.
    pool = {row.id for row in rows if row.in_pool}
    measures = measure(rows, pool, scores, in_round=bool(old.snapshot.phase))
    with service.store.write() as session:
        newest = service.snapshots.newest_kept(session)
        if newest and newest.pool_key == old.pool_key:
            draft = place(newest.snapshot, measures).model_copy(update={"created_at": now()})
            service.snapshots.add(session, draft, newest.edition, newest.pool_key)


def _try_update(service: Service) -> bool:
    """False if an entry that was about to be listed or flagged changed meanwhile."""
    with service.store.read() as session:
        revision, previous = status.revision(session), service.snapshots.newest_kept(session)
        live = select(Entry).where(Entry.status.in_(LIVE)).order_by(Entry.id)
        entries = session.scalars(live).all()
        edition = _edition_to_rank(session, entries, previous)
        members = list(_members(session, entries, edition, previous)) if edition else []
        movers = [(row, entry.version) for entry, row in members if row.status != entry.status]
        listed = any(row.status == "listed" for _, row in members)
        new = edition and listed and _standings(service, session, edition, members, previous)
    with service.store.write() as session:
        if status.ranked_revision(session) > revision:
            return True
        if new:
            if any(session.get_one(Entry, row.id).version != version for row, version in movers):
                return False
            for row, _ in movers:
                entry = session.get_one(Entry, row.id)
                move(session, entry, row.status, "screen", row.reason, at=row.status_since)
                log.info("Entry %s is %s.", row.id, row.status)
            added, round_ = service.snapshots.add(session, *new), sealed.round_of(session)
            if round_ and round_.is_corrected_in(new.edition):
                rounds.make_final(session, round_, added, SCORER)
        elif listed:
            log.warning("Line scores are lost. The standings wait for the scorer to restore them.")
            contents.discard_scores(session, contents.unreadable_scores(session))
        status.mark_ranked(session, revision)
    return True


def final_standings(service: Service, session: Session, entries: Sequence[Entry]) -> Kept:
    """Of a round's finalists, as they are with their final results."""
    edition = Edition.model_validate(status.get(session, status.EDITION))
    members = [(entry, _row(entry, edition)) for entry in entries if entry.status in ON_BOARD]
    if standings := _standings(service, session, edition, members, None):
        return standings
    raise GecError("Line scores are lost. The scorer makes them again: gec-leaderboard work --once")


def _standings(
    service: Service,
    session: Session,
    edition: Edition,
    members: Sequence[tuple[Entry, Row]],
    previous: Kept | None,
) -> Kept | None:
    """None if line scores that are needed are lost."""
    round_, rows = sealed.round_of(session), [row for _, row in members]
    if round_:
        rows = [row.model_copy(update={"is_late": round_.is_late(x)}) for x, row in members]
    draft = Snapshot(
        **dict(edition),
        created_at=now(),
        benchmark=service.benchmark.name,
        headline=service.headline,
        phase=round_ and ("final" if sealed.is_turned(session) else round_.phase),
        rows=rows,
    )
    pool = rounds.pool_of(service, session, [x for x, row in members if row.status == "listed"])
    key = pool_key(edition.id, rows, pool)
    needs_ratings = draft.headline in ENSEMBLES and ENSEMBLES[draft.headline].needs_ratings
    alike = previous.snapshot if previous and previous.pool_key == key else None
    if alike and not (needs_ratings and alike.awaits_relative):
        measures = measures_in(alike.rows)
    elif scores := _load_voters(session, draft):
        rated = needs_ratings or len(rows) <= _MAX_ROWS_FOR_PROMPT_TRUESKILL
        measures = measure(rows, pool, scores, rated=rated, in_round=bool(round_))
    else:
        return None
    placed = place(draft, measures)

    def headline_of(row: Row) -> LineScores | None:
        signature = row.signature_of(placed.headline)
        return contents.load_scores(session, row.id, [signature]).get(placed.headline)

    if round_ and placed.phase == "final":
        kept, last, practice = service.snapshots, round_.practice_snapshot, None
        with suppress(StoreError):  # If that one is damaged, ranking must still go on.
            practice = kept.by_id(session, last) if last else kept.newest(session)
        placed = with_round_fields(placed, practice, headline_of)
    return Kept(placed, edition.id, key)


def _members(
    session: Session, entries: Sequence[Entry], edition: Edition, previous: Kept | None
) -> Iterator[tuple[Entry, Row]]:
    """The entries that the standings hold, each with its row in the state that is due."""
    rows = previous.snapshot.rows if previous and previous.edition == edition.id else []
    shown, busy = {row.id: row for row in rows}, {x.entry_id for x in queue.jobs_in_order(session)}
    for entry in entries:
        if entry.edition == edition.id and (entry.status in ON_BOARD or entry.id not in busy):
            yield entry, _row(entry, edition)
        elif entry.status in ON_BOARD and entry.id in shown:
            yield entry, _row_as_shown(entry, shown[entry.id])


def _row(entry: Entry, edition: Edition) -> Row:
    update: dict[str, object] = {"scores": {m.id: entry.scores.get(m.id) for m in edition.metrics}}
    if entry.kind == "submission" and (state := due_state(entry)) != entry.status:
        reason = flag_reason(entry) * (state == "flagged")
        update |= {"status": state, "status_since": now(), "reason": reason}
    return unplaced_row(entry).model_copy(update=update)


def _edition_to_rank(
    session: Session, entries: Sequence[Entry], previous: Kept | None
) -> Edition | None:
    """The scorers' edition once the board is whole in it; until then, that of the old standings."""
    target = status.get(session, status.EDITION)
    is_whole = target and all(e.edition == target["id"] for e in entries if e.status in ON_BOARD)
    if previous and not is_whole:
        return Edition.model_validate(dict(previous.snapshot) | {"id": previous.edition})
    return Edition.model_validate(target) if target else None


def _row_as_shown(entry: Entry, shown: Row) -> Row:
    """For an entry that has a newer result, which has no place beside the old standings' scores."""
    if entry.kind != "submission":
        return shown
    fields = (*Figures.model_fields, "verdict", "findings")
    lineage = shown.lineage and lineage_of(
        shown.findings, entry.is_combination, entry.lineage_decision
    )
    update = {field: getattr(shown, field) for field in fields} | {"lineage": lineage}
    return unplaced_row(entry).model_copy(update=update)


def _load_voters(session: Session, snapshot: Snapshot) -> dict[str, Scores] | None:
    """None unless every row has them."""
    columns = {m.id: contents.load_column(session, m) for m in snapshot.metrics if m.votes}
    if any(row.id not in column for column in columns.values() for row in snapshot.rows):
        return None
    return {row.id: {m: column[row.id] for m, column in columns.items()} for row in snapshot.rows}
