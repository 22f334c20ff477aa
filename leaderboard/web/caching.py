"""Keeping what is made from a snapshot, here and in the reader's browser."""

from dataclasses import dataclass, field
from typing import Self

from fastapi import Request, Response

from leaderboard.standings.records import Snapshot


@dataclass(frozen=True)
class SnapshotKey:
    """Lets `lru_cache` take a snapshot, which changes only as it is kept or loses text."""

    tag: str
    snapshot: Snapshot = field(compare=False)

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        suffix = f"-{snapshot.removals}" if snapshot.removals else ""
        return cls(snapshot.id + suffix + ("" if snapshot.is_kept else "-unkept"), snapshot)


def unless_unchanged(request: Request, tag: str, body: bytes, media_type: str) -> Response:
    etag, known = f'"{tag}"', request.headers.get("If-None-Match", "")
    headers = {"ETag": etag, "Cache-Control": "no-cache"}
    if etag in known or known == "*":
        return Response(status_code=304, headers=headers)
    return Response(body, media_type=media_type, headers=headers)
