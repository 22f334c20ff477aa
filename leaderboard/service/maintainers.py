"""Maintainers' tokens: the one that the board starts with, and one for each named maintainer."""

import secrets

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from leaderboard.service.access import (
    MAINTAINER,
    OPERATOR,
    Identity,
    hash_secret,
    on_space,
    require_maintainer,
)
from leaderboard.service.core import Service
from leaderboard.service.details import clean_name, fold_name
from leaderboard.service.errors import ConflictError, NotFoundError
from leaderboard.service.names import lookalike
from leaderboard.service.records import Maintainer
from leaderboard.store.log import record
from leaderboard.store.tables import Credential, Event
from scoring.errors import InputError


def issue_first_token(service: Service) -> str | None:
    """The shared token, if this call made it. It can't be read back later."""
    if service.settings.maintainer_token or on_space():
        return None
    with service.store.change() as session:
        if session.get(Credential, MAINTAINER):
            return None
        record(session, None, OPERATOR.label, "issue token")
        return _new_token(session, MAINTAINER)


def reissue_token(service: Service, who: Identity) -> str:
    """Replace a named maintainer's own token. For any other maintainer, the shared one."""
    require_maintainer(who)
    if service.settings.maintainer_token and not who.maintainer:
        raise InputError("The token is set by GEC_MAINTAINER_TOKEN. Change it there and restart.")
    with service.store.change() as session:
        record(session, None, who.label, "issue token")
        name = _find(session, who.maintainer).name if who.maintainer else MAINTAINER
        return _new_token(session, name)


def list_maintainers(service: Service, who: Identity) -> list[Maintainer]:
    """Those with tokens of their own."""
    require_maintainer(who)
    additions = select(Event.reason, func.max(Event.at)).where(Event.action == "add maintainer")
    with service.store.read() as session:
        added_at = dict(session.execute(additions.group_by(Event.reason)).all())
        return [Maintainer(name=name, added_at=added_at[name]) for name in _named(session)]


def add_maintainer(service: Service, who: Identity, name: str) -> str:
    """The new maintainer's token. It can't be read back later."""
    require_maintainer(who)
    name = clean_name(name, "maintainer's name")
    with service.store.change() as session:
        if taken := lookalike(name, *_named(session), *service.settings.maintainers):
            raise ConflictError(f"There is a maintainer called {taken!r} already.")
        record(session, None, who.label, "add maintainer", name)
        return _new_token(session, f"{MAINTAINER} {name}")


def revoke_maintainer(service: Service, who: Identity, name: str) -> None:
    """Their token stops working at once. Their decisions stand."""
    require_maintainer(who)
    with service.store.change() as session:
        credential = _find(session, name)
        session.delete(credential)
        record(session, None, who.label, "revoke maintainer", credential.holder)


def _named(session: Session) -> dict[str, Credential]:
    credentials = session.scalars(select(Credential).order_by(Credential.name))
    return {credential.holder: credential for credential in credentials if credential.holder}


def _find(session: Session, name: str) -> Credential:
    for holder, credential in _named(session).items():
        if fold_name(holder) == fold_name(name):
            return credential
    raise NotFoundError(f"No maintainer with a token of their own is called {name[:100]!r}.")


def _new_token(session: Session, credential_name: str) -> str:
    token = f"gec_maintainer_{secrets.token_hex(20)}"
    session.merge(Credential(name=credential_name, secret_hash=hash_secret(token)))
    return token
