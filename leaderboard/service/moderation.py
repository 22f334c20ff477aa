"""What maintainers do about a whole team."""

from typing import Annotated

from pydantic import Field
from sqlalchemy import func, select

from leaderboard.service.calls import Call
from leaderboard.service.details import clean_name, clean_text, fold_name, required_text
from leaderboard.service.errors import ConflictError
from leaderboard.service.names import named_team, require_free_team_name
from leaderboard.service.records import Reason, TeamInfo
from leaderboard.store.log import record_removal
from leaderboard.store.tables import Entry, Team

_Team = Annotated[str, Field(description="The team's name.")]
_NewName = Annotated[str, Field(description="Its new name.")]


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
