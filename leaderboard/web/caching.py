"""Letting a reader keep an answer until it changes."""

from fastapi import Request, Response


def unless_unchanged(request: Request, tag: str, body: bytes, media_type: str) -> Response:
    etag, known = f'"{tag}"', request.headers.get("If-None-Match", "")
    headers = {"ETag": etag, "Cache-Control": "no-cache"}
    if etag in known or known == "*":
        return Response(status_code=304, headers=headers)
    return Response(body, media_type=media_type, headers=headers)
