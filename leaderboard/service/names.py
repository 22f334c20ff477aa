"""Which names are taken. A name that only looks like a taken one is taken too."""

import unicodedata
from functools import lru_cache

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.service.details import fold_name
from leaderboard.service.errors import NotFoundError
from leaderboard.store.tables import Entry, Removal, Team
from scoring.errors import InputError

_ROLES = ("baseline", "attack", "maintainer", "operator", "scorer", "admin", "moderator")
_RESERVED = (*_ROLES, *(f"{role}s" for role in _ROLES), "administrator", "GEC Leaderboard")


def find_team(session: Session, name: str) -> Team | None:
    return session.scalar(select(Team).where(Team.folded_name == fold_name(name)))


def named_team(session: Session, name: str) -> Team:
    if team := find_team(session, name):
        return team
    raise NotFoundError(f"No team is called {name[:100]!r}.")


def require_free_entry_name(session: Session, name: str) -> None:
    bundled = session.scalars(select(Entry.name).where(Entry.kind != "submission"))
    if taken := lookalike(name, *bundled):
        raise InputError(f"{name!r} reads as {taken!r}, the name of a baseline. Choose another.")


def require_free_team_name(session: Session, name: str, renamed: Team | None = None) -> None:
    own_id = renamed.id if renamed else ""
    if taken := lookalike(name, *_RESERVED):
        raise InputError(f"The board keeps the name {taken!r} for itself. Choose another.")
    if lookalike(name, *session.scalars(select(Removal.old).where(Removal.team_id != own_id))):
        raise InputError("A maintainer has taken that team name out of use. Choose another.")
    if taken := lookalike(name, *session.scalars(select(Team.name).where(Team.id != own_id))):
        raise InputError(f"{name!r} reads as {taken!r}, another team's name. Choose another.")


def lookalike(name: str, *taken: str) -> str | None:
    return next((other for other in taken if _outline(other) == _outline(name)), None)


@lru_cache(maxsize=1 << 12)
def _outline(name: str) -> str:
    """The same for names that differ in case, accents, or letters that Unicode calls confusable."""
    text = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    # A Cyrillic "т" looks Latin only as a capital, and "m" is like "rn" only as a small letter.
    for in_case in (str, str.upper, str.lower):
        text = "".join(map(_plain_twin, in_case(text)))
    return fold_name(text)


def _plain_twin(character: str) -> str:
    from confusable_homoglyphs.confusables import confusables_data

    # Of each family, the data lists all members under the plainest, and that one under the rest.
    twins = [twin["c"] for twin in confusables_data.get(character, ())]
    return str(twins[0]) if len(twins) == 1 and twins[0].isascii() else character
