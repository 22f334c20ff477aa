"""What maintainers do about a whole team."""

from sqlalchemy import func, select

from leaderboard.service.access import Identity, named_team, require_maintainer
from leaderboard.service.core import Service
from leaderboard.service.details import clean_name, clean_text, fold_name, required_text
from leaderboard.service.errors import ConflictError
from leaderboard.service.names import require_free_team_name
from leaderboard.service.records import TeamInfo
from leaderboard.store.log import record, record_removal
from leaderboard.store.tables import Entry, Team


def list_teams(service: Service, who: Identity) -> list[TeamInfo]:
    require_maintainer(who)
    entries = select(func.count()).where(Entry.team_id == Team.id).scalar_subquery()
    query = select(Team.name, Team.blocked_reason, entries).order_by(Team.folded_name)
    with service.store.read() as session:
        return [
            TeamInfo(name=name, is_blocked=why is not None, blocked_reason=why, entries=count)
            for name, why, count in session.execute(query)
        ]


def rename_team(service: Service, who: Identity, team: str, new_name: str, reason: str) -> None:
    """The old name is shown nowhere any more, and no other team can take it. The key stays."""
    require_maintainer(who)
    new_name, reason = clean_name(new_name, "new name"), required_text(reason, "reason")
    with service.store.change() as session:
        found = named_team(session, team)
        if new_name == found.name:
            raise ConflictError(f"The team is called {new_name!r} already.")
        require_free_team_name(session, new_name, found)
        record_removal(session, found, "name", new_name)
        found.name, found.folded_name = new_name, fold_name(new_name)
        summary = f"The team is now “{new_name}”; its earlier name was removed. {reason}"
        entries = session.scalars(select(Entry).where(Entry.team_id == found.id)).all()
        for entry in (None, *entries):
            record(session, entry, who.label, "rename team", summary)


def block_team(service: Service, who: Identity, team: str, reason: str) -> None:
    """The team can still read, but can neither submit nor change anything. Its entries stay."""
    require_maintainer(who)
    _set_blocked(service, who, team, required_text(reason, "reason"), is_blocked=True)


def unblock_team(service: Service, who: Identity, team: str, reason: str = "") -> None:
    require_maintainer(who)
    _set_blocked(service, who, team, clean_text(reason, "reason"), is_blocked=False)


def _set_blocked(service: Service, who: Identity, team: str, reason: str, is_blocked: bool) -> None:
    with service.store.change() as session:
        found = named_team(session, team)
        if is_blocked == (found.blocked_reason is not None):
            state = "blocked already" if is_blocked else "not blocked"
            raise ConflictError(f"The team {found.name!r} is {state}.")
        found.blocked_reason = reason if is_blocked else None
        action = "block team" if is_blocked else "unblock team"
        record(session, None, who.label, action, f"“{found.name}”. {reason}".strip())
