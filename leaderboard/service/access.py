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
from leaderboard.service.errors import NotAllowedError, NotSignedInError
from leaderboard.store.log import record
from leaderboard.store.tables import Credential, Entry, Team
from scoring.errors import InputError

_MAINTAINER = "maintainer"


@dataclass(frozen=True)
class Identity:
    """Made by `identify` for one request. With no arguments, a stranger."""

    team_id: str | None = None
    team: str | None = None
    hub_user: str | None = None
    hub_id: str | None = None
    """Owns the team, since a user's name can change and then be taken by another."""
    is_maintainer: bool = False
    is_operator: bool = False
    """Runs commands on the store's own machine, and so could do anything to it anyway."""
    address: str = ""

    @property
    def label(self) -> str:
        """How the log names the caller. The prefix keeps a team from posing as a maintainer."""
        if self.is_operator:
            return "operator"
        if self.is_maintainer:
            return f"maintainer {self.hub_user or ''}".strip()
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
    """`key` is a team key or the maintainer token; a wrong one is refused.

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
        if key and hmac.compare_digest(hash_secret(key), _token_hash(service, session)):
            return replace(who, is_maintainer=True)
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


def issue_first_token(service: Service) -> str | None:
    """The maintainer token, if this call made it. It can't be read back later."""
    if service.settings.maintainer_token or on_space():
        return None
    with service.store.change() as session:
        if session.get(Credential, _MAINTAINER):
            return None
        return _replace_token(session, OPERATOR)


def reissue_token(service: Service, who: Identity) -> str:
    require_maintainer(who)
    if service.settings.maintainer_token:
        raise InputError("The token is set by GEC_MAINTAINER_TOKEN. Change it there and restart.")
    with service.store.change() as session:
        return _replace_token(session, who)


def find_team(session: Session, name: str) -> Team | None:
    return session.scalar(select(Team).where(Team.folded_name == fold_name(name)))


def new_team_key() -> str:
    return f"gec_team_{secrets.token_hex(20)}"


def hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _replace_token(session: Session, who: Identity) -> str:
    token = f"gec_maintainer_{secrets.token_hex(20)}"
    session.merge(Credential(name=_MAINTAINER, secret_hash=hash_secret(token)))
    record(session, None, who.label, "issue token")
    return token


def _token_hash(service: Service, session: Session) -> str:
    if token := service.settings.maintainer_token:
        return hash_secret(token.get_secret_value().strip())
    credential = session.get(Credential, _MAINTAINER)
    return credential.secret_hash if credential else ""
