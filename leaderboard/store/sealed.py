"""The side of a round's entries that the public can't see until it is published.

The final lines and their results lie in `SetAside`, where no ordinary query looks. In a session
that is turned to them, the same code reads and writes those in place of the practice ones.
"""

from typing import Any

from sqlalchemy import inspect
from sqlalchemy.orm import Session

from leaderboard.store.tables import Entry, EntryText, Round, SetAside

_TURNED = "turned to the final lines"
_UNSCORED: dict[str, Any] = {"scores": {}, "signatures": {}, "findings": []} | dict.fromkeys(
    ("edition", "figures", "verdict", "decision")
)
_RESULT = (*_UNSCORED, "notes", "digest", "status", "reason")


def round_of(session: Session) -> Round | None:
    return session.get(Round, 1)


def turn(session: Session) -> None:
    session.info[_TURNED] = True


def is_turned(session: Session) -> bool:
    return _TURNED in session.info


def final_copy(session: Session, entry: Entry) -> Entry:
    """The entry with its final result. It is in no session, so a change to it needs `keep`."""
    fields = {column.key: getattr(entry, column.key) for column in inspect(Entry).columns}
    aside = session.get(SetAside, entry.id)
    return Entry(**fields | _UNSCORED | (aside.result if aside else {}), team=entry.team)


def keep(session: Session, copy: Entry, *more_fields: str) -> None:
    aside = session.get_one(SetAside, copy.id)
    aside.result = aside.result | {x: getattr(copy, x) for x in (*_RESULT, *more_fields)}


def swap(session: Session, entry: Entry, *, with_result: bool) -> None:
    """Put the final lines in the place of the practice ones. The entry's state is left alone."""
    aside, text = session.get_one(SetAside, entry.id), session.get_one(EntryText, entry.id)
    text.lines, aside.lines = aside.lines, text.lines
    text.line_hashes, aside.line_hashes = aside.line_hashes, text.line_hashes
    final = _UNSCORED | {"decision": entry.decision}
    final |= {x: aside.result[x] for x in aside.result if with_result or x == "notes"}
    aside.result = {field: getattr(entry, field) for field in _RESULT}
    for field in final.keys() - {"status", "reason"}:
        setattr(entry, field, final[field])
