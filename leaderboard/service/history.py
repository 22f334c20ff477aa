"""An entry with its log, as each caller may read it."""

from sqlalchemy import select

from leaderboard.service import lifecycle
from leaderboard.service.access import Identity
from leaderboard.service.core import Service, find_entry
from leaderboard.service.editing import locked_fields
from leaderboard.service.records import EntryPage
from leaderboard.service.rows import live_rows
from leaderboard.standings.records import Details
from leaderboard.store.tables import Event


def entry_page(service: Service, who: Identity, entry_id: str) -> EntryPage:
    """The row with its log and version. Its team and maintainers also get replies and notes."""
    with service.store.read() as session:
        entry, censor = find_entry(session, entry_id), service.censor(session)
        [row] = live_rows(service, session, [entry])
        events = select(Event).where(Event.entry_id == entry.id).order_by(Event.number)
        log = list(map(censor.event, session.scalars(events)))
        snapshot = service.snapshots.newest(session)
        attacks = {r.name: r for r in snapshot.rows if r.kind == "attack"} if snapshot else {}
        nearest = (attacks[f.nearest_attack] for f in row.findings if f.nearest_attack in attacks)
        is_insider = who.oversees(entry)
        return EntryPage(
            row=row,
            version=entry.version,
            log=[item for item in log if item.action != "reply"],
            nearest_attack=next(nearest, None),
            actions=lifecycle.possible_actions(session, who, entry),
            locked=sorted(locked_fields(session, entry)),
            sees_everything=is_insider,
            replies=[item for item in log if item.action == "reply" and is_insider],
            notes=entry.notes if is_insider and not censor.hides_lines(entry.id) else [],
            details=Details.model_validate(entry, from_attributes=True) if is_insider else None,
        )
