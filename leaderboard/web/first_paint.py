"""Mends Gradio's index page on its way out.

It gains the standings, which so show before its scripts have loaded; board.js moves them into their
tab. And it asks for everything at the address that the browser used, whatever Host a proxy sent.
"""

import re

from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from leaderboard.service.core import Service
from leaderboard.web.pages import live_board
from leaderboard.web.views.render import render_for
from leaderboard.web.views.table import View
from scoring.errors import GecError

_GRADIO_ROOT = b"<gradio-app"
# Gradio writes this host into its scripts, as a string that we then swap for an expression.
_PLACEHOLDER_HOST = (b"x-forwarded-host", b"origin.invalid")
_PLACEHOLDER_ORIGIN = re.compile(rb'"https?://origin\.invalid"')
_WITHHELD_HEADERS = (b"accept-encoding", b"x-forwarded-host")


class FirstPaint:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or (scope["method"], scope["path"]) != ("GET", "/"):
            await self._app(scope, receive, send)
            return
        start: Message = {}
        chunks: list[bytes] = []

        async def hold_back(message: Message) -> None:
            if message["type"] == "http.response.start":
                start.update(message)
            chunks.append(message.get("body", b""))

        headers = [header for header in scope["headers"] if header[0] not in _WITHHELD_HEADERS]
        await self._app({**scope, "headers": [*headers, _PLACEHOLDER_HOST]}, receive, hold_back)
        page = _PLACEHOLDER_ORIGIN.sub(b"location.origin", b"".join(chunks))
        before, root, after = page.rpartition(_GRADIO_ROOT)
        query = QueryParams(scope["query_string"])
        standings = await run_in_threadpool(self._standings, query) if root else b""
        response = HTMLResponse(before + standings + root + after, start["status"])
        response.raw_headers += [h for h in start["headers"] if h[0] == b"set-cookie"]
        await response(scope, receive, send)

    def _standings(self, query: QueryParams) -> bytes:
        if query.get("tab", "leaderboard") != "leaderboard":
            return b""
        try:
            view = View.model_validate({**query, "columns": query.getlist("columns")})
            board = live_board(self._service, view)
        except (GecError, ValidationError):
            return b""  # The tab will ask again, and say what is wrong.
        return render_for(self._service, "first_paint.html", board=board).encode()
