"""One ASGI app: the HTTP API and the lasting pages, with Gradio's tabs mounted at the root."""

from pathlib import Path

import gradio as gr
from fastapi import Depends, FastAPI
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.routing import Mount
from starlette.types import ASGIApp, Receive, Scope, Send

from leaderboard.intake.limits import MAX_UPLOAD_BYTES
from leaderboard.service.core import Service
from leaderboard.web import pages
from leaderboard.web.api import API_PREFIX, acting, reading
from leaderboard.web.first_paint import FirstPaint
from leaderboard.web.guards import add_guards, refuse_remote_files
from leaderboard.web.refusals import add_refusal_handlers
from leaderboard.web.tabs import build_tabs, tab_routes
from leaderboard.web.tabs.frame import site_theme
from leaderboard.web.views.render import render

_STATIC = Path(__file__).parent / "static"


def create_app(service: Service) -> FastAPI:
    app = FastAPIOffline(
        title="GEC Leaderboard",
        version="1",
        description="Send a team key or the maintainer token as `Authorization: Bearer KEY`. "
        'A refusal is a 4xx answer of the form `{"detail": "the reason"}`, and changes nothing.',
        docs_url="/api/docs",
        redoc_url=None,
        openapi_url="/api/openapi.json",
        static_url="/api/static",
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.state.service = service
    app.include_router(reading.monitoring)
    for router in (reading.router, acting.router):
        app.include_router(router, prefix=API_PREFIX)
    app.include_router(pages.router, include_in_schema=False)
    app.mount("/site", StaticFiles(directory=_STATIC))
    add_refusal_handlers(app)
    app.add_middleware(FirstPaint, service=service)
    app.add_middleware(GZipMiddleware, compresslevel=4)
    add_guards(app)
    app.add_middleware(_ignoring_a_trailing_slash)  # Outermost, so that the guards see one path.
    gr.mount_gradio_app(
        app,
        build_tabs(service),
        "/",
        app_kwargs={
            "dependencies": [Depends(refuse_remote_files)],
            "routes": [Mount("/tabs", tab_routes(service))],
        },
        theme=site_theme(),
        head=render("tabs/head.html"),
        favicon_path=str(_STATIC / "icon.svg"),
        footer_links=[],
        # Gradio's megabyte is 2^20 bytes. So its refusal names our limit, and ours covers the gap.
        max_file_size=MAX_UPLOAD_BYTES * 2**20 // 10**6,
        show_error=False,
        run_history=False,
        enable_monitoring=False,
        mcp_server=False,
        ssr_mode=False,
    )
    return app


def _ignoring_a_trailing_slash(app: ASGIApp) -> ASGIApp:
    """FastAPI would redirect, but Gradio's mount at the root takes every path that is left."""

    async def call(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scope = {**scope, "path": scope["path"].rstrip("/") or "/"}
        await app(scope, receive, send)

    return call
