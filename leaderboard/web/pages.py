"""Lasting links: plain pages for snapshots, entries and comparisons, and the exports."""

from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse, RedirectResponse
from markupsafe import Markup

from leaderboard import service as board
from leaderboard.service import STRANGER, NotFoundError, Service, Snapshot
from leaderboard.web.api.dependencies import Standings, TheService
from leaderboard.web.entry_report import entry_report
from leaderboard.web.snapshot_key import SnapshotKey
from leaderboard.web.views.exports import EXPORTS
from leaderboard.web.views.plots import rank_plot
from leaderboard.web.views.render import render
from leaderboard.web.views.table import Table, View, build_table

router = APIRouter()

_View = Annotated[View, Query()]


def html_page(request: Request, template: str, **context: object) -> HTMLResponse:
    return HTMLResponse(render(template, home=request.app.state.service.home, **context))


def live_board_context(service: Service, view: View) -> dict[str, object]:
    snapshot = board.current_standings(service)
    return {"health": board.get_health(service)} | (
        _board_context(snapshot, view) if snapshot else {}
    )


@router.get("/board")
def live_board(request: Request, service: TheService, view: _View) -> HTMLResponse:
    """The part of the Leaderboard tab that board.js fetches, and fetches again to refresh."""
    return html_page(request, "live_board.html", **live_board_context(service, view))


@router.get("/snapshots/latest")
def latest_snapshot(standings: Standings) -> RedirectResponse:
    return RedirectResponse(f"/snapshots/{standings.id}")


@router.get("/snapshots/{snapshot_id}")
def snapshot_page(
    request: Request, service: TheService, newest: Standings, snapshot_id: str, view: _View
) -> HTMLResponse:
    snapshot = board.get_snapshot(service, snapshot_id)
    return html_page(
        request,
        "pages/snapshot.html",
        title=f"Snapshot {snapshot.id}",
        is_newest=snapshot.id == newest.id,
        health=None,
        **_board_context(snapshot, view),
    )


@router.get("/snapshots/{snapshot_id}/standings.{extension}")
def export(
    request: Request, service: TheService, snapshot_id: str, extension: str, view: _View
) -> Response:
    if extension not in EXPORTS:
        raise NotFoundError(f"The standings come as {', '.join(EXPORTS)}.")
    table = build_table(board.get_snapshot(service, snapshot_id), view)
    filename = f"standings-{table.snapshot.id}.{extension}"
    return Response(
        EXPORTS[extension].write(table, _lasting_link(request, service, table)),
        media_type=EXPORTS[extension].media_type,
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


def _board_context(snapshot: Snapshot, view: View) -> dict[str, object]:
    table, results = _rendered(SnapshotKey(snapshot.id, snapshot), view)
    return {"table": table, "results": results}


@lru_cache(maxsize=8)
def _rendered(key: SnapshotKey, view: View) -> tuple[Table, Markup]:
    """Every open page asks again and again, and nearly all for the same view."""
    table = build_table(key.snapshot, view)
    return table, Markup(render("results.html", table=table, plot=rank_plot(table)))


def _lasting_link(request: Request, service: Service, table: Table) -> str:
    origin = service.settings.public_url or str(request.base_url)
    return origin.rstrip("/") + table.link()
