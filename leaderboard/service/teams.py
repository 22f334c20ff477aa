"""What a team can do with its entries and its key. Maintainers may do some of it too."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.service import lifecycle, quotas
from leaderboard.service.access import Identity, hash_secret, named_team, new_team_key, require
from leaderboard.service.core import Service, find_entry
from leaderboard.service.details import clean_text, fold_name, required_text
from leaderboard.service.errors import ConflictError
from leaderboard.service.records import Quota, TeamPage
from leaderboard.service.rows import get_row, live_rows
from leaderboard.standings.records import Row
from leaderboard.store import queue
from leaderboard.store.log import record
from leaderboard.store.tables import Entry, Team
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
            blocked_reason=session.get_one(Team, who.team_id).blocked_reason,
        )


def withdraw(
    service: Service, who: Identity, entry_id: str, reason: str = "", *, version: int | None = None
) -> Row:
    """After a maintainer's withdrawal, the team can neither edit the entry nor send it again."""
    with service.store.change() as session:
        entry = find_entry(session, entry_id)
        is_repeated = entry.status == "withdrawn" and who.oversees(entry)
        if not is_repeated:
            lifecycle.entry_for(session, who, entry_id, "withdraw", version)
            reason = clean_text(reason, "reason") or f"Withdrawn by {who.label}."
            queue.dequeue(session, entry)
            lifecycle.move(session, entry, "withdrawn", "withdraw", reason, actor=who.label)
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
    """Answer a flag, a rejection or a lineage. Only the team and the maintainers can read it."""
    with service.store.change() as session:
        entry = lifecycle.entry_for(session, who, entry_id, "reply")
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
        found = named_team(session, name)
        quotas.require_edit_quota(session, who)
        key = new_team_key()
        found.key_hash = hash_secret(key)
        record(session, None, who.label, "reissue key", found.name, team_id=who.team_id)
    return key


def _entries_of(session: Session, who: Identity) -> list[Entry]:
    query = select(Entry).where(Entry.team_id == who.team_id).order_by(Entry.submitted_at.desc())
    return list(session.scalars(query))
