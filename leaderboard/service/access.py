"""Who is calling, and what they may do. Keys are random and long, so a plain hash protects them."""

import hashlib
import hmac
import os
import secrets
from dataclasses import dataclass, replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.service.core import Service
from leaderboard.service.details import fold_name
from leaderboard.service.errors import NotAllowedError, NotFoundError, NotSignedInError
from leaderboard.store.tables import Credential, Entry, Team

MAINTAINER = "maintainer"


@dataclass(frozen=True)
class Identity:
    """Made by `identify` for one request. With no arguments, a stranger."""

    team_id: str | None = None
    team: str | None = None
    hub_user: str | None = None
    hub_id: str | None = None
    """Owns the team, since a user's name can change and then be taken by another."""
    is_maintainer: bool = False
    maintainer: str | None = None
    """The name of a maintainer who has a token of their own."""
    is_operator: bool = False
    """Runs commands on the store's own machine, and so could do anything to it anyway."""
    address: str = ""

    @property
    def label(self) -> str:
        """How the log names the caller. The prefix keeps a team from posing as a maintainer."""
        if self.is_operator:
            return "operator"
        if self.is_maintainer:
            return f"{MAINTAINER} {self.maintainer or self.hub_user or ''}".strip()
        return f"team {self.team}"

    def acts_for(self, team_id: str | None) -> bool:
        return self.is_operator or (team_id is not None and team_id == self.team_id)

    def oversees(self, entry: Entry) -> bool:
        return self.is_maintainer or self.acts_for(entry.team_id)


STRANGER = Identity()
OPERATOR = Identity(is_maintainer=True, is_operator=True)


def on_space() -> bool:
    return os.environ.get("SYSTEM") == "spaces" and bool(os.environ.get("SPACE_ID"))


def identify(
    service: Service,
    *,
    key: str | None = None,
    hub_user: str | None = None,
    hub_id: str | None = None,
    address: str = "",
) -> Identity:
    """`key` is a team key or a maintainer's token; a wrong one is refused.

    `hub_user` counts only on a Space: elsewhere Gradio signs anyone in as the server's owner.
    """
    if not (hub_user and hub_id and on_space()):
        hub_user = hub_id = None
    hub_user = hub_user and hub_user.lower()
    maintainers = [name.lower() for name in service.settings.maintainers]
    who = Identity(
        hub_user=hub_user, hub_id=hub_id, is_maintainer=hub_user in maintainers, address=address
    )
    key = (key or "").strip()
    if not key and not hub_user:
        return who
    with service.store.read() as session:
        if key and (name := _maintainer_with(service, session, key)) is not None:
            return replace(who, is_maintainer=True, maintainer=name or None)
        matches = Team.key_hash == hash_secret(key) if key else Team.hub_id == hub_id
        if team := session.scalar(select(Team).where(matches)):
            return replace(who, team_id=team.id, team=team.name)
    if key:
        raise NotSignedInError("That is not a valid team key or maintainer token.")
    return who


def require(who: Identity, allowed: bool, whom: str) -> None:
    if allowed:
        return
    if who.team_id or who.hub_user or who.is_maintainer:
        raise NotAllowedError(f"Only {whom} may do this.")
    raise NotSignedInError(f"Only {whom} may do this. Give your key, or sign in.")


def require_maintainer(who: Identity) -> None:
    require(who, who.is_maintainer, "a maintainer")


def require_unblocked(session: Session, who: Identity) -> None:
    if who.team_id and not who.is_maintainer:
        reason = session.get_one(Team, who.team_id).blocked_reason
        if reason is not None:
            raise NotAllowedError(f"A maintainer has blocked your team: {reason}")


def named_team(session: Session, name: str) -> Team:
    if team := find_team(session, name):
        return team
    raise NotFoundError(f"No team is called {name[:100]!r}.")


def find_team(session: Session, name: str) -> Team | None:
    return session.scalar(select(Team).where(Team.folded_name == fold_name(name)))


def new_team_key() -> str:
    return f"gec_team_{secrets.token_hex(20)}"


def hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _maintainer_with(service: Service, session: Session, key: str) -> str | None:
    """The name of this token's holder, which is empty for the shared token."""
    hashes = {each.holder: each.secret_hash for each in session.scalars(select(Credential))}
    if token := service.settings.maintainer_token:
        hashes[""] = hash_secret(token.get_secret_value().strip())
    matches = (name for name in hashes if hmac.compare_digest(hashes[name], hash_secret(key)))
    return next(matches, None)
