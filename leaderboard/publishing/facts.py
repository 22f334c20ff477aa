"""What the public dataset says, read from the store, and which rows it may leave out."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from leaderboard.service import OPERATOR, Service, Snapshot
from leaderboard.service.details import required_text
from leaderboard.service.review import ACTIONS
from leaderboard.store.log import record
from leaderboard.store.tables import LIVE, ON_BOARD, Entry, Event
from scoring.errors import GecError

_DROP = "drop"


class LostRowsError(GecError):
    """Rows were published that are not in the standings now, and the log doesn't say why."""

    def __init__(self, names: Mapping[str, str], where: str) -> None:
        examples = ", ".join(list(names.values())[:5]) + (", …" if len(names) > 5 else "")
        super().__init__(
            f"{where} has rows that these standings lack, with no logged reason ({len(names)}: "
            f"{examples}). If this is the wrong store or an old copy, restore the right one. "
            'If they should go: gec-leaderboard publish --drop-missing "REASON"'
        )
        self.names = names


@dataclass(frozen=True)
class Logged:
    id: str
    name: str
    at: datetime
    actor: str
    action: str
    status: str | None
    reason: str


@dataclass(frozen=True)
class Facts:
    snapshot: Snapshot
    decisions: list[Logged]
    removals: list[Logged]
    """Why each entry that was once in the standings is no longer there."""

    def require_reasons(self, published: Mapping[str, str], where: str) -> None:
        """`published` holds the names of the rows that readers have now, by id."""
        known = {row.id for row in self.snapshot.rows} | {item.id for item in self.removals}
        if lost := {id_: name for id_, name in published.items() if id_ not in known}:
            raise LostRowsError(lost, where)


def read_facts(session: Session, snapshot: Snapshot) -> Facts:
    events = select(Event, Entry.name).join(Entry).order_by(Event.number)
    were_on_board = select(Event.entry_id).where(Event.status.in_(ON_BOARD))
    departures = events.where(Entry.status.not_in(LIVE), Entry.id.in_(were_on_board)).where(
        Event.status == Entry.status, Event.action != "reply", Event.at >= Entry.status_since
    )
    # The first event in the entry's present state is the one that put it there.
    first = {item.id: item for item in reversed(_logged(session, departures))}
    return Facts(
        snapshot,
        decisions=_logged(session, events.where(Event.action.in_(ACTIONS))),
        removals=sorted([*first.values(), *_drops(session)], key=lambda item: (item.at, item.id)),
    )


def log_drops(service: Service, names: Mapping[str, str], reason: str) -> None:
    """The store may know nothing of these entries, so the event's text has to name them."""
    reason = required_text(reason, "reason")
    with service.store.change() as session:
        for entry_id, name in names.items():
            record(session, None, OPERATOR.label, _DROP, f"{entry_id}\n{name}\n{reason}")


def _drops(session: Session) -> Collection[Logged]:
    drops = []
    for event in session.scalars(select(Event).where(Event.action == _DROP)):
        entry_id, name, reason = event.reason.split("\n", 2)
        drops.append(Logged(entry_id, name, event.at, event.actor, _DROP, None, reason))
    return drops


def _logged(session: Session, query: Select[Event, str]) -> list[Logged]:
    return [
        Logged(str(e.entry_id), name, e.at, e.actor, e.action, e.status, e.reason)
        for e, name in session.execute(query)
    ]
