"""What makes a request safe to repeat, when its answer was lost on the way.

A request is known again by who sends it and what it asks. Its repetition changes nothing and gets
the first answer. A key is never stored: it is made again from a salt and from `Identity.proof`,
which a stranger can't show, and the salt is deleted as soon as the key is used.
"""

import hmac
import secrets
from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

from pydantic import TypeAdapter
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from leaderboard.service.access import Identity, hash_secret, on_space
from leaderboard.store.log import SCORER
from leaderboard.store.tables import Credential, Entry, Event, Request, Team, now

T = TypeVar("T")

_MEMORY = timedelta(hours=24)
_MEMORY_BY_ADDRESS = timedelta(hours=1)
"""For a sender with no secret of their own, since others may share or take over an address."""


def once(
    session: Session,
    request: str,
    entry: Entry | None,
    act: Callable[[], T],
    answers: TypeAdapter[T],
) -> T:
    """Act again only if someone has since changed the entry or, with none, the board."""
    by_people = select(func.max(Event.number)).where(Event.actor != SCORER)
    last_change = by_people.where(Event.entry_id == entry.id) if entry else by_people
    found, before = _find(session, request), session.scalar(last_change)
    if found and found.last_change == before:
        return answers.validate_json(found.answer)
    answer = act()
    if (after := session.scalar(last_change)) != before:  # No quota bounds the others.
        _remember(session, request, answers.dump_json(answer), last_change=after)
    return answer


def new_key(session: Session, who: Identity, kind: str, request: str) -> str:
    """A key for a "team" or a "maintainer". Unless `request` is empty, it can be recalled."""
    salt = f"{kind} {secrets.token_hex(20)}".encode()
    key = _key_from(salt, who)
    # A Space's visitors all come from its proxy, so a leaked key would fetch its successor.
    if request and (who.has_secret or (who.address and not (who.key and on_space()))):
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
