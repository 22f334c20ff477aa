"""Who is calling, and what they may do. Keys are random and long, so a plain hash protects them."""

import hashlib
import hmac
import ipaddress
import os
from dataclasses import dataclass, field, replace
from typing import Literal

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from leaderboard.service.core import Service
from leaderboard.service.errors import NotAllowedError, NotSignedInError
from leaderboard.store.tables import Credential, Entry, Request, Team

Role = Literal["team", "maintainer", "scorer"]
ANYONE: tuple[Role, ...] = ()
TEAM: tuple[Role, ...] = ("team",)
MAINTAINER: tuple[Role, ...] = ("maintainer",)
EITHER = TEAM + MAINTAINER

_ROLE_NAMES = {"team": "the team itself", "maintainer": "a maintainer", "scorer": "the scorer"}
_SECRET_CHARACTERS = 16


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
    key: str = field(default="", repr=False)
    sender: str = field(default="", repr=False)
    """A random text that a browser or a program keeps to itself, and sends again with a retry."""

    @property
    def label(self) -> str:
        """How the log names the caller. The prefix keeps a team from posing as a maintainer."""
        if self.is_operator:
            return "operator"
        if self.is_maintainer:
            return f"maintainer {self.maintainer or self.hub_user or ''}".strip()
        return f"team {self.team}"

    @property
    def network(self) -> str:
        """A hash of the address. One household has a whole IPv6 /64, so that counts as one."""
        try:
            parsed = ipaddress.IPv6Address(self.address)
        except ValueError:
            return hash_secret(self.address)
        return hash_secret(str(parsed.ipv4_mapped or int(parsed) >> 64))

    @property
    def has_secret(self) -> bool:
        return len(self.sender) >= _SECRET_CHARACTERS

    @property
    def proof(self) -> str:
        """All that tells this caller's retry from another's request."""
        holder = self.key.strip() or self.hub_id
        return ascii([holder, self.sender, self.has_secret or self.network])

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
    sender: str = "",
) -> Identity:
    """`key` is a team key or a maintainer's token; a wrong one is refused.

    `hub_user` counts only on a Space: elsewhere Gradio signs anyone in as the server's owner.
    """
    who = Identity(key=(key := (key or "").strip()), address=address, sender=sender)
    if hub_user and hub_id and on_space():
        is_listed = hub_user.lower() in map(str.lower, service.settings.maintainers)
        who = replace(who, hub_user=hub_user.lower(), hub_id=hub_id, is_maintainer=is_listed)
    elif not key:
        return who
    issued_it = Request.key_hash == hash_secret(key)
    with service.store.read() as session:
        is_first_use = session.scalar(select(Request.fingerprint).where(issued_it))
        matches = Team.key_hash == hash_secret(key) if key else Team.hub_id == hub_id
        if key and (name := _maintainer_with(service, session, key)) is not None:
            who = replace(who, is_maintainer=True, maintainer=name or None)
        elif team := session.scalar(select(Team).where(matches)):
            who = replace(who, team_id=team.id, team=team.name)
        elif key:
            raise NotSignedInError("That is not a valid team key or maintainer token.")
    if is_first_use:  # The key has arrived, so no retry is to get it again.
        with service.store.write() as session:
            session.execute(delete(Request).where(issued_it))
    return who


def require(who: Identity, allowed: bool, whom: str) -> None:
    if allowed:
        return
    if who.team_id or who.hub_user or who.is_maintainer:
        raise NotAllowedError(f"Only {whom} may do this.")
    raise NotSignedInError(f"Only {whom} may do this. Give your key, or sign in.")


def require_role(who: Identity, roles: tuple[Role, ...], *, is_member: bool) -> None:
    """`is_member`: whether the caller is of the team that it concerns."""
    holds = {"team": is_member, "maintainer": who.is_maintainer}
    require(who, not roles or any(map(holds.get, roles)), name_roles(roles))


def name_roles(roles: tuple[Role, ...]) -> str:
    return " or ".join(_ROLE_NAMES[role] for role in roles) or "anyone"


def require_unblocked(session: Session, who: Identity) -> None:
    if who.team_id and not who.is_maintainer:
        reason = session.get_one(Team, who.team_id).blocked_reason
        if reason is not None:
            raise NotAllowedError(f"A maintainer has blocked your team: {reason}")


def hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _maintainer_with(service: Service, session: Session, key: str) -> str | None:
    """The name of this token's holder, which is empty for the shared token."""
    hashes = {each.holder: each.secret_hash for each in session.scalars(select(Credential))}
    if token := service.settings.maintainer_token:
        hashes[""] = hash_secret(token.get_secret_value().strip())
    matches = (name for name in hashes if hmac.compare_digest(hashes[name], hash_secret(key)))
    return next(matches, None)
