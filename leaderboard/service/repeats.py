"""What makes a request safe to repeat, when its answer was lost on the way.

A request is known again by who sends it and what it asks. Its repetition changes nothing and gets
the first answer. A key is never stored: it is made again from a salt and from `Identity.proof`,
which a stranger can't show, and the salt is deleted as soon as the key is used.
"""

import hmac
import secrets
from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from leaderboard.service.access import Identity, hash_secret
from leaderboard.store.log import SCORER
from leaderboard.store.tables import Credential, Event, Request, Team, now

_MEMORY = timedelta(hours=24)
_MEMORY_BY_ADDRESS = timedelta(hours=1)
"""For a sender with no secret of their own, since others may share or take over an address."""


def recall_answer(session: Session, request: str, entry_id: str) -> bytes | None:
    """None if someone has changed things since: the sender may then mean to do it once more."""
    found = _find(session, request)
    return found.answer if found and found.last_change == _last_change(session, entry_id) else None


def remember_answer(session: Session, request: str, entry_id: str, answer: bytes) -> None:
    _remember(session, request, answer, last_change=_last_change(session, entry_id))


def new_key(session: Session, who: Identity, kind: str, request: str) -> str:
    """A key for a "team" or a "maintainer". Unless `request` is empty, it can be recalled."""
    salt = f"{kind} {secrets.token_hex(20)}".encode()
    key = _key_from(salt, who)
    if request and (who.sender or who.address):
        _remember(session, who.proof + request, salt, not who.has_secret, key_hash=hash_secret(key))
    return key


def recall_key(session: Session, who: Identity, request: str) -> str | None:
    """The key that this request issued, if it still works and nobody has used it yet."""
    found = _find(session, who.proof + request)
    valid = select(Team.key_hash).union(select(Credential.secret_hash))
    if found and found.key_hash in session.scalars(valid).all():
        return _key_from(found.answer, who)
    return None


def _key_from(salt: bytes, who: Identity) -> str:
    digits = hmac.new(salt, who.proof.encode(), "sha256").hexdigest()[:40]
    return f"gec_{salt.split()[0].decode()}_{digits}"


def _find(session: Session, request: str) -> Request | None:
    found = session.get(Request, hash_secret(request))
    return found if found and found.expires_at > now() else None


def _remember(
    session: Session, request: str, answer: bytes, by_address: bool = False, **more: object
) -> None:
    until = now() + (_MEMORY_BY_ADDRESS if by_address else _MEMORY)
    more |= {"answer": answer, "expires_at": until, "by_address": by_address}
    session.merge(Request(fingerprint=hash_secret(request), **more))


def _last_change(session: Session, entry_id: str) -> int | None:
    """The last thing that a person did to the entry or, with none, to the board."""
    events = select(func.max(Event.number)).where(Event.actor != SCORER)
    return session.scalar(events.where(Event.entry_id == entry_id) if entry_id else events)
