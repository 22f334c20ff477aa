"""Making the standings from stored numbers. No model is needed, so any process can do it.

An entry becomes listed or flagged in the transaction that adds it to the standings.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.service.core import Service
from leaderboard.service.lifecycle import due_state, move
from leaderboard.service.rows import unplaced_row
from leaderboard.standings.edition import Edition
from leaderboard.standings.figures import Figures, lineage_of
from leaderboard.standings.placings import place
from leaderboard.standings.pool import choose_pool, measure, measures_in, pool_key, with_ratings
from leaderboard.standings.records import Row, Snapshot
from leaderboard.store import contents, status
from leaderboard.store.tables import LIVE, ON_BOARD, Entry, Job, State, StoredSnapshot, now
from scoring.ranking.ensembles import ENSEMBLES
from scoring.scorer import Scores

log = logging.getLogger(__name__)

# Past this many rows, TrueSkill is not worth waiting for.
_MAX_ROWS_FOR_PROMPT_TRUESKILL = 40

_Previous = tuple[StoredSnapshot, Snapshot] | None


@dataclass(frozen=True)
class _Board:
    """The entries at one revision of the store."""

    draft: Snapshot
    """Its rows have no places yet."""
    edition: str
    pool: set[str]
    versions_of_movers: dict[str, int]


def standings_are_outdated(service: Service) -> bool:
    with service.store.read() as session:
        return status.ranked_revision(session) < status.revision(session)


def update_standings(service: Service) -> None:
    """Make a snapshot if anything has changed. On a large board it leaves TrueSkill for later."""
    while not _try_update(service):
        pass


def complete_standings(service: Service) -> None:
    """Add TrueSkill to standings that went out without it."""
    with service.store.read() as session:
        found = service.snapshots.newest_with_record(session)
        if not (found and found[1].awaits_relative):
            return
        stored, snapshot = found
        scores = _load_voters(session, snapshot)
    if scores is None:
        return  # An entry has just left, and new standings are on their way.
    measures = with_ratings(snapshot.rows, measures_in(snapshot.rows), scores)
    with service.store.write() as session:
        found = service.snapshots.newest_with_record(session)
        if found and found[0].pool_key == stored.pool_key:
            draft = place(found[1], measures).model_copy(update={"created_at": now()})
            service.snapshots.add(session, draft, stored.edition, stored.pool_key)


def notice_damaged_standings(service: Service) -> None:
    """Have the standings made again if the newest snapshot can't be read."""
    with service.store.read() as session:
        is_damaged = service.snapshots.newest_is_damaged(session)
    if is_damaged:
        log.warning("The newest snapshot is damaged. The standings are being made again.")
        with service.store.write() as session:
            status.outdate_standings(session)


def _try_update(service: Service) -> bool:
    """False if an entry that was about to be listed or flagged changed meanwhile."""
    with service.store.read() as session:
        revision, previous = status.revision(session), service.snapshots.newest_with_record(session)
        board = _read_board(service, session, previous)
        placed = board and _place(session, board, previous)
    with service.store.write() as session:
        if status.ranked_revision(session) > revision:
            return True
        if board and placed:
            if not _move_entries(session, board):
                return False
            key, draft = placed
            service.snapshots.add(session, draft, board.edition, key)
        elif board:
            log.warning("Line scores are lost. The standings wait for the scorer to restore them.")
            contents.discard_scores(session, contents.unreadable_scores(session))
        status.mark_ranked(session, revision)
    return True


def _place(session: Session, board: _Board, previous: _Previous) -> tuple[str, Snapshot] | None:
    """The pool's key, and the draft with its places. None if line scores that it needs are lost."""
    draft = board.draft
    rows, headline = draft.rows, draft.headline
    key = pool_key(headline, board.edition, rows, board.pool)
    # Under schema 0001, a key was its last part alone.
    if previous and key.endswith(previous[0].pool_key) and previous[1].headline == headline:
        key, measures = previous[0].pool_key, measures_in(previous[1].rows)
    elif scores := _load_voters(session, draft):
        measures = measure(rows, board.pool, scores)
        if ENSEMBLES[headline].needs_ratings or len(rows) <= _MAX_ROWS_FOR_PROMPT_TRUESKILL:
            measures = with_ratings(rows, measures, scores)
    else:
        return None
    return key, place(draft, measures)


def _load_voters(session: Session, snapshot: Snapshot) -> dict[str, Scores] | None:
    """None unless every row has them."""
    columns = {m.id: contents.load_column(session, m) for m in snapshot.metrics if m.votes}
    if any(row.id not in column for column in columns.values() for row in snapshot.rows):
        return None
    return {row.id: {m: column[row.id] for m, column in columns.items()} for row in snapshot.rows}


def _move_entries(session: Session, board: _Board) -> bool:
    movers = {id_: session.get_one(Entry, id_) for id_ in board.versions_of_movers}
    if {id_: entry.version for id_, entry in movers.items()} != board.versions_of_movers:
        return False
    for row in board.draft.rows:
        if entry := movers.get(row.id):
            move(session, entry, row.status, "screen", row.reason, at=row.status_since)
            log.info("Entry %s is %s.", row.id, row.status)
    return True


def _read_board(service: Service, session: Session, previous: _Previous) -> _Board | None:
    entries = session.scalars(select(Entry).where(Entry.status.in_(LIVE)).order_by(Entry.id)).all()
    edition = _edition_to_rank(session, entries, previous)
    if edition is None:
        return None
    is_same_edition = previous and previous[0].edition == edition.id
    shown = {row.id: row for row in previous[1].rows} if previous and is_same_edition else {}
    busy = set(session.scalars(select(Job.entry_id)))
    members: list[tuple[Entry, Row]] = []
    for entry in entries:
        if entry.edition == edition.id and (entry.status in ON_BOARD or entry.id not in busy):
            members.append((entry, _row(entry, edition)))
        elif entry.status in ON_BOARD and entry.id in shown:
            members.append((entry, _row_as_shown(entry, shown[entry.id])))
    listed = [entry for entry, row in members if row.status == "listed"]
    if not listed:
        return None
    draft = Snapshot(
        id="",
        created_at=now(),
        benchmark=service.benchmark.name,
        headline=service.settings.headline,
        metrics=edition.metrics,
        guarded=edition.guarded,
        unavailable=edition.unavailable,
        rows=[row for _, row in members],
    )
    return _Board(
        draft=draft,
        edition=edition.id,
        pool=choose_pool(listed, service.settings.ranked_entries_per_team),
        versions_of_movers={e.id: e.version for e, row in members if row.status != e.status},
    )


def _edition_to_rank(
    session: Session, entries: Sequence[Entry], previous: _Previous
) -> Edition | None:
    """The scorers' edition once the board is whole in it; until then, that of the old standings."""
    target = status.get(session, status.EDITION)
    is_whole = target and all(e.edition == target["id"] for e in entries if e.status in ON_BOARD)
    if previous and not is_whole:
        stored, old = previous
        return Edition(
            id=stored.edition, metrics=old.metrics, guarded=old.guarded, unavailable=old.unavailable
        )
    return Edition.model_validate(target) if target else None


def _row(entry: Entry, edition: Edition) -> Row:
    update: dict[str, object] = {"scores": {m.id: entry.scores.get(m.id) for m in edition.metrics}}
    state: State = due_state(entry) if entry.kind == "submission" else entry.status
    if state != entry.status:
        rules = [finding["rule"] for finding in entry.findings if finding["severity"] == "flag"]
        reason = f"Flagged by {', '.join(dict.fromkeys(rules)) or 'a maintainer'}."
        update |= {
            "status": state,
            "status_since": now(),
            "reason": reason if state == "flagged" else "",
        }
    return unplaced_row(entry, edition.metrics).model_copy(update=update)


def _row_as_shown(entry: Entry, shown: Row) -> Row:
    """For an entry that has a newer result, which has no place beside the old standings' scores."""
    if entry.kind != "submission":
        return shown
    fields = (*Figures.model_fields, "verdict", "findings")
    lineage = shown.lineage and lineage_of(
        shown.findings, entry.is_combination, entry.lineage_decision
    )
    update = {field: getattr(shown, field) for field in fields} | {"lineage": lineage}
    return unplaced_row(entry, ()).model_copy(update=update)
