"""Computing the standings from stored numbers. No model is needed, so any process can do it.

An entry becomes listed or flagged in the transaction that adds it to the standings.
"""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.service.core import Service
from leaderboard.service.review import due_state
from leaderboard.service.rows import PLACING_FIELDS, unplaced_row
from leaderboard.standings.placings import in_rank_order, place
from leaderboard.standings.records import Record, Row, Snapshot
from leaderboard.standings.snapshots import newest_stored
from leaderboard.store import contents, status
from leaderboard.store.log import SCORER, move
from leaderboard.store.tables import LIVE, ON_BOARD, Entry, Job, State, now
from scoring.cache import content_key
from scoring.metrics.base import MetricInfo
from scoring.scorer import Scores

log = logging.getLogger(__name__)

# TrueSkill plays every pair. Past this many rows it is not worth waiting for.
_MAX_ROWS_FOR_PROMPT_TRUESKILL = 40


class Edition(Record):
    """A set of metrics with the screening's calibration for them. Standings hold one edition."""

    id: str
    metrics: list[MetricInfo]
    unavailable: dict[str, str] = Field(default_factory=dict)


@dataclass(frozen=True)
class _Board:
    revision: int
    edition: Edition
    rows: list[Row]
    scores: dict[str, Scores]
    pool: set[str]
    versions_of_movers: dict[str, int]

    @property
    def pool_key(self) -> str:
        parts = (f"{row.id} {row.digest} {row.id in self.pool}" for row in self.rows)
        return content_key(self.edition.id, *parts).hex()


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
        stored, snapshot = newest_stored(session), service.snapshots.newest(session)
        if not (stored and snapshot and snapshot.awaits_relative):
            return
        edition, pool_key = stored.edition, stored.pool_key
        scores = contents.load_scores_for_ranking(session, snapshot.metrics)
    if any(row.id not in scores for row in snapshot.rows):
        return  # An entry has just left, and new standings are on their way.
    pool = {row.id for row in snapshot.rows if row.rank}
    placed = place(snapshot.rows, scores, pool, snapshot.headline, relative=True)
    with service.store.write() as session:
        stored, newest = newest_stored(session), service.snapshots.newest(session)
        if stored and newest and stored.pool_key == pool_key:
            update = {"rows": _with_placings_of(placed, newest.rows), "created_at": now()}
            service.snapshots.add(session, newest.model_copy(update=update), edition, pool_key)


def _try_update(service: Service) -> bool:
    """False if an entry that was about to be listed or flagged changed meanwhile."""
    headline = service.settings.headline
    with service.store.read() as session:
        board, revision = _read_board(service, session), status.revision(session)
        stored, previous = newest_stored(session), service.snapshots.newest(session)
        previous_key = stored and stored.pool_key
    if board is None:
        with service.store.write() as session:
            status.mark_ranked(session, max(revision, status.ranked_revision(session)))
        return True
    if previous and (previous_key, previous.headline) == (board.pool_key, headline):
        rows = _with_placings_of(previous.rows, board.rows)
    else:
        relative = headline == "relative" or len(board.rows) <= _MAX_ROWS_FOR_PROMPT_TRUESKILL
        rows = place(board.rows, board.scores, board.pool, headline, relative=relative)
    draft = Snapshot(
        id="",
        created_at=now(),
        benchmark=service.benchmark.name,
        headline=headline,
        metrics=board.edition.metrics,
        unavailable=board.edition.unavailable,
        rows=rows,
    )
    return _commit(service, board, draft)


def _commit(service: Service, board: _Board, draft: Snapshot) -> bool:
    with service.store.write() as session:
        if status.ranked_revision(session) > board.revision:
            return True
        movers = {id_: session.get_one(Entry, id_) for id_ in board.versions_of_movers}
        if {id_: entry.version for id_, entry in movers.items()} != board.versions_of_movers:
            return False
        for row in board.rows:
            if entry := movers.get(row.id):
                move(session, entry, row.status, SCORER, "screen", row.reason, at=row.status_since)
                log.info("Entry %s is %s.", row.id, row.status)
        service.snapshots.add(session, draft, board.edition.id, board.pool_key)
        status.mark_ranked(session, board.revision)
    return True


def _read_board(service: Service, session: Session) -> _Board | None:
    entries = session.scalars(select(Entry).where(Entry.status.in_(LIVE)).order_by(Entry.id)).all()
    edition = _edition_to_rank(service, session, entries)
    if edition is None:
        return None
    scores = contents.load_scores_for_ranking(session, edition.metrics)
    busy = set(session.scalars(select(Job.entry_id)))
    members = [
        entry
        for entry in entries
        if entry.id in scores
        and (entry.status in ON_BOARD or (entry.edition == edition.id and entry.id not in busy))
    ]
    states = {entry.id: _due_state(entry, edition) for entry in members}
    listed = [entry for entry in members if states[entry.id] == "listed"]
    if not listed:
        return None
    previous = service.snapshots.newest(session)
    # The findings of another edition have no place beside this one's scores.
    ahead = {entry.id for entry in members if entry.edition != edition.id}
    shown = {row.id: row for row in previous.rows if row.id in ahead} if previous else {}
    return _Board(
        revision=status.revision(session),
        edition=edition,
        rows=[_row(e, states[e.id], scores[e.id], shown.get(e.id)) for e in members],
        scores=scores,
        pool=_choose_pool(listed, service.settings.ranked_entries_per_team),
        versions_of_movers={e.id: e.version for e in members if states[e.id] != e.status},
    )


def _edition_to_rank(
    service: Service, session: Session, entries: Sequence[Entry]
) -> Edition | None:
    """The scorers' edition once the board is whole in it; until then, that of the old standings."""
    target = status.get(session, status.EDITION)
    stored, snapshot = newest_stored(session), service.snapshots.newest(session)
    if stored and snapshot:
        is_whole = target and all(
            e.edition == target["id"] for e in entries if e.status in ON_BOARD
        )
        if not is_whole:
            return Edition(
                id=stored.edition, metrics=snapshot.metrics, unavailable=snapshot.unavailable
            )
    return Edition.model_validate(target) if target else None


def _due_state(entry: Entry, edition: Edition) -> State:
    is_screened = entry.kind == "submission" and entry.edition == edition.id
    return due_state(entry) if is_screened else entry.status


def _row(entry: Entry, state: State, scores: Scores, screened_as: Row | None) -> Row:
    update: dict[str, object] = {
        "scores": contents.totals(scores),
        "signatures": contents.signatures(scores),
    }
    if screened_as:
        update |= {"verdict": screened_as.verdict, "findings": screened_as.findings}
    if state != entry.status:
        rules = [finding["rule"] for finding in entry.findings if finding["severity"] == "flag"]
        reason = f"Flagged by {', '.join(dict.fromkeys(rules)) or 'a maintainer'}."
        update |= {
            "status": state,
            "status_since": now(),
            "reason": reason if state == "flagged" else "",
        }
    return unplaced_row(entry).model_copy(update=update)


def _choose_pool(listed: Sequence[Entry], per_team: int) -> set[str]:
    by_team: defaultdict[str | None, list[Entry]] = defaultdict(list)
    for entry in sorted(listed, key=lambda entry: entry.submitted_at, reverse=True):
        by_team[entry.team_id].append(entry)
    pool = by_team.pop(None, [])  # The baselines, and the operator's own entries.
    for entries in by_team.values():
        pool += ([entry for entry in entries if entry.chosen] or entries)[:per_team]
    return {entry.id for entry in pool}


def _with_placings_of(placed: Sequence[Row], rows: Sequence[Row]) -> list[Row]:
    placings = {row.id: {field: getattr(row, field) for field in PLACING_FIELDS} for row in placed}
    return in_rank_order(row.model_copy(update=placings[row.id]) for row in rows)
