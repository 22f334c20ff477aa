"""Lasting links: plain pages for snapshots, entries and comparisons, and the exports."""

import hashlib
from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse, RedirectResponse
from markupsafe import Markup

from leaderboard import service as board
from leaderboard.service import STRANGER, NotFoundError, Service, Snapshot
from leaderboard.web.api.dependencies import Standings, TheService
from leaderboard.web.caching import SnapshotKey, unless_unchanged
from leaderboard.web.entry_report import entry_report
from leaderboard.web.views.exports import EXPORTS
from leaderboard.web.views.plots import rank_plot
from leaderboard.web.views.render import render
from leaderboard.web.views.table import View, build_table
from scoring.corpora.benchmark import Benchmark

router = APIRouter()


class _FileView(View):
    as_shown: bool = False
    """For people. Without it a file keeps the form that programs rely on."""


def html_page(request: Request, template: str, **context: object) -> HTMLResponse:
    return HTMLResponse(render(template, home=request.app.state.service.home, **context))


def live_board(service: Service, view: View) -> Markup:
    """The Leaderboard tab. It changes only with the snapshot, so it can be kept and revalidated."""
    if snapshot := board.current_standings(service):
        return _board(service, snapshot, view, is_live=True)
    return Markup(render("no_standings.html"))


@router.get("/board")
def board_fragment(
    request: Request, service: TheService, view: Annotated[View, Query()]
) -> Response:
    body = live_board(service, view).encode()
    return unless_unchanged(request, hashlib.sha256(body).hexdigest()[:20], body, "text/html")


@router.get("/board/status")
def board_status(request: Request, service: TheService) -> HTMLResponse:
    snapshot, health = board.current_standings(service), board.get_health(service)
    return html_page(request, "board_status.html", snapshot=snapshot, health=health)


@router.get("/snapshots/latest")
def latest_snapshot(request: Request, standings: Standings) -> RedirectResponse:
    return RedirectResponse(f"/snapshots/{standings.id}?{request.url.query}".removesuffix("?"))


@router.get("/snapshots/{snapshot_id}")
def snapshot_page(
    request: Request,
    service: TheService,
    newest: Standings,
    snapshot_id: str,
    view: Annotated[View, Query()],
) -> HTMLResponse:
    snapshot = board.get_snapshot(service, snapshot_id)
    return html_page(
        request,
        "pages/snapshot.html",
        title=f"Snapshot {snapshot.id}",
        is_newest=snapshot.id == newest.id,
        board=_board(service, snapshot, view, is_live=False),
    )


@router.get("/snapshots/{snapshot_id}/standings.{extension}")
def export(
    request: Request,
    service: TheService,
    snapshot_id: str,
    extension: str,
    view: Annotated[_FileView, Query()],
) -> Response:
    if not (kind := EXPORTS.get(extension)):
        raise NotFoundError(f"The standings come as {', '.join(EXPORTS)}.")
    snapshot = board.get_snapshot(service, snapshot_id)
    in_full = kind.is_for_programs and not view.as_shown
    table = build_table(snapshot, view, service.benchmark.shown_metric, in_full=in_full)
    origin = service.settings.public_url or str(request.base_url)
    filename = f"standings-{snapshot.id}.{extension}"
    return Response(
        kind.write(table, origin.rstrip("/") + table.link(), view.as_shown),
        media_type=kind.media_type,
        headers={"Content-Disposition": f'attachment; filename="{filename}"'},
    )


@router.get("/entries/{entry_id}")
def entry_page(request: Request, service: TheService, entry_id: str) -> HTMLResponse:
    report = entry_report(service, STRANGER, entry_id)
    return html_page(request, "pages/entry.html", title=report.page.row.name, report=report)


@router.get("/comparison")
def comparison_page(request: Request, service: TheService, first: str, second: str) -> HTMLResponse:
    comparison = board.compare(service, STRANGER, first, second)
    title = f"{comparison.first.name} against {comparison.second.name}"
    return html_page(request, "pages/comparison.html", title=title, comparison=comparison, offset=0)


@router.get("/demo-source.txt")
def demo_source(service: TheService) -> PlainTextResponse:
    if not service.benchmark.is_demo:
        raise NotFoundError(f"The source is at {service.benchmark.source_url}.")
    return PlainTextResponse("".join(f"{line}\n" for line in service.benchmark.source))


def _board(service: Service, snapshot: Snapshot, view: View, *, is_live: bool) -> Markup:
    return _rendered(SnapshotKey.of(snapshot), view, service.benchmark, is_live)


@lru_cache(maxsize=8)
def _rendered(key: SnapshotKey, view: View, benchmark: Benchmark, is_live: bool) -> Markup:
    """Every open page asks again and again, and nearly all for the same view."""
    table = build_table(key.snapshot, view, benchmark.shown_metric)
    plot = rank_plot(table)
    return Markup(render("board.html", table=table, plot=plot, benchmark=benchmark, live=is_live))
