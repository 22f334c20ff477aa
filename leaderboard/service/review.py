"""What maintainers decide about an entry."""

from typing import Annotated, Literal, cast

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.service import lifecycle, rounds
from leaderboard.service.calls import Call
from leaderboard.service.core import find_entry
from leaderboard.service.details import clean_text, required_text
from leaderboard.service.errors import ConflictError
from leaderboard.service.records import EntryId, QueueItem, Reason, Version
from leaderboard.service.rows import live_rows
from leaderboard.service.submitting import SENDABLE_AGAIN, same_file
from leaderboard.standings.records import Row
from leaderboard.store import queue, sealed
from leaderboard.store.log import last_logged
from leaderboard.store.tables import Decision, Entry, Event, SetAside

Ruling = Literal["accept", "reject", "flag", "reverse", "uphold"]
RULINGS: dict[Ruling, str] = {
    "accept": "List a flagged entry.",
    "reject": "Take a flagged entry off the board.",
    "flag": "Put a listed entry under review.",
    "reverse": "Undo the last decision on an entry.",
    "uphold": "Answer a reply or an appeal, and change nothing.",
}
_Ruling = Annotated[Ruling, Field(description=" ".join(f"`{k}`: {v}" for k, v in RULINGS.items()))]
_Appeals = Annotated[bool, Field(description="Also list replies to a rejection or to a lineage.")]
_Lineage = Annotated[
    Literal["independent", "combination", "automatic"] | None,
    Field(description="`automatic`, or null, goes by the team's word and the scorer's finding."),
]


def review_items(call: Call, appeals: _Appeals = False) -> list[QueueItem]:
    """List the flagged entries, longest waiting first."""
    replied = Entry.id.in_(select(Event.entry_id).where(Event.action == "reply"))
    states = lifecycle.TRANSITIONS["reply"].before if appeals else ["flagged"]
    entries = call.session.scalars(
        select(Entry)
        .where(Entry.kind == "submission", Entry.status.in_(states))
        .where((Entry.status == "flagged") | replied)
        .order_by(Entry.status_since, Entry.submitted_at)
    ).all()
    results = rounds.final_results(call.service, call.session).values()
    final = {x.id: x for x in results if x and x.kind == "submission" and x.status == "flagged"}
    entries = [*(entry for entry in entries if entry.id not in final), *final.values()]
    return [
        QueueItem(
            row=row, version=entry.version, has_new_reply=is_new, is_appeal=row.status != "flagged"
        )
        for entry, row in zip(entries, live_rows(call.service, call.session, entries), strict=True)
        if (is_new := lifecycle.has_new_reply(call.session, entry)) or row.status == "flagged"
    ]


def decide(
    call: Call, entry_id: EntryId, action: _Ruling, reason: Reason, version: Version = None
) -> Row:
    """Accept, reject or flag an entry; reverse or uphold the last decision."""
    session, who, reason = call.session, call.who, required_text(reason, "reason")
    final = None if action == "uphold" else rounds.to_rule_on(call.service, session, entry_id)
    entry = lifecycle.entry_for(session, who, final or entry_id, action, version)
    if final:
        entry.decision = _undone(entry) if action == "reverse" else cast(Decision, action)
        entry.status, entry.reason = lifecycle.due_state(entry), reason
        return _rule_in_private(call, entry, "decision", action, reason)
    if action == "uphold":
        entry.version += 1
        call.log(entry, action, reason)
    else:
        entry.decision = _decision_before(session, entry) if action == "reverse" else action
        lifecycle.move(session, entry, lifecycle.due_state(entry), action, reason, actor=who.label)
    if entry.status == "rejected":
        queue.dequeue(session, entry)
    return call.row(entry)


def set_lineage(
    call: Call, entry_id: EntryId, lineage: _Lineage, reason: Reason, version: Version = None
) -> Row:
    """Say whether an entry is an independent system or a combination of others' outputs."""
    final = rounds.to_rule_on(call.service, call.session, entry_id)
    entry = lifecycle.entry_for(call.session, call.who, final or entry_id, "lineage", version)
    entry.lineage_decision = lineage = None if lineage == "automatic" else lineage
    outcome = f"Set to {lineage}." if lineage else "Left to the team's word and the scorer."
    reason = f"{outcome} {required_text(reason, 'reason')}"
    if final:
        return _rule_in_private(call, final, "lineage", "lineage", reason)
    entry.version += 1
    call.log(entry, "lineage", reason)
    return call.row(entry)


def rescore(call: Call, entry_id: EntryId, reason: Reason = "", version: Version = None) -> Row:
    """Score and screen an entry again. It keeps its place meanwhile, and a decision stands."""
    session, reason = call.session, clean_text(reason, "reason")
    entry = find_entry(session, entry_id)
    last = last_logged(session, entry, "rescore", "score", "fail")
    if last and last.action == "rescore" and call.row(entry).queue:
        return call.row(entry)
    lifecycle.entry_for(session, call.who, entry_id, "rescore", version)
    if entry.status == "failed":
        for other in same_file(session, entry.team, entry.digest):
            if other.status not in SENDABLE_AGAIN:
                raise ConflictError(f"This file was sent again, and is entry {other.id} now.")
        entry.edition = None
        lifecycle.move(session, entry, "queued", "rescore", reason, actor=call.who.label)
    else:
        call.log(entry, "rescore", reason)
    queue.enqueue(session, entry)
    return call.row(entry)


def _rule_in_private(call: Call, final: Entry, subject: str, action: str, reason: str) -> Row:
    """On a round's final lines. Until it is published, only the maintainers' log tells of it."""
    sealed.keep(call.session, final, *["lineage_decision"] * (subject == "lineage"))
    aside = call.session.get_one(SetAside, final.id)
    aside.rulings = aside.rulings | {subject: [call.who.label, reason]}
    call.log(None, f"final {action}", f"Entry {final.id}. {reason}")
    return call.row(final)


def _decision_before(session: Session, entry: Entry) -> Decision | None:
    """What a reversal goes back to. Undoing a mistaken flag must not count as an acceptance."""
    final = last_logged(session, entry, "final")  # What was decided on practice lines is past.
    actions = select(Event.action).where(
        Event.entry_id == entry.id,
        Event.action.in_(lifecycle.DECISIONS),
        Event.number > (final.number if final else 0),
    )
    standing: list[Decision] = []
    for action in session.scalars(actions.order_by(Event.number)):
        standing = standing[:-1] if action == "reverse" else [*standing, cast(Decision, action)]
    return standing[-2] if len(standing) > 1 else _undone(entry)


def _undone(entry: Entry) -> Decision | None:
    """An undone acceptance or rejection goes back to review, even if the verdict is clear."""
    return "flag" if entry.decision != "flag" and entry.verdict != "flagged" else None
