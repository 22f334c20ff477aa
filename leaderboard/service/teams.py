"""What a team can do with its entries and its key, and what maintainers can do about a team."""

from typing import Annotated

from pydantic import Field
from sqlalchemy import func, select

from leaderboard.service import lifecycle, quotas, repeats, rounds
from leaderboard.service.access import EITHER, hash_secret, require, require_role
from leaderboard.service.calls import Call
from leaderboard.service.core import find_entry
from leaderboard.service.details import clean_name, clean_text, fold_name, required_text
from leaderboard.service.errors import ConflictError
from leaderboard.service.names import named_team, require_free_team_name
from leaderboard.service.records import EntryId, Reason, TeamInfo, TeamPage, Version
from leaderboard.service.rows import live_rows
from leaderboard.standings.records import Row
from leaderboard.store import queue
from leaderboard.store.log import record_removal
from leaderboard.store.tables import Entry, Team
from scoring.errors import InputError

_Was = Annotated[
    list[str] | None, Field(description="The `chosen` ids that you saw. Refused if they changed.")
]
_Team = Annotated[str, Field(description="The team's name.")]
_NewName = Annotated[str, Field(description="Its new name.")]
_OtherTeam = Annotated[str | None, Field(description="The team's name, unless it is your own.")]


def team_page(call: Call) -> TeamPage:
    """List your team's entries, newest first, and what is left of its quota."""
    team, entries = call.session.get_one(Team, call.who.team_id), _own_entries(call)
    return TeamPage(
        name=team.name,
        rows=live_rows(call.service, call.session, entries),
        chosen=[entry.id for entry in entries if entry.chosen and entry.status == "listed"],
        quota=quotas.submission_quota(call.session, call.service.settings, team.id),
        blocked_reason=team.blocked_reason,
    )


def withdraw(call: Call, entry_id: EntryId, reason: Reason = "", version: Version = None) -> Row:
    """Take an entry off the board for good. If a maintainer does, its file can't be sent again."""
    entry, who = find_entry(call.session, entry_id), call.who
    if not (entry.status == "withdrawn" and who.oversees(entry)):
        lifecycle.entry_for(call.session, who, entry_id, "withdraw", version)
        reason = clean_text(reason, "reason") or f"Withdrawn by {who.label}."
        queue.dequeue(call.session, entry)
        lifecycle.move(call.session, entry, "withdrawn", "withdraw", reason, actor=who.label)
    return call.row(entry)


def choose_ranked(call: Call, ids: list[str], was: _Was = None) -> TeamPage:
    """Rank these of your team's listed entries and no others. With none, its newest are ranked."""
    rounds.require_open(call.service, call.session, "each team's final entries are fixed")
    limit = call.service.settings.ranked_entries_per_team
    if len(set(ids)) > limit:
        raise InputError(f"A team has at most {limit} ranked entries.")
    if was is not None and set(team_page(call).chosen) not in (set(was), set(ids)):
        raise ConflictError("A teammate has just changed the choice. Look again.")
    for entry_id in set(ids):
        entry = find_entry(call.session, entry_id)
        require(call.who, entry.team_id == call.who.team_id, "the entry's team")
        if entry.status != "listed":
            raise ConflictError(f"{entry.name!r} is {entry.status}, so it can't be ranked.")
    for entry in _own_entries(call):
        if entry.chosen != (entry.id in ids):
            entry.chosen = not entry.chosen
            call.log(entry, "choose" if entry.chosen else "unchoose")
    return team_page(call)


def reply(call: Call, entry_id: EntryId, text: str, version: Version = None) -> Row:
    """Answer a flag, a rejection or a lineage. Only the team and the maintainers can read it."""
    entry = lifecycle.entry_for(call.session, call.who, entry_id, "reply", version)
    entry.version += 1  # So that no decision is made without having seen the reply.
    call.log(entry, "reply", required_text(text, "reply"))
    return call.row(entry)


def reissue_team_key(call: Call, team: _OtherTeam = None) -> str:
    """Make a new key for a team. Its old key stops working."""
    who, name = call.who, team or call.who.team or ""
    require_role(who, EITHER, is_member=fold_name(name) == fold_name(who.team or ""))
    found = named_team(call.session, name)
    # Whoever keeps their own way in can simply ask again, and must get a new key each time.
    request = "reissue_team_key" if who.key and found.id == who.team_id else ""
    if not (key := repeats.recall_key(call.session, who, request)):
        key = repeats.new_key(call.session, who, "team", request)
        found.key_hash = hash_secret(key)
        call.log(None, "reissue key", found.name)
    return key


def list_teams(call: Call) -> list[TeamInfo]:
    """List the teams."""
    entries = select(func.count()).where(Entry.team_id == Team.id).scalar_subquery()
    query = select(Team.name, Team.blocked_reason, entries).order_by(Team.folded_name)
    return [
        TeamInfo(name=name, is_blocked=why is not None, blocked_reason=why, entries=count)
        for name, why, count in call.session.execute(query)
    ]


def rename_team(call: Call, team: _Team, name: _NewName, reason: Reason) -> None:
    """Rename a team, in old snapshots and the log too. No other team can take the old name."""
    name, reason = clean_name(name, "new name"), required_text(reason, "reason")
    found = named_team(call.session, team)
    if name == found.name:
        raise ConflictError(f"The team is called {name!r} already.")
    require_free_team_name(call.session, name, found)
    record_removal(call.session, found, "name", name)
    found.name, found.folded_name = name, fold_name(name)
    summary = f"The team is now “{name}”; its earlier name was removed. {reason}"
    for entry in (None, *call.session.scalars(select(Entry).where(Entry.team == found))):
        call.log(entry, "rename team", summary)


def block_team(call: Call, team: _Team, reason: Reason) -> None:
    """Stop a team from submitting or changing anything. It can still read, and its entries stay."""
    found = named_team(call.session, team)
    if found.blocked_reason is not None:
        raise ConflictError(f"The team {found.name!r} is blocked already.")
    found.blocked_reason = required_text(reason, "reason")
    call.log(None, "block team", f"“{found.name}”. {found.blocked_reason}")


def unblock_team(call: Call, team: _Team, reason: Reason = "") -> None:
    """Lift a team's block."""
    found = named_team(call.session, team)
    if found.blocked_reason is None:
        raise ConflictError(f"The team {found.name!r} is not blocked.")
    found.blocked_reason = None
    call.log(None, "unblock team", f"“{found.name}”. {clean_text(reason, 'reason')}".strip())


def _own_entries(call: Call) -> list[Entry]:
    query = select(Entry).where(Entry.team_id == call.who.team_id)
    return list(call.session.scalars(query.order_by(Entry.submitted_at.desc())))
