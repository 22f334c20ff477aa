"""What maintainers do."""

from typing import Literal, cast, get_args

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.service.access import Identity, require_maintainer
from leaderboard.service.core import Service, find_entry
from leaderboard.service.details import clean_text, required_text
from leaderboard.service.errors import ConflictError
from leaderboard.service.rows import get_row, live_rows
from leaderboard.service.submitting import SENDABLE_AGAIN, same_file
from leaderboard.standings.records import Row
from leaderboard.store import queue
from leaderboard.store.log import move, record
from leaderboard.store.tables import ON_BOARD, Decision, Entry, Event, State
from scoring.errors import InputError

Action = Literal["accept", "reject", "flag", "reverse"]
ACTIONS: tuple[Action, ...] = get_args(Action)

STATE_AFTER: dict[Decision, State] = {"accept": "listed", "reject": "rejected", "flag": "flagged"}
_STATE_BEFORE: dict[Decision, State] = {"accept": "flagged", "reject": "flagged", "flag": "listed"}


def due_state(entry: Entry) -> State:
    """For a screened entry: a maintainer's decision stands, and without one the verdict does."""
    if entry.decision:
        return STATE_AFTER[entry.decision]
    return "flagged" if entry.verdict == "flagged" else "listed"


def review_queue(service: Service, who: Identity) -> list[Row]:
    """The flagged submissions, longest waiting first."""
    require_maintainer(who)
    query = select(Entry).where(Entry.kind == "submission", Entry.status == "flagged")
    with service.store.read() as session:
        entries = session.scalars(query.order_by(Entry.status_since, Entry.submitted_at)).all()
        return live_rows(service, session, entries)


def decide(
    service: Service,
    who: Identity,
    entry_id: str,
    action: Action,
    reason: str,
    *,
    version: int | None = None,
) -> Row:
    """Accept or reject a flagged entry, flag a listed one, or reverse the last decision.

    `version` is that of the entry page on which the decision was made. If the entry has changed
    since, nothing is done.
    """
    require_maintainer(who)
    reason = required_text(reason, "reason")
    with service.store.change() as session:
        entry = _find_submission(session, entry_id)
        if version is not None and version != entry.version:
            raise ConflictError(
                f"The entry has changed since you looked at it. {_situation(session, entry)} "
                "Look again before you decide."
            )
        if action == "reverse":
            if (
                entry.decision is None
                or entry.status != STATE_AFTER[entry.decision]
                # Or reversing a rejection twice would list an entry that nobody has accepted.
                or _decisions(session, entry)[-1:] == ["reverse"]
            ):
                raise ConflictError(
                    f"There is no decision to reverse. {_situation(session, entry)}"
                )
            entry.decision = _decision_before(session, entry)
        elif entry.status == _STATE_BEFORE[action]:
            entry.decision = action
        else:
            raise ConflictError(
                f"You can {action} only a {_STATE_BEFORE[action]} entry. "
                + _situation(session, entry)
            )
        move(session, entry, due_state(entry), who.label, action, reason)
        if entry.status == "rejected":
            queue.dequeue(session, entry)
    return get_row(service, entry_id)


def rescore(service: Service, who: Identity, entry_id: str, reason: str = "") -> Row:
    """Score and screen an entry again. It keeps its place meanwhile, and a decision stands."""
    require_maintainer(who)
    reason = clean_text(reason, "reason")
    with service.store.change() as session:
        entry = _find_submission(session, entry_id)
        if entry.status == "failed":
            _require_no_successor(session, entry)
            entry.edition = None
            move(session, entry, "queued", who.label, "rescore", reason)
        elif entry.status in ON_BOARD:
            record(session, entry, who.label, "rescore", reason)
        else:
            raise ConflictError(f"This entry is {entry.status}, so it can't be scored again.")
        queue.enqueue(session, entry)
    return get_row(service, entry_id)


def _find_submission(session: Session, entry_id: str) -> Entry:
    entry = find_entry(session, entry_id)
    if entry.kind != "submission":
        raise InputError(f"{entry.name!r} comes with the board and is not reviewed.")
    return entry


def _decisions(session: Session, entry: Entry) -> list[Action]:
    actions = select(Event.action).where(Event.entry_id == entry.id, Event.action.in_(ACTIONS))
    return cast(list[Action], session.scalars(actions.order_by(Event.number)).all())


def _decision_before(session: Session, entry: Entry) -> Decision | None:
    """What a reversal goes back to. Undoing a mistaken flag must not count as an acceptance."""
    standing: list[Decision] = []
    for action in _decisions(session, entry):
        standing = standing[:-1] if action == "reverse" else [*standing, action]
    if len(standing) > 1:
        return standing[-2]
    # An undone acceptance or rejection goes back to review, even if the verdict is clear by now.
    return "flag" if entry.decision != "flag" and entry.verdict != "flagged" else None


def _require_no_successor(session: Session, failed: Entry) -> None:
    for other in same_file(session, failed.team, failed.digest):
        if other.status not in SENDABLE_AGAIN:
            raise ConflictError(f"This file was sent again, and is entry {other.id} now.")


def _situation(session: Session, entry: Entry) -> str:
    actor = session.scalar(
        select(Event.actor)
        .where(Event.entry_id == entry.id, Event.at >= entry.status_since)
        .order_by(Event.number)
    )
    return f"It is {entry.status}, by {actor} at {entry.status_since:%Y-%m-%d %H:%M} UTC."
