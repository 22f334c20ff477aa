"""Refusals that the HTTP API tells apart. Any other InputError is a plain bad request."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from email.utils import format_datetime
from types import MappingProxyType
from typing import Any

from scoring.errors import InputError


class RefusalError(InputError):
    http_status: int
    http_headers: Mapping[str, str] = {}


class NotSignedInError(RefusalError):
    http_status = 401
    http_headers = MappingProxyType({"WWW-Authenticate": "Bearer"})


class NotAllowedError(RefusalError):
    http_status = 403


class NotFoundError(RefusalError):
    http_status = 404


class ConflictError(RefusalError):
    """The entry is not in the state that the caller took it to be in."""

    http_status = 409


class QuotaError(RefusalError):
    http_status = 429

    def __init__(self, message: str, retry_at: datetime | None = None) -> None:
        when = f" Try again after {retry_at:%Y-%m-%d %H:%M} UTC." if retry_at else ""
        super().__init__(message + when)
        self.retry_at = retry_at
        if retry_at:
            self.http_headers = {"Retry-After": format_datetime(retry_at, usegmt=True)}


class BusyError(QuotaError):
    """A limit that lifts within a minute."""

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(f"{message} Try again in {seconds} s.")
        self.http_headers = {"Retry-After": str(seconds)}


def describe_problems(problems: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's errors, each after the name of its field."""
    return " ".join(
        f"{'.'.join(map(str, each['loc'][1:] or each['loc']))}: {each['msg']}." for each in problems
    )
