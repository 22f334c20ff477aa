"""The routes that change nothing and need no key."""

import inspect
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response, UploadFile
from pydantic import BaseModel, TypeAdapter

from leaderboard.service.comparison import compare
from leaderboard.service.health import get_health
from leaderboard.service.history import entry_page
from leaderboard.service.lines import entry_lines, explain_credit, line_scores
from leaderboard.service.records import Column, Health
from leaderboard.service.rounds import get_round
from leaderboard.service.rows import get_row, get_snapshot
from leaderboard.service.submitting import check_upload
from leaderboard.standings.records import Row, Snapshot
from leaderboard.web.api.dependencies import REFUSALS, Caller, Seen, Standings, TheService
from leaderboard.web.caching import unless_unchanged
from leaderboard.web.views.exports import line_scores_csv, lines_csv

router = APIRouter(tags=["Readers"], responses=REFUSALS)
monitoring = APIRouter(tags=["Monitors"])

_ROWS = TypeAdapter(list[Row])
_CSV: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {"text/csv": {}}}},
}


class Checked(BaseModel):
    lines: int
    digest: str
    notes: tuple[str, ...]
    column: str | None
    other_columns: tuple[str, ...]
    first_lines: tuple[str, ...]


@router.get("/leaderboard", response_model=list[Row], responses={304: {"description": "Unchanged"}})
async def leaderboard(request: Request, standings: Standings) -> Response:
    """The ranked rows in order, then the rest. Send the ETag back as If-None-Match to get 304."""
    tag = f"{standings.id}-{standings.removals}"
    return unless_unchanged(request, tag, _as_json(standings), "application/json")


def _add_route(path: str, function: Callable[..., Any], service: Any = Seen) -> None:
    """For a function of the service, whose docstring and parameters are the route's."""
    endpoint: Any = wraps(function)(lambda **arguments: function(**arguments))
    given, signature = {"service": service, "who": Caller}, inspect.signature(function)
    inputs = signature.parameters.values()
    endpoint.__signature__ = signature.replace(
        parameters=[x.replace(annotation=given.get(x.name, x.annotation)) for x in inputs]
    )
    router.add_api_route(path, endpoint)


_add_route("/snapshots/{snapshot_id}", get_snapshot, TheService)
_add_route("/round", get_round, TheService)
_add_route("/submissions/{entry_id}", get_row)
_add_route("/submissions/{entry_id}/history", entry_page)
_add_route("/submissions/{entry_id}/lines", entry_lines)
_add_route("/submissions/{entry_id}/credit", explain_credit)
_add_route("/comparison", compare)


@router.get("/submissions/{entry_id}/lines.csv", **_CSV)
def all_lines(service: Seen, who: Caller, entry_id: str, finding: str | None = None) -> Response:
    """The same as `/lines`, all in one file."""
    excerpt = entry_lines(service, who, entry_id, limit=None, finding=finding)
    return _download(lines_csv(excerpt), f"{entry_id}-lines.csv")


@router.get("/submissions/{entry_id}/scores.csv", **_CSV)
def scores(service: Seen, who: Caller, entry_id: str) -> Response:
    """Per-line scores, with no text. Public unless the entry was withdrawn."""
    return _download(line_scores_csv(line_scores(service, who, entry_id)), f"{entry_id}-scores.csv")


@router.post("/checks")
def check(
    service: TheService, who: Caller, file: UploadFile, column: Annotated[Column, Form()] = None
) -> Checked:
    """What the board makes of a file. Stores nothing and costs no daily quota."""
    intake = check_upload(service, file.file.read(), file.filename or "", column=column, who=who)
    return Checked(**vars(intake) | {"lines": len(intake.lines)})


@monitoring.head("/healthz", include_in_schema=False)
@monitoring.get("/healthz", responses={503: {"model": Health}})
def health(service: TheService, response: Response) -> Health:
    """200, or 503 with the reason."""
    report = get_health(service)
    response.status_code = 200 if report.ok else 503
    return report


@lru_cache(maxsize=2)
def _as_json(snapshot: Snapshot) -> bytes:
    return _ROWS.dump_json(snapshot.rows)


def _download(table: str, filename: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return Response(table, media_type="text/csv", headers=headers)
