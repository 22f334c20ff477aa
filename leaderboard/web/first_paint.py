"""Puts the standings into Gradio's index page, so that they show before its scripts have loaded.

board.js moves them into their tab once there is one.
"""

from starlette.concurrency import run_in_threadpool
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from leaderboard.service import Service
from leaderboard.web.pages import live_board_context
from leaderboard.web.views.render import render
from leaderboard.web.views.table import View
from scoring.errors import GecError

_GRADIO_ROOT = b"<gradio-app"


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

        uncompressed = [header for header in scope["headers"] if header[0] != b"accept-encoding"]
        await self._app({**scope, "headers": uncompressed}, receive, hold_back)
        before, root, after = b"".join(chunks).rpartition(_GRADIO_ROOT)
        standings = await run_in_threadpool(self._standings) if root else b""
        response = HTMLResponse(before + standings + root + after, start["status"])
        response.raw_headers += [h for h in start["headers"] if h[0] == b"set-cookie"]
        await response(scope, receive, send)

    def _standings(self) -> bytes:
        try:
            context = live_board_context(self._service, View())
        except GecError:
            return b""  # The tab will say that the board can't be reached.
        return render("first_paint.html", home=self._service.home, **context).encode()
