"""Entering a board on another machine, through its HTTP API."""

from typing import Any

import httpx

from leaderboard.service import Details
from scoring.errors import GecError, InputError

_TIMEOUT_SECONDS = 120


def submit(
    url: str,
    key: str | None,
    content: bytes,
    details: Details,
    *,
    team: str | None,
    filename: str,
    column: str | None = None,
) -> dict[str, Any]:
    """The row as the board sent it, so that a board of another version still works."""
    if not url.lower().startswith(("http://", "https://")):
        raise InputError("The board's address must start with https:// or http://.")
    key = (key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError("That is not a team key. Copy it again.")
    given = {name: value for name, value in {"team": team, "column": column}.items() if value}
    try:
        # Redirects are not followed: the file and the key go only where they were sent.
        reply = httpx.post(
            f"{url.rstrip('/')}/api/v1/submissions",
            data=details.model_dump(exclude_defaults=True) | given,
            files={"file": (filename, content)},
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=_TIMEOUT_SECONDS,
        )
    except httpx.InvalidURL as error:
        raise InputError(f"The board's address can't be read: {error}") from None
    except httpx.HTTPError as error:
        raise GecError(
            f"The board did not answer ({error}). It is safe to send the same file again."
        ) from None
    body = _json_object(reply)
    if reply.is_success and {"id", "name", "status"} <= body.keys():
        return body
    if reply.is_redirect:
        raise InputError(f"The board has moved to {reply.headers.get('location')}.")
    if reply.is_client_error and reply.status_code != 404:
        raise InputError(str(body.get("detail") or f"Refused with HTTP {reply.status_code}."))
    if reply.is_server_error:
        raise GecError(str(body.get("detail") or f"The board failed (HTTP {reply.status_code})."))
    raise GecError(f"There is no board at that address (HTTP {reply.status_code}).")


def _json_object(reply: httpx.Response) -> dict[str, Any]:
    try:
        body = reply.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}
