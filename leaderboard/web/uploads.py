"""Where the form's file waits between being chosen and being submitted, and whose it is.

Anyone may upload, and Gradio's own route keeps all that it is sent. This one stands in its place.
"""

import asyncio
import hashlib
import hmac
import shutil
import time
from math import ceil
from pathlib import Path
from typing import Any

import gradio as gr
from fastapi import Request
from fastapi.responses import JSONResponse, PlainTextResponse, Response
from gradio.utils import get_upload_folder
from humanize import naturaldelta
from limits import RateLimitItemPerHour
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from starlette.datastructures import UploadFile

from leaderboard.intake import read_upload
from leaderboard.intake.limits import MAX_UPLOAD_BYTES
from leaderboard.service.access import Identity
from leaderboard.service.core import Service
from scoring.errors import InputError

SENDER_COOKIE = "gec-sender"
LIFE_SECONDS = 3600
SHARE_BYTES = 500_000
"""Uploads are counted in whole shares of this size, so that the number of files is bounded too."""
SHARES_PER_ADDRESS = RateLimitItemPerHour(100)
SHARES_IN_ALL = RateLimitItemPerHour(1000)


def origin_of(request: Request | gr.Request) -> dict[str, Any]:
    """Where a request comes from, as arguments of `identify`."""
    cookie = dict(request.cookies).get(SENDER_COOKIE, "")
    return {
        "address": request.client.host if request.client else "",
        "sender": request.headers.get("idempotency-key") or cookie,
    }


class Uploads:
    """Runs on the event loop alone, so it needs no lock."""

    def __init__(self, service: Service) -> None:
        self._folder = _folder_of(service)
        self._limiter = MovingWindowRateLimiter(MemoryStorage())
        self._expiries: dict[Path, asyncio.TimerHandle] = {}
        shutil.rmtree(self._folder, ignore_errors=True)  # What the last run left.

    async def receive(self, request: Request) -> Response:
        who, length = Identity(**origin_of(request)), request.headers.get("content-length", "")
        # Room is taken before the body is read, so that uploads sent at once can't overdraw it.
        if refusal := self._take_room(who, int(length) if length.isdecimal() else MAX_UPLOAD_BYTES):
            return refusal
        async with request.form(max_files=1, max_fields=0) as form:
            if not isinstance(file := form.get("files"), UploadFile):
                return PlainTextResponse("Send one file, in the field `files`.", 400)
            content = await file.read()
        path = self._folder / _name_of(content, who)
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if earlier := self._expiries.get(path):
            earlier.cancel()
        if not (earlier and path.exists()):
            path.write_bytes(content)
        self._expiries[path] = asyncio.get_running_loop().call_later(LIFE_SECONDS, self._drop, path)
        return JSONResponse([str(path)])

    def _take_room(self, who: Identity, size: int) -> Response | None:
        shares = ceil(size / SHARE_BYTES) or 1
        limits = {
            "Your network address has uploaded": (SHARES_PER_ADDRESS, who.network),
            "The board has been sent": (SHARES_IN_ALL, "all"),
        }
        for who_has, limit in limits.items():
            if not self._limiter.test(*limit, cost=shares):
                wait = max(self._limiter.get_window_stats(*limit).reset_time - time.time(), 1)
                reason = f"{who_has} too many files in an hour. Try again in {naturaldelta(wait)}."
                return PlainTextResponse(reason, 429, {"Retry-After": str(ceil(wait))})
        for limit in limits.values():
            self._limiter.hit(*limit, cost=shares)
        return None

    def _drop(self, path: Path) -> None:
        del self._expiries[path]
        path.unlink(missing_ok=True)


def read_kept(service: Service, who: Identity, path: Path) -> bytes:
    """The browser names the path, so it is not to be trusted."""
    if path.resolve().parent == _folder_of(service) and path.is_file():
        content = read_upload(path)
        if hmac.compare_digest(path.resolve().name, _name_of(content, who)):
            return content
    raise InputError("The upload has expired. Choose the file again.")


def _name_of(content: bytes, who: Identity) -> str:
    """It binds a file to its sender, and is the same when an open form sends the file again."""
    owner = who.sender if who.has_secret else who.network
    return hmac.new(owner.encode(), content, "sha256").hexdigest()


def _folder_of(service: Service) -> Path:
    """Gradio takes files only from its own folder, which other programs on the machine share."""
    board = hashlib.sha256(bytes(service.home.folder)).hexdigest()[:16]
    return (Path(get_upload_folder()) / f"gec-{board}").resolve()
