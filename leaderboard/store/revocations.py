"""Which keys and tokens the log says were revoked, so that a restore brings none of them back."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.store.status import last_event
from leaderboard.store.tables import Credential, Event, Removal, Team

_REVOKING, _ISSUING = ("reissue key", "revoke maintainer"), ("issue token", "add maintainer")


@dataclass(frozen=True)
class KeyChange:
    at: datetime
    actor: str
    action: str
    reason: str
    revokes: bool
    secret_hash: str | None
    """Of the key or token that has worked since, if one does."""


def last_key_changes(session: Session) -> dict[str, KeyChange]:
    """By holder: a team's id, or the name of a maintainer's credential."""
    names = select(Removal.old, Team.id).join(Team).union(select(Team.name, Team.id))
    hashes = select(Team.id, Team.key_hash).union(select(Credential.name, Credential.secret_hash))
    team_ids, hash_of = dict(session.execute(names).all()), dict(session.execute(hashes).all())
    events = select(Event.at, Event.actor, Event.action, Event.reason).order_by(Event.at)
    changes: dict[str, KeyChange] = {}
    for at, actor, action, reason in session.execute(
        events.where(Event.action.in_(_REVOKING + _ISSUING))
    ):
        if action == "reissue key":
            holder = team_ids.get(reason, "")
        elif action == "issue token":  # Their own if they have one, or else the shared one.
            holder = actor if actor in changes else "maintainer"
        else:
            holder = f"maintainer {reason}"
        revokes = action in _REVOKING or holder in changes
        changes[holder] = KeyChange(at, actor, action, reason, revokes, hash_of.get(holder))
    return changes


def keep_revocations(session: Session, known: Mapping[str, KeyChange]) -> int:
    """Repeat, on a restored board, those that came after its own last change. Returns how many."""
    restored, count = last_key_changes(session), 0
    for holder, change in known.items():
        if not change.revokes or (holder in restored and restored[holder].at >= change.at):
            continue
        team, credential = session.get(Team, holder), session.get(Credential, holder)
        if team and change.secret_hash:
            team.key_hash = change.secret_hash
        elif credential and change.secret_hash:
            credential.secret_hash = change.secret_hash
        elif credential:
            session.delete(credential)
        elif change.secret_hash:
            continue  # The restored board doesn't know this holder.
        # Under its own time, so that the next restore can tell which came last.
        event = Event(number=last_event(session) + 1, at=change.at, actor=change.actor)
        event.action, event.reason = change.action, team.name if team else change.reason
        session.add(event)
        count += 1
    return count
