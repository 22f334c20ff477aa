"""The log, as each caller may read it."""

from sqlalchemy import select

from leaderboard.service import lifecycle
from leaderboard.service.access import Identity, require_maintainer
from leaderboard.service.core import Service, find_entry
from leaderboard.service.editing import locked_fields
from leaderboard.service.records import EntryPage, LogItem
from leaderboard.service.rows import live_rows
from leaderboard.standings.records import Details
from leaderboard.store.tables import Event

_LOG = select(Event).order_by(Event.number)


def entry_page(service: Service, who: Identity, entry_id: str) -> EntryPage:
    with service.store.read() as session:
        entry, censor = find_entry(session, entry_id), service.censor(session)
        [row] = live_rows(service, session, [entry])
        events = session.scalars(_LOG.where(Event.entry_id == entry.id)).all()
        snapshot = service.snapshots.newest(session)
        attacks = {r.name: r for r in snapshot.rows if r.kind == "attack"} if snapshot else {}
        nearest = (attacks[f.nearest_attack] for f in row.findings if f.nearest_attack in attacks)
        is_insider = who.oversees(entry)
        return EntryPage(
            row=row,
            version=entry.version,
            log=[censor.event(event) for event in events if event.action != "reply"],
            nearest_attack=next(nearest, None),
            actions=lifecycle.possible_actions(session, who, entry),
            locked=sorted(locked_fields(session, entry)),
            sees_everything=is_insider,
            # The team wrote what follows, so it may quote the corpus at any length.
            replies=[
                censor.event(event).model_copy(update={"reason": event.reason})
                for event in events
                if event.action == "reply" and is_insider
            ],
            notes=entry.notes if is_insider else [],
            details=Details.model_validate(entry, from_attributes=True) if is_insider else None,
        )


def maintainers_log(service: Service, who: Identity) -> list[LogItem]:
    """What concerns no single entry: tokens, keys, and teams renamed or blocked."""
    require_maintainer(who)
    with service.store.read() as session:
        events = session.scalars(_LOG.where(Event.entry_id.is_(None)))
        return list(map(service.censor(session).event, events))
