"""Changing what an entry says of itself. What a maintainer has changed, its team can't."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.service import lifecycle
from leaderboard.service.calls import Call
from leaderboard.service.censor import REMOVED
from leaderboard.service.details import TEXT_FIELDS, clean_fields, clean_text, required_text
from leaderboard.service.errors import ConflictError, NotAllowedError
from leaderboard.service.names import require_free_entry_name
from leaderboard.service.records import Changes, EntryId, Reason, Version
from leaderboard.standings.records import Details, Row
from leaderboard.store.log import FORMER_NAME, record_removal
from leaderboard.store.tables import Entry, Event, Removal, now
from scoring.errors import InputError

REMOVABLE = TEXT_FIELDS | {
    "reason": "reason for withdrawing",
    "replies": "the team's replies so far",
    "lines": "the words of its lines",
    "decisions": "the maintainers' reasons so far",
}
_Fields = Annotated[
    list[str] | None,
    Field(None, description=f"Any of {', '.join(REMOVABLE)}. Left out, all but decisions."),
]


def edit_entry(
    call: Call, entry_id: EntryId, details: Changes, reason: Reason = "", version: Version = None
) -> Row:
    """Change the details that are given, and no others.

    It is refused if another edit has come since `version`. Without `version`, it is refused if it
    would replace what an earlier edit wrote. What a maintainer replaces goes from old snapshots
    too, and the team can't change it again.
    """
    session, who, reason = call.session, call.who, clean_text(reason, "reason")
    entry = lifecycle.entry_for(session, who, entry_id, "edit")
    if reason and not who.is_maintainer:  # The log is public.
        raise NotAllowedError("Only a maintainer gives a reason for an edit. Leave it out.")
    changes = differences(entry, details)
    locked = locked_fields(session, entry) & changes.keys()
    if locked and not who.is_maintainer:
        raise NotAllowedError(
            f"A maintainer has set this entry's {' and '.join(sorted(locked))}, "
            "so only a maintainer can change that."
        )
    if version is None and (edited := locked | (edited_fields(session, entry) & changes.keys())):
        raise ConflictError(
            f"This would replace an earlier edit of the entry's {' and '.join(sorted(edited))}, "
            f"so nothing was saved. Look at it, and send `version` {entry.version} with your edit."
        )
    if version is not None and not entry.edited_version <= version <= entry.version:
        raise ConflictError(
            "Someone has edited this entry since you opened it, so your changes were not saved. "
            "Look at it as it is now, then send them again."
        )
    if "name" in changes:
        require_free_entry_name(session, str(changes["name"]))
    is_own = who.team_id is not None and who.team_id == entry.team_id
    if locked or not is_own:
        removed = "; the earlier text was removed" if changes.keys() & TEXT_FIELDS else ""
        for field, value in changes.items():
            record_removal(session, entry, field, str(value))
        save(call, entry, changes, "edit", removed + (reason and f". {reason}"))
    else:
        if "name" in changes:
            record_removal(session, entry, FORMER_NAME, str(changes["name"]))
        save(call, entry, changes, "edit", reason and f". {reason}")
    return call.row(entry)


def remove_text(
    call: Call, entry_id: EntryId, fields: _Fields, reason: Reason, version: Version = None
) -> Row:
    """Remove an entry's text for good: from its page, its log, old snapshots and the dataset."""
    entry = lifecycle.entry_for(call.session, call.who, entry_id, "remove_text", version)
    reason = required_text(reason, "reason")
    blanks = dict.fromkeys(TEXT_FIELDS, "") | {"name": f"Entry {entry.id}", "reason": REMOVED}
    possible = [field for field in REMOVABLE if field != "reason" or entry.status == "withdrawn"]
    asked = REMOVABLE.keys() - {"decisions"} if fields is None else set(fields)
    removed = [field for field in possible if field in asked]
    if not removed or not asked <= REMOVABLE.keys():
        raise InputError(f"Name the text to remove, from: {', '.join(possible)}.")
    for field in removed:
        # The log and the lines are hidden as they are read, up to this moment.
        record_removal(call.session, entry, field, blanks.get(field, now().isoformat()))
        if field in blanks:
            setattr(entry, field, blanks[field])
    entry.version = entry.edited_version = entry.version + 1
    call.log(entry, "remove text", f"Removed: {', '.join(removed)}. {reason}")
    return call.row(entry)


def differences(entry: Entry, details: Details) -> dict[str, object]:
    """Those of the given fields that are not as the entry has them."""
    given = clean_fields(details.model_dump(exclude_unset=True))
    return {field: value for field, value in given.items() if value != getattr(entry, field)}


def save(
    call: Call, entry: Entry, changes: Mapping[str, object], action: str, remark: str = ""
) -> None:
    if changes:
        summary = "; ".join(_describe(x, getattr(entry, x), new) for x, new in changes.items())
        for field, value in changes.items():
            setattr(entry, field, value)
        entry.version = entry.edited_version = entry.version + 1
        call.log(entry, action, summary + remark)


def locked_fields(session: Session, entry: Entry) -> set[str]:
    fields = session.scalars(select(Removal.field).where(Removal.entry_id == entry.id))
    return set(fields) & Details.model_fields.keys()


def edited_fields(session: Session, entry: Entry, actions: tuple[str, ...] = ()) -> set[str]:
    """Those that were changed since the entry was made, by any kind of edit or by these."""
    edits = Event.entry_id == entry.id, Event.action.in_(actions or ("edit", "correct"))
    summaries = "; ".join(session.scalars(select(Event.reason).where(*edits))).split("; ")
    return {summary.split()[0].rstrip(":") for summary in summaries if summary.strip()}


def _describe(field: str, old: object, new: object) -> str:
    """A disclosure can't be taken back unseen. Old text stays out, as it may have been abuse."""
    if isinstance(new, str):
        return f"{field} changed"
    words: dict[object, str] = {True: "yes", False: "no", None: "not stated"}
    return f"{field}: {words[old]} → {words[new]}"
