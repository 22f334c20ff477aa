"""Changing what an entry says of itself. What a maintainer has changed, its team can't."""

from collections.abc import Collection, Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.service import lifecycle, quotas
from leaderboard.service.access import Identity
from leaderboard.service.censor import REMOVED
from leaderboard.service.core import Service
from leaderboard.service.details import TEXT_FIELDS, clean_fields, clean_text, required_text
from leaderboard.service.errors import ConflictError, NotAllowedError
from leaderboard.service.names import require_free_entry_name
from leaderboard.service.rows import get_row
from leaderboard.standings.records import Details, Row
from leaderboard.store.log import FORMER_NAME, record, record_removal
from leaderboard.store.tables import Entry, Removal
from scoring.errors import InputError

REMOVABLE = (*TEXT_FIELDS, "reason")
"""`reason` is the one that was given for a withdrawal."""


def edit_entry(
    service: Service,
    who: Identity,
    entry_id: str,
    details: Details,
    *,
    version: int | None = None,
    reason: str = "",
) -> Row:
    """Change the fields that `details` was given, so `Details(name=...)` only renames.

    `version` is that of the entry page on which the edit was made. If another edit has come
    since, nothing is done. Scoring and decisions don't touch these fields, so they don't count.
    """
    reason = clean_text(reason, "reason")
    if reason and not who.is_maintainer:  # The log is public, and nobody can edit it.
        raise NotAllowedError("Only a maintainer gives a reason for an edit. Leave it out.")
    with service.store.change() as session:
        entry = lifecycle.entry_for(session, who, entry_id, "edit")
        if version is not None and not entry.edited_version <= version <= entry.version:
            raise ConflictError(
                "Someone has edited this entry since you opened it, so your changes were not "
                "saved. Open it again, and make them anew."
            )
        given = clean_fields(details.model_dump(include=details.model_fields_set))
        if changes := {key: value for key, value in given.items() if value != getattr(entry, key)}:
            if "name" in changes:
                require_free_entry_name(session, changes["name"])
            summary = "; ".join(_describe(k, getattr(entry, k), v) for k, v in changes.items())
            is_own = who.team_id is not None and who.team_id == entry.team_id
            if who.is_maintainer and (not is_own or locked_fields(session, entry) & changes.keys()):
                if changes.keys() & TEXT_FIELDS:
                    summary += "; the earlier text was removed"
                _lock(session, entry, changes)
            else:
                _require_unlocked(session, entry, changes)
                quotas.require_edit_quota(session, who)
                if "name" in changes:
                    record_removal(session, entry, FORMER_NAME, changes["name"])
            _apply(entry, changes)
            summary += f". {reason}" if reason else ""
            record(session, entry, who.label, "edit", summary, team_id=who.team_id)
    return get_row(service, entry_id)


def remove_text(
    service: Service,
    who: Identity,
    entry_id: str,
    fields: Collection[str],
    reason: str,
    *,
    version: int | None = None,
) -> Row:
    """Blank these fields for good: in the entry, its log, old snapshots and the dataset."""
    with service.store.change() as session:
        entry = lifecycle.entry_for(session, who, entry_id, "remove_text", version)
        reason = required_text(reason, "reason")
        blanks = dict.fromkeys(TEXT_FIELDS, "") | {"name": f"Entry {entry.id}"}
        if entry.status == "withdrawn":
            blanks["reason"] = REMOVED
        changes = {field: blank for field, blank in blanks.items() if field in fields}
        if not changes or not set(fields) <= set(REMOVABLE):
            raise InputError(f"Name the text to remove, from: {', '.join(blanks)}.")
        _lock(session, entry, changes)
        _apply(entry, changes)
        record(session, entry, who.label, "remove text", f"Removed: {', '.join(changes)}. {reason}")
    return get_row(service, entry_id)


def locked_fields(session: Session, entry: Entry) -> set[str]:
    fields = session.scalars(select(Removal.field).where(Removal.entry_id == entry.id))
    return set(fields) - {FORMER_NAME}


def _require_unlocked(session: Session, entry: Entry, fields: Collection[str]) -> None:
    if locked := locked_fields(session, entry).intersection(fields):
        raise NotAllowedError(
            f"A maintainer has set this entry's {' and '.join(sorted(locked))}, "
            "so only a maintainer can change that."
        )


def _lock(session: Session, entry: Entry, changes: Mapping[str, object]) -> None:
    for field, value in changes.items():
        record_removal(session, entry, field, str(value))


def _apply(entry: Entry, changes: Mapping[str, object]) -> None:
    for field, value in changes.items():
        setattr(entry, field, value)
    entry.version = entry.edited_version = entry.version + 1


def _describe(field: str, old: object, new: object) -> str:
    """A disclosure can't be taken back unseen. Old text stays out, as it may have been abuse."""
    if isinstance(new, str):
        return f"{field} changed"
    words: dict[object, str] = {True: "yes", False: "no", None: "not stated"}
    return f"{field}: {words[old]} → {words[new]}"
