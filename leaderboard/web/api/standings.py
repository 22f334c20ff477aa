"""Routes for readers."""

from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, Header, Response
from pydantic import TypeAdapter

from leaderboard.service import Comparison, Row, Snapshot, compare, get_snapshot
from leaderboard.web.api.dependencies import Caller, Standings, TheService
from leaderboard.web.snapshot_key import SnapshotKey

router = APIRouter(tags=["Standings"])

_ROWS = TypeAdapter(list[Row])


@lru_cache(maxsize=2)
def _as_json(key: SnapshotKey) -> bytes:
    return _ROWS.dump_json(key.snapshot.rows)


@router.get("/leaderboard", response_model=list[Row], responses={304: {"description": "Unchanged"}})
async def leaderboard(
    standings: Standings, if_none_match: Annotated[str, Header()] = ""
) -> Response:
    """The pool in rank order, then the rows outside it. The ETag is the snapshot's id."""
    etag = f'"{standings.id}"'
    headers = {"ETag": etag, "Cache-Control": "no-cache"}
    if etag in if_none_match or if_none_match == "*":
        return Response(status_code=304, headers=headers)
    body = _as_json(SnapshotKey(standings.id, standings))
    return Response(body, media_type="application/json", headers=headers)


@router.get("/snapshots/{snapshot_id}")
def snapshot(service: TheService, snapshot_id: str) -> Snapshot:
    """The standings at one moment, with what each metric is and whether it votes."""
    return get_snapshot(service, snapshot_id)


@router.get("/comparison")
def comparison(
    service: TheService, who: Caller, first: str, second: str, offset: int = 0, limit: int = 20
) -> Comparison:
    """Two entries, by id: a paired test on each metric, and the lines that differ most."""
    return compare(service, who, first, second, offset=offset, limit=limit)
