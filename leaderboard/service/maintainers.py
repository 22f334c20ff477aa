"""Maintainers' tokens: the one that the board starts with, and one for each named maintainer."""

from typing import Annotated

from pydantic import Field
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from leaderboard.service import repeats
from leaderboard.service.access import OPERATOR, hash_secret, on_space
from leaderboard.service.calls import Call
from leaderboard.service.core import Service
from leaderboard.service.details import clean_name, fold_name
from leaderboard.service.errors import ConflictError, NotFoundError
from leaderboard.service.names import lookalike
from leaderboard.service.records import LogItem, Maintainer
from leaderboard.store.tables import Credential, Event
from scoring.errors import InputError

_Name = Annotated[str, Field(description="The maintainer's name in the log.")]


def issue_first_token(service: Service) -> str | None:
    """The shared token, if this call made it. It can't be read back later."""
    if service.settings.maintainer_token or on_space():
        return None
    with Call(service, OPERATOR) as call:
        return None if call.session.get(Credential, "maintainer") else reissue_token(call)


def reissue_token(call: Call) -> str:
    """Replace your own token if you have one, and else the shared one. The old one ends."""
    who = call.who
    if call.service.settings.maintainer_token and not who.maintainer:
        raise InputError("The token is set by GEC_MAINTAINER_TOKEN. Change it there and restart.")
    request = "reissue_token" if who.key else ""
    if token := repeats.recall_key(call.session, who, request):
        return token
    call.log(None, "issue token")
    holder = _find(call.session, who.maintainer).holder if who.maintainer else ""
    return _issue(call, holder, request)


def list_maintainers(call: Call) -> list[Maintainer]:
    """List the maintainers who have tokens of their own."""
    additions = select(Event.reason, func.max(Event.at)).where(Event.action == "add maintainer")
    added_at = dict(call.session.execute(additions.group_by(Event.reason)).all())
    return [Maintainer(name=name, added_at=added_at[name]) for name in _named(call.session)]


def add_maintainer(call: Call, name: _Name) -> str:
    """Make a token for a new maintainer."""
    name = clean_name(name, "maintainer's name")
    if token := repeats.recall_key(call.session, call.who, request := f"add {name}"):
        return token
    if taken := lookalike(name, *_named(call.session), *call.service.settings.maintainers):
        raise ConflictError(f"There is a maintainer called {taken!r} already.")
    call.log(None, "add maintainer", name)
    return _issue(call, name, request)


def revoke_maintainer(call: Call, name: _Name) -> None:
    """Stop a maintainer's token from working. Their decisions stand."""
    credential = _find(call.session, name)
    call.session.delete(credential)
    call.log(None, "revoke maintainer", credential.holder)


def maintainers_log(call: Call) -> list[LogItem]:
    """List what was done about tokens, keys and teams."""
    events = select(Event).where(Event.entry_id.is_(None)).order_by(Event.number)
    return list(map(call.service.censor(call.session).event, call.session.scalars(events)))


def _named(session: Session) -> dict[str, Credential]:
    credentials = session.scalars(select(Credential).order_by(Credential.name))
    return {credential.holder: credential for credential in credentials if credential.holder}


def _find(session: Session, name: str) -> Credential:
    for holder, credential in _named(session).items():
        if fold_name(holder) == fold_name(name):
            return credential
    raise NotFoundError(f"No maintainer with a token of their own is called {name[:100]!r}.")


def _issue(call: Call, holder: str, request: str) -> str:
    token = repeats.new_key(call.session, call.who, "maintainer", request)
    name = f"maintainer {holder}".strip()
    call.session.merge(Credential(name=name, secret_hash=hash_secret(token)))
    return token
