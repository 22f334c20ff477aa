"""What holds for every request, whichever route it is for."""

import secrets
from contextlib import suppress
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse, Response
from gradio_client.utils import is_file_obj, is_http_url_like, traverse
from humanize import naturalsize
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from leaderboard.intake.limits import MAX_UPLOAD_BYTES
from leaderboard.service.access import on_space
from leaderboard.web.uploads import SENDER_COOKIE, Uploads

_FORM_OVERHEAD_BYTES = 100_000
_MAX_BODY_BYTES = MAX_UPLOAD_BYTES + _FORM_OVERHEAD_BYTES

# Gradio's other routes serve any upload to whoever has its address, relay other hosts' files
# and store sessions. The tabs need none of that.
_GRADIO_PREFIX = "/gradio_api/"
_OPEN_GRADIO_ROUTES = frozenset(
    {"run", "queue", "upload", "upload_progress", "info", "startup-events"}
)

_HEADERS = {
    # Gradio needs inline scripts and eval. The policy still keeps other hosts out.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "object-src 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def add_guards(app: FastAPI) -> None:
    """To be called before Gradio is mounted, so that our upload routes hide its own."""
    app.add_route(f"{_GRADIO_PREFIX}upload", Uploads(app.state.service).receive, ["POST"])
    no_events = {"Content-Type": "text/event-stream"}
    app.add_route(f"{_GRADIO_PREFIX}upload_progress", lambda _: Response(headers=no_events))
    # For a body that doesn't state its length.
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=_MAX_BODY_BYTES)
    app.add_middleware(_Guard)


async def refuse_remote_files(request: Request) -> None:
    """Gradio would download a file that an event names by URL, however large."""

    def check(file: dict[str, Any]) -> None:
        if is_http_url_like(file["path"]):
            raise HTTPException(400, "Upload the file itself, not its address.")

    if request.method == "POST" and _gradio_route(request.scope) in ("run", "queue"):
        with suppress(ValueError):  # Gradio refuses what is not JSON.
            traverse(await request.json(), check, is_file_obj)


class _Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                if scope["path"] == "/" and SENDER_COOKIE not in Request(scope).cookies:
                    MutableHeaders(scope=message).append("Set-Cookie", _new_cookie())
            await send(message)

        refusal = _refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_with_headers)


def _new_cookie() -> str:
    """It signs nobody in. It only tells a browser's own uploads and retries from others'."""
    site = "None; Secure; Partitioned" if on_space() else "Lax"  # A Space is shown in a frame.
    return f"{SENDER_COOKIE}={secrets.token_hex(20)}; Path=/; HttpOnly; SameSite={site}"


def _gradio_route(scope: Scope) -> str:
    return str(scope["path"]).partition(_GRADIO_PREFIX)[2].partition("/")[0]


def _refusal(scope: Scope) -> Response | None:
    if (route := _gradio_route(scope)) and route not in _OPEN_GRADIO_ROUTES:
        return JSONResponse({"detail": "Not Found"}, 404)
    length = Headers(scope=scope).get("content-length", "")
    if length.isdecimal() and int(length) > _MAX_BODY_BYTES:
        limit = naturalsize(MAX_UPLOAD_BYTES, format="%.0f")
        reason = f"The upload is over the limit of {limit}. Send only the corrected lines."
        return JSONResponse({"detail": reason}, 413)
    return None
