"""What maintainers decide about an entry."""

from typing import Literal, cast, get_args

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.service import lifecycle
from leaderboard.service.access import Identity, require_maintainer
from leaderboard.service.core import Service
from leaderboard.service.details import clean_text, required_text
from leaderboard.service.errors import ConflictError
from leaderboard.service.lifecycle import due_state
from leaderboard.service.records import QueueItem
from leaderboard.service.rows import get_row, live_rows
from leaderboard.service.submitting import SENDABLE_AGAIN, same_file
from leaderboard.standings.records import Row
from leaderboard.store import queue
from leaderboard.store.log import record
from leaderboard.store.tables import Decision, Entry, Event, Lineage

Action = Literal["accept", "reject", "flag", "reverse", "uphold"]
ACTIONS: tuple[Action, ...] = get_args(Action)


def review_items(service: Service, who: Identity) -> list[QueueItem]:
    """The flagged submissions, and those with an appeal, longest in their state first."""
    require_maintainer(who)
    replied = Entry.id.in_(select(Event.entry_id).where(Event.action == "reply"))
    query = (
        select(Entry)
        .where(Entry.kind == "submission")
        .where(Entry.status.in_(lifecycle.TRANSITIONS["reply"].before))
        .where((Entry.status == "flagged") | replied)
        .order_by(Entry.status_since, Entry.submitted_at)
    )
    with service.store.read() as session:
        entries = session.scalars(query).all()
        return [
            QueueItem(
                row=row,
                version=entry.version,
                has_new_reply=has_reply,
                is_appeal=entry.status != "flagged",
            )
            for entry, row in zip(entries, live_rows(service, session, entries), strict=True)
            if (has_reply := lifecycle.has_new_reply(session, entry)) or entry.status == "flagged"
        ]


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

    To uphold is to answer the team's reply and change nothing. `version` is that of the entry
    page on which the decision was made. If the entry has changed since, nothing is done.
    """
    require_maintainer(who)
    reason = required_text(reason, "reason")
    with service.store.change() as session:
        entry = lifecycle.entry_for(session, who, entry_id, action, version)
        if action == "uphold":
            entry.version += 1
            record(session, entry, who.label, action, reason)
        else:
            entry.decision = _decision_before(session, entry) if action == "reverse" else action
            lifecycle.move(session, entry, due_state(entry), action, reason, actor=who.label)
        if entry.status == "rejected":
            queue.dequeue(session, entry)
    return get_row(service, entry_id)


def set_lineage(
    service: Service,
    who: Identity,
    entry_id: str,
    lineage: Lineage | None,
    reason: str,
    *,
    version: int | None = None,
) -> Row:
    """Overrule the team's word and the scorer's finding. With None, they count again."""
    require_maintainer(who)
    reason = required_text(reason, "reason")
    with service.store.change() as session:
        entry = lifecycle.entry_for(session, who, entry_id, "lineage", version)
        entry.lineage_decision = lineage
        entry.version += 1
        outcome = f"Set to {lineage}." if lineage else "Left to the team's word and the scorer."
        record(session, entry, who.label, "lineage", f"{outcome} {reason}")
    return get_row(service, entry_id)


def rescore(service: Service, who: Identity, entry_id: str, reason: str = "") -> Row:
    """Score and screen an entry again. It keeps its place meanwhile, and a decision stands."""
    require_maintainer(who)
    reason = clean_text(reason, "reason")
    with service.store.change() as session:
        entry = lifecycle.entry_for(session, who, entry_id, "rescore")
        if entry.status == "failed":
            _require_no_successor(session, entry)
            entry.edition = None
            lifecycle.move(session, entry, "queued", "rescore", reason, actor=who.label)
        else:
            record(session, entry, who.label, "rescore", reason)
        queue.enqueue(session, entry)
    return get_row(service, entry_id)


def _decision_before(session: Session, entry: Entry) -> Decision | None:
    """What a reversal goes back to. Undoing a mistaken flag must not count as an acceptance."""
    actions = select(Event.action).where(
        Event.entry_id == entry.id, Event.action.in_(lifecycle.DECISIONS)
    )
    standing: list[Decision] = []
    for action in session.scalars(actions.order_by(Event.number)):
        standing = standing[:-1] if action == "reverse" else [*standing, cast(Decision, action)]
    if len(standing) > 1:
        return standing[-2]
    # An undone acceptance or rejection goes back to review, even if the verdict is clear by now.
    return "flag" if entry.decision != "flag" and entry.verdict != "flagged" else None


def _require_no_successor(session: Session, failed: Entry) -> None:
    for other in same_file(session, failed.team, failed.digest):
        if other.status not in SENDABLE_AGAIN:
            raise ConflictError(f"This file was sent again, and is entry {other.id} now.")
