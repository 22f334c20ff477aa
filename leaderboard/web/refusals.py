"""The service's errors as HTTP answers: JSON for programs, a page for people."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from leaderboard.intake import ColumnError
from leaderboard.service.errors import RefusalError, describe_problems
from leaderboard.web.api import API_PREFIX
from leaderboard.web.views.render import html_answer
from scoring.errors import GecError, InputError


def add_refusal_handlers(app: FastAPI) -> None:
    app.exception_handler(GecError)(_refuse)
    app.exception_handler(RequestValidationError)(_refuse_malformed)


def _refuse(request: Request, error: GecError) -> Response:
    more = {"columns": error.columns} if isinstance(error, ColumnError) else {}
    response = _answer(request, 400 if isinstance(error, InputError) else 503, str(error), **more)
    if isinstance(error, RefusalError):
        response.status_code = error.http_status
        response.headers.update(error.http_headers)
    return response


def _refuse_malformed(request: Request, error: RequestValidationError) -> Response:
    return _answer(request, 422, describe_problems(error.errors()))


def _answer(request: Request, status: int, reason: str, **more: object) -> Response:
    if request.scope["path"].startswith((API_PREFIX, "/tabs/")):
        return JSONResponse({"detail": reason} | more, status)
    service = request.app.state.service
    response = html_answer(service, "pages/refusal.html", title="Nothing to show", reason=reason)
    response.status_code = status
    return response
