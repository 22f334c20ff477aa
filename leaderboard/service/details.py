"""Checks on the text that people type. It is stored as typed; whoever shows it escapes it."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from scoring.errors import InputError
from scoring.text.typography import is_invisible

TEXT_FIELDS = {
    "name": "name",
    "description": "description",
    "paper_url": "paper link",
    "code_url": "code link",
}
MAX_NAME_CHARACTERS = 80
MAX_TEXT_CHARACTERS = 2000
MAX_URL_CHARACTERS = 500
KEY_PATTERN = re.compile(r"gec_(?:team|maintainer)_[0-9a-f]{40}|hf_[A-Za-z0-9]{30,}")

# These reorder the text around them, and so could make one name read as another.
_DIRECTION_OVERRIDES = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def clean_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Any of the fields of `Details`."""
    cleaners: dict[str, Callable[[str, str], str]] = {"name": clean_name, "description": clean_text}
    return fields | {
        field: cleaners.get(field, _clean_url)(fields[field], what)
        for field, what in TEXT_FIELDS.items()
        if field in fields
    }


def clean_name(text: str, what: str) -> str:
    name = " ".join(clean_text(text, what, MAX_NAME_CHARACTERS).split())
    if not fold_name(name):
        raise InputError(f"The {what} is missing.")
    return name


def clean_text(text: str, what: str, limit: int = MAX_TEXT_CHARACTERS) -> str:
    text = text.replace("\r\n", "\n").strip()
    if len(text) > limit:
        raise InputError(f"The {what} has {len(text):,} characters; the limit is {limit:,}.")
    if KEY_PATTERN.search(text):
        raise InputError(f"The {what} holds a secret key, which others would see. Take it out.")
    for character in set(text) - {"\n", "\t"}:
        if unicodedata.category(character) in ("Cc", "Cs") or character in _DIRECTION_OVERRIDES:
            raise InputError(f"The {what} holds a control character (U+{ord(character):04X}).")
    return unicodedata.normalize("NFC", text)


def required_text(text: str, what: str) -> str:
    if cleaned := clean_text(text, what):
        return cleaned
    raise InputError(f"The {what} is missing.")


def fold_name(name: str) -> str:
    """Names that differ only in case, spacing or invisible characters are the same name."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    assigned = (c for c in folded if c.isspace() or unicodedata.category(c)[0] != "C")
    visible = (c for c in assigned if c.isspace() or not is_invisible(c))
    return " ".join("".join(visible).split())


def _clean_url(text: str, what: str) -> str:
    url = clean_text(text, what, MAX_URL_CHARACTERS)
    if url and not _is_web_address(url):
        raise InputError(
            f"The {what} must be one web address that starts with https:// or http://."
        )
    return url


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    is_plain = not any(c.isspace() or c in '<>"\\' for c in url) and parts.username is None
    return is_plain and parts.scheme in ("http", "https") and bool(parts.hostname)
