"""What the public dataset says, read from the store, and which rows it may leave out."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from leaderboard.service.access import OPERATOR
from leaderboard.service.core import Service
from leaderboard.service.details import required_text
from leaderboard.service.records import LogItem
from leaderboard.service.review import RULINGS
from leaderboard.standings.records import Snapshot
from leaderboard.store.log import FORMER_NAME, record
from leaderboard.store.tables import LIVE, ON_BOARD, Entry, Event
from scoring.cache import content_key
from scoring.errors import GecError

STANDINGS_FILE = "data/standings.parquet"
LINE_SCORES = "data/line_scores"

_ENTRY_FILE = re.compile(rf"{LINE_SCORES}/(.+)-[0-9a-f]{{12}}\.parquet")
_DECISIONS = (*RULINGS, "lineage", "remove text")
_DROP = "drop"
_DISCLOSURES = ("used_benchmark", "tuned_on_metrics", "is_combination")
# These take no published text away: a team's own renaming, and what the dataset never holds.
_HARMLESS = (FORMER_NAME, *_DISCLOSURES, "replies", "lines")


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


class EntryEvent(LogItem):
    id: str
    name: str


@dataclass(frozen=True)
class Publication:
    """Corpus text, keys and what a maintainer removed have been taken out of all of it."""

    snapshot: Snapshot
    decisions: list[EntryEvent]
    departures: list[EntryEvent]
    """Why each entry that was once in the standings is no longer there."""
    removals: str
    """A checksum of which texts maintainers have removed, or empty. Those leave the id as it is."""

    def require_reasons(
        self, paths: Iterable[str], fetch: Callable[[str], Path], where: str
    ) -> None:
        """Raise if a dataset with these files has a row that would vanish unexplained.

        The rows are told from the files' names, so that a damaged dataset can be replaced.
        """
        known = {row.id for row in self.snapshot.rows} | {item.id for item in self.departures}
        published = {match[1] for match in map(_ENTRY_FILE.fullmatch, paths) if match}
        if lost := sorted(published - known):
            names = _published_names(fetch)
            raise LostRowsError({id_: names.get(id_, id_) for id_ in lost}, where)


def read_publication(service: Service, session: Session) -> Publication | None:
    snapshot, censor = service.snapshots.newest(session), service.censor(session)
    if snapshot is None:
        return None

    def shown(event: Event, entry_id: str, name: str) -> EntryEvent:
        return EntryEvent(id=entry_id, name=censor.text(name), **dict(censor.event(event)))

    def read(query: Select[Event, str]) -> list[EntryEvent]:
        return [shown(event, str(event.entry_id), name) for event, name in session.execute(query)]

    events = select(Event, Entry.name).join(Entry).order_by(Event.number)
    were_on_board = select(Event.entry_id).where(Event.status.in_(ON_BOARD))
    since_leaving = events.where(Entry.status.not_in(LIVE), Entry.id.in_(were_on_board)).where(
        Event.status == Entry.status, Event.action != "reply", Event.at >= Entry.status_since
    )
    # The first event in the entry's present state is the one that put it there.
    departures = list({item.id: item for item in reversed(read(since_leaving))}.values())
    for event in session.scalars(select(Event).where(Event.action == _DROP)):
        entry_id, name, reason = event.reason.split("\n", 2)
        departures.append(
            shown(event, entry_id, name).model_copy(update={"reason": censor.text(reason)})
        )
    removed = [x for x in censor.removals if x.field not in _HARMLESS]
    places = [f"{x.entry_id or x.team_id} {x.field}" for x in removed]  # Never the text itself.
    return Publication(
        censor.snapshot(snapshot),
        decisions=read(events.where(Event.action.in_(_DECISIONS))),
        departures=sorted(departures, key=lambda item: (item.at, item.id)),
        removals=content_key(*places).hex() if places else "",
    )


def log_drops(service: Service, names: Mapping[str, str], reason: str) -> None:
    """The store may know nothing of these entries, so the event's text has to name them."""
    reason = required_text(reason, "reason")
    with service.store.change() as session:
        for entry_id, name in names.items():
            record(session, None, OPERATOR.label, _DROP, f"{entry_id}\n{name}\n{reason}")


def _published_names(fetch: Callable[[str], Path]) -> dict[str, str]:
    import pandas as pd

    try:
        frame = pd.read_parquet(fetch(STANDINGS_FILE), columns=["id", "name"])
    except (GecError, OSError, ValueError):  # The ids will do.
        return {}
    return dict(zip(frame["id"], frame["name"], strict=True))
