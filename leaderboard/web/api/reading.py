"""The routes that change nothing and need no key."""

from functools import lru_cache
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile
from pydantic import BaseModel, TypeAdapter

from leaderboard.service.comparison import Comparison, compare
from leaderboard.service.health import get_health
from leaderboard.service.history import entry_page
from leaderboard.service.lines import entry_lines, line_scores
from leaderboard.service.records import Column, EntryPage, Excerpt, Health
from leaderboard.service.rows import get_row, get_snapshot
from leaderboard.service.submitting import check_upload
from leaderboard.standings.records import Row, Snapshot
from leaderboard.web.api.dependencies import REFUSALS, Caller, Standings, TheService
from leaderboard.web.caching import SnapshotKey, unless_unchanged
from leaderboard.web.views.exports import line_scores_csv
from leaderboard.web.views.line_table import lines_csv

router = APIRouter(tags=["Readers"], responses=REFUSALS)
monitoring = APIRouter(tags=["Monitors"])

_ROWS = TypeAdapter(list[Row])
_Finding = Annotated[
    str | None, Query(description="Only the lines of this rule's finding, or `uncredited`.")
]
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
    key = SnapshotKey.of(standings)
    return unless_unchanged(request, key.tag, _as_json(key), "application/json")


@router.get("/snapshots/{snapshot_id}")
def snapshot(service: TheService, snapshot_id: str) -> Snapshot:
    """The standings at one moment, with what each metric is and whether it votes."""
    return get_snapshot(service, snapshot_id)


@router.get("/submissions/{entry_id}")
def row(service: TheService, entry_id: str) -> Row:
    """One entry, in any state."""
    return get_row(service, entry_id)


@router.get("/submissions/{entry_id}/history")
def history(service: TheService, who: Caller, entry_id: str) -> EntryPage:
    """The row with its log and version. Its team and maintainers also get replies and notes."""
    return entry_page(service, who, entry_id)


@router.get("/submissions/{entry_id}/lines")
def lines(
    service: TheService,
    who: Caller,
    entry_id: str,
    offset: int = 0,
    limit: int = 20,
    finding: _Finding = None,
) -> Excerpt:
    """The entry's lines, evidence first, with as much of their text as the caller may see."""
    return entry_lines(service, who, entry_id, offset=offset, limit=limit, finding=finding)


@router.get("/submissions/{entry_id}/lines.csv", **_CSV)
def all_lines(
    service: TheService, who: Caller, entry_id: str, finding: _Finding = None
) -> Response:
    """The same lines, all in one file."""
    excerpt = entry_lines(service, who, entry_id, limit=None, finding=finding)
    return _download(lines_csv(excerpt), f"{entry_id}-lines.csv")


@router.get("/submissions/{entry_id}/scores.csv", **_CSV)
def scores(service: TheService, who: Caller, entry_id: str) -> Response:
    """Per-line scores, with no text. Public unless the entry was withdrawn."""
    return _download(line_scores_csv(line_scores(service, who, entry_id)), f"{entry_id}-scores.csv")


@router.get("/comparison")
def comparison(
    service: TheService,
    who: Caller,
    first: str,
    second: str,
    subset: str = "",
    offset: int = 0,
    limit: int = 20,
) -> Comparison:
    """Two entries, by id: paired tests on each score and error type, and the lines that differ."""
    return compare(service, who, first, second, subset=subset, offset=offset, limit=limit)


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
def _as_json(key: SnapshotKey) -> bytes:
    return _ROWS.dump_json(key.snapshot.rows)


def _download(table: str, filename: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return Response(table, media_type="text/csv", headers=headers)
