"""What a team can do with its entries and its key. Maintainers may do some of it too."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.service import quotas
from leaderboard.service.access import Identity, find_team, hash_secret, new_team_key, require
from leaderboard.service.core import Service, find_entry
from leaderboard.service.details import clean_details, clean_text, fold_name, required_text
from leaderboard.service.errors import ConflictError, NotFoundError
from leaderboard.service.records import Quota, TeamPage
from leaderboard.service.rows import get_row, live_rows
from leaderboard.service.submitting import require_free_name
from leaderboard.standings.records import Details, Row
from leaderboard.store import queue
from leaderboard.store.log import move, record
from leaderboard.store.tables import LIVE, Entry
from scoring.errors import InputError


def get_quota(service: Service, who: Identity) -> Quota:
    """For a caller with no team yet, the whole quota."""
    with service.store.read() as session:
        return quotas.submission_quota(session, service.settings, who.team_id)


def team_page(service: Service, who: Identity) -> TeamPage:
    """The caller's entries, newest first."""
    require(who, who.team_id is not None, "a team that has submitted")
    with service.store.read() as session:
        entries = _entries_of(session, who)
        return TeamPage(
            name=who.team or "",
            rows=live_rows(service, session, entries),
            chosen=[entry.id for entry in entries if entry.chosen and entry.status == "listed"],
            quota=quotas.submission_quota(session, service.settings, who.team_id),
        )


def edit_entry(service: Service, who: Identity, entry_id: str, details: Details) -> Row:
    """Change the fields that `details` was given, so `Details(name=...)` only renames."""
    with service.store.change() as session:
        entry = _own_submission(session, who, entry_id)
        cleaned = clean_details(details).model_dump(include=details.model_fields_set)
        changes = {key: value for key, value in cleaned.items() if value != getattr(entry, key)}
        if "name" in changes:
            require_free_name(session, changes["name"])
        if changes:
            quotas.require_edit_quota(session, who)
            summary = "; ".join(_describe(k, getattr(entry, k), v) for k, v in changes.items())
            for key, value in changes.items():
                setattr(entry, key, value)
            record(session, entry, who.label, "edit", summary, team_id=who.team_id)
    return get_row(service, entry_id)


def withdraw(service: Service, who: Identity, entry_id: str, reason: str = "") -> Row:
    with service.store.change() as session:
        entry = _own_submission(session, who, entry_id)
        if entry.status in LIVE:
            queue.dequeue(session, entry)
            reason = clean_text(reason, "reason") or f"Withdrawn by {who.label}."
            move(session, entry, "withdrawn", who.label, "withdraw", reason)
        elif entry.status != "withdrawn":
            raise ConflictError(f"A {entry.status} entry is off the board already.")
    return get_row(service, entry_id)


def choose_ranked(service: Service, who: Identity, entry_ids: Collection[str]) -> TeamPage:
    """Rank these of the team's listed entries and no others. With none, its newest are ranked."""
    require(who, who.team_id is not None, "a team that has submitted")
    limit = service.settings.ranked_entries_per_team
    if len(set(entry_ids)) > limit:
        raise InputError(f"A team has at most {limit} ranked entries.")
    with service.store.change() as session:
        quotas.require_edit_quota(session, who)
        for entry_id in entry_ids:
            entry = find_entry(session, entry_id)
            require(who, entry.team_id == who.team_id, "the entry's team")
            if entry.status != "listed":
                raise ConflictError(f"{entry.name!r} is {entry.status}, so it can't be ranked.")
        for entry in _entries_of(session, who):
            if entry.chosen != (entry.id in entry_ids):
                entry.chosen = not entry.chosen
                action = "choose" if entry.chosen else "unchoose"
                record(session, entry, who.label, action, team_id=who.team_id)
    return team_page(service, who)


def reply(service: Service, who: Identity, entry_id: str, text: str) -> Row:
    """Answer a flag or a rejection. Only the team and the maintainers can read it."""
    with service.store.change() as session:
        entry = find_entry(session, entry_id)
        require(who, who.acts_for(entry.team_id), "the entry's team")
        if entry.status not in ("flagged", "rejected"):
            raise ConflictError(f"This entry is {entry.status}, so there is no flag to answer.")
        quotas.require_edit_quota(session, who)
        entry.version += 1  # So that no decision is made without having seen the reply.
        record(
            session, entry, who.label, "reply", required_text(text, "reply"), team_id=who.team_id
        )
    return get_row(service, entry_id)


def reissue_team_key(service: Service, who: Identity, team: str | None = None) -> str:
    """A new key for the caller's team; a maintainer names the team. The old key stops working."""
    name = team or who.team or ""
    is_own = who.team is not None and fold_name(name) == fold_name(who.team)
    require(who, is_own or who.is_maintainer, "the team or a maintainer")
    with service.store.change() as session:
        found = find_team(session, name)
        if found is None:
            raise NotFoundError(f"No team is called {name[:100]!r}.")
        quotas.require_edit_quota(session, who)
        key = new_team_key()
        found.key_hash = hash_secret(key)
        record(session, None, who.label, "reissue key", found.name, team_id=who.team_id)
    return key


def _entries_of(session: Session, who: Identity) -> list[Entry]:
    query = select(Entry).where(Entry.team_id == who.team_id).order_by(Entry.submitted_at.desc())
    return list(session.scalars(query))


def _own_submission(session: Session, who: Identity, entry_id: str) -> Entry:
    entry = find_entry(session, entry_id)
    require(who, who.oversees(entry), "the entry's team or a maintainer")
    if entry.kind != "submission":
        raise InputError(f"{entry.name!r} comes with the board and can't be changed.")
    return entry


def _describe(field: str, old: object, new: object) -> str:
    """A disclosure can't be taken back unseen. Old text stays out, as it may have been abuse."""
    if isinstance(new, str):
        return f"{field} changed"
    words: dict[object, str] = {True: "yes", False: "no", None: "not stated"}
    return f"{field}: {words[old]} → {words[new]}"
