"""Entering a board on another machine, through its HTTP API."""

from contextlib import suppress
from typing import Any

import httpx2

from scoring.errors import GecError, InputError

_TIMEOUT_SECONDS = 120


def submit(url: str, fields: dict[str, Any], key: str, sender: str) -> dict[str, Any]:
    """The row as the board sent it, so that a board of another version still works."""
    if not url.lower().startswith(("http://", "https://")):
        raise InputError("The board's address must start with https:// or http://.")
    if not (key.isascii() and key.isprintable()):
        raise InputError("That is not a team key. Copy it again.")
    try:
        # Redirects are not followed: the file and the key go only where they were sent.
        reply = httpx2.post(
            f"{url.rstrip('/')}/api/v1/submissions",
            files={"file": (fields.pop("filename"), fields.pop("file"))},
            data=fields,
            headers={"Idempotency-Key": sender}
            | ({"Authorization": f"Bearer {key}"} if key else {}),
            timeout=_TIMEOUT_SECONDS,
        )
    except httpx2.InvalidURL as error:
        raise InputError(f"The board's address can't be read: {error}") from None
    except httpx2.HTTPError as error:
        raise GecError(
            f"The board did not answer ({error}). It is safe to run the same command again."
        ) from None
    body: dict[str, Any] = {}
    with suppress(ValueError, TypeError):
        body = {**reply.json()}
    if reply.is_success and {"id", "name", "status"} <= body.keys():
        return body
    if reply.is_redirect:
        raise InputError(f"The board has moved to {reply.headers.get('location')}.")
    if reply.is_client_error and reply.status_code != 404:
        raise InputError(str(body.get("detail") or f"Refused with HTTP {reply.status_code}."))
    if reply.is_server_error:
        raise GecError(str(body.get("detail") or f"The board failed (HTTP {reply.status_code})."))
    raise GecError(f"There is no board at that address (HTTP {reply.status_code}).")
