"""Lasting links: plain pages for snapshots, entries and comparisons, and the exports."""

import hashlib
from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse, RedirectResponse
from markupsafe import Markup

from leaderboard.service.access import STRANGER
from leaderboard.service.comparison import compare
from leaderboard.service.core import Service
from leaderboard.service.errors import NotFoundError
from leaderboard.service.health import get_health
from leaderboard.service.rows import current_standings, get_snapshot
from leaderboard.standings.records import Snapshot
from leaderboard.web.api.dependencies import Standings, TheService
from leaderboard.web.caching import unless_unchanged
from leaderboard.web.entry_report import entry_report
from leaderboard.web.views.citation import bibtex
from leaderboard.web.views.exports import EXPORTS
from leaderboard.web.views.plots import rank_plot
from leaderboard.web.views.render import html_answer, render
from leaderboard.web.views.table import View, build_table
from scoring.corpora.benchmark import Benchmark

router = APIRouter()


def live_board(service: Service, view: View) -> Markup:
    """The Leaderboard tab. It changes only with the snapshot, so it can be kept and revalidated."""
    if snapshot := current_standings(service):
        return _rendered(snapshot, view, service.benchmark, is_live=True)
    return Markup(render("no_standings.html"))


@router.get("/board")
def board_fragment(
    request: Request, service: TheService, view: Annotated[View, Query()]
) -> Response:
    body = live_board(service, view).encode()
    return unless_unchanged(request, hashlib.sha256(body).hexdigest()[:20], body, "text/html")


@router.get("/board/status")
def board_status(service: TheService) -> HTMLResponse:
    snapshot, health = current_standings(service), get_health(service)
    return html_answer(service, "board_status.html", snapshot=snapshot, health=health)


@router.get("/board/round")
def round_notice(service: TheService) -> HTMLResponse:
    return html_answer(service, "round.html")


@router.get("/snapshots/{snapshot_id}")
def snapshot_page(
    request: Request,
    service: TheService,
    newest: Standings,
    snapshot_id: str,
    view: Annotated[View, Query()],
) -> Response:
    """`latest` leads to the newest snapshot's own address only once that will last."""
    if snapshot_id == "latest" and newest.is_kept:
        return RedirectResponse(f"/snapshots/{newest.id}?{request.url.query}".removesuffix("?"))
    snapshot = _named(service, snapshot_id)
    benchmark = service.benchmark if snapshot.phase == "final" else service.home.benchmark
    return html_answer(
        service,
        "pages/snapshot.html",
        title=f"Snapshot {snapshot.id}" if snapshot.is_kept else "The newest standings",
        snapshot_id=snapshot.id,
        is_past=snapshot.id != newest.id,
        board=_rendered(snapshot, view, benchmark, is_live=False),
    )


@router.get("/snapshots/{snapshot_id}/standings.{extension}")
def export(
    request: Request,
    service: TheService,
    snapshot_id: str,
    extension: str,
    view: Annotated[View, Query()],
) -> Response:
    if not (kind := EXPORTS.get(extension)):
        raise NotFoundError(f"The standings come as {', '.join(EXPORTS)}.")
    table = build_table(_named(service, snapshot_id), view, service.benchmark.shown_metric)
    content = kind.write(table, _origin(request, service) + table.link())
    return _file(content, kind.media_type, f"standings-{table.snapshot.id}.{extension}")


@router.get("/citation.bib")
@router.get("/snapshots/{snapshot_id}/citation.bib")
def citation(request: Request, service: TheService, snapshot_id: str = "") -> Response:
    snapshot = _named(service, snapshot_id) if snapshot_id else None
    if snapshot and not snapshot.is_kept:
        raise NotFoundError("These standings are being saved. They can be cited after that.")
    content = bibtex(service.benchmark.title, _origin(request, service), snapshot)
    return _file(content, "application/x-bibtex; charset=utf-8", "gec-leaderboard.bib")


@router.get("/entries/{entry_id}")
def entry_page(service: TheService, entry_id: str) -> HTMLResponse:
    report = entry_report(service, STRANGER, entry_id)
    return html_answer(service, "pages/entry.html", title=report.page.row.name, report=report)


@router.get("/comparison")
def comparison_page(service: TheService, first: str, second: str, subset: str = "") -> HTMLResponse:
    comparison = compare(service, STRANGER, first, second, subset=subset)
    title = f"{comparison.first.name} against {comparison.second.name}"
    return html_answer(service, "pages/comparison.html", title=title, comparison=comparison)


@router.get("/downloads/{name}")
def download(service: TheService, name: str) -> PlainTextResponse:
    """In a round, only ever from the served folder, which has no final reference."""
    benchmark = service.home.benchmark
    if name not in benchmark.downloads:
        raise NotFoundError(f"The site hands out {', '.join(benchmark.downloads) or 'no files'}.")
    return PlainTextResponse(benchmark.text(benchmark.downloads[name]))


def _named(service: Service, snapshot_id: str) -> Snapshot:
    newest = current_standings(service) if snapshot_id == "latest" else None
    return newest or get_snapshot(service, snapshot_id)


def _origin(request: Request, service: Service) -> str:
    return (service.settings.public_url or str(request.base_url)).rstrip("/")


def _file(content: str, media_type: str, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type=media_type, headers=headers)


@lru_cache(maxsize=8)
def _rendered(snapshot: Snapshot, view: View, benchmark: Benchmark, is_live: bool) -> Markup:
    """Every open page asks again and again, and nearly all for the same view."""
    table = build_table(snapshot, view, benchmark.shown_metric)
    plot = rank_plot(table)
    return Markup(render("board.html", table=table, plot=plot, benchmark=benchmark, live=is_live))
