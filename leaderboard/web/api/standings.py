"""Routes for readers."""

from functools import lru_cache

from fastapi import APIRouter, Request, Response
from pydantic import TypeAdapter

from leaderboard.service import Comparison, Row, Snapshot, compare, get_snapshot
from leaderboard.web.api.dependencies import Caller, Standings, TheService
from leaderboard.web.caching import SnapshotKey, unless_unchanged

router = APIRouter(tags=["Standings"])

_ROWS = TypeAdapter(list[Row])


@lru_cache(maxsize=2)
def _as_json(key: SnapshotKey) -> bytes:
    return _ROWS.dump_json(key.snapshot.rows)


@router.get("/leaderboard", response_model=list[Row], responses={304: {"description": "Unchanged"}})
async def leaderboard(request: Request, standings: Standings) -> Response:
    """The ranked rows in order, then the rest. Send the ETag back as If-None-Match to get 304.

    Under the guarded headline, `rank` counts independent systems and `ensemble.guarded` gives it.
    A combination has a `combination_rank` instead.
    """
    key = SnapshotKey.of(standings)
    return unless_unchanged(request, key.tag, _as_json(key), "application/json")


@router.get("/snapshots/{snapshot_id}")
def snapshot(service: TheService, snapshot_id: str) -> Snapshot:
    """The standings at one moment, with what each metric is and whether it votes."""
    return get_snapshot(service, snapshot_id)


@router.get("/comparison")
def comparison(
    service: TheService, who: Caller, first: str, second: str, offset: int = 0, limit: int = 20
) -> Comparison:
    """Two entries, by id: paired tests on each score and error type, and the lines that differ."""
    return compare(service, who, first, second, offset=offset, limit=limit)
