"""The service's errors as HTTP answers: JSON for programs, a page for people."""

from email.utils import format_datetime

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from leaderboard.intake import ColumnError
from leaderboard.service.errors import (
    BusyError,
    NotSignedInError,
    QuotaError,
    RefusalError,
    describe_problems,
)
from leaderboard.web.api import API_PREFIX
from leaderboard.web.pages import html_page
from scoring.errors import GecError, InputError


def add_refusal_handlers(app: FastAPI) -> None:
    app.exception_handler(GecError)(_refuse)
    app.exception_handler(RequestValidationError)(_refuse_malformed)


def _refuse(request: Request, error: GecError) -> Response:
    status = 400 if isinstance(error, InputError) else 503
    if isinstance(error, RefusalError):
        status = error.http_status
    more = {"columns": error.columns} if isinstance(error, ColumnError) else {}
    response = _answer(request, status, str(error), **more)
    if isinstance(error, NotSignedInError):
        response.headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, BusyError):
        response.headers["Retry-After"] = str(error.seconds)
    elif isinstance(error, QuotaError) and error.retry_at:
        response.headers["Retry-After"] = format_datetime(error.retry_at, usegmt=True)
    return response


def _refuse_malformed(request: Request, error: RequestValidationError) -> Response:
    return _answer(request, 422, describe_problems(error.errors()))


def _answer(request: Request, status: int, reason: str, **more: object) -> Response:
    if request.scope["path"].startswith((API_PREFIX, "/tabs/")):
        return JSONResponse({"detail": reason} | more, status)
    response = html_page(request, "pages/refusal.html", title="Nothing to show", reason=reason)
    response.status_code = status
    return response
