"""Where the form's file waits between being chosen and being submitted.

Anyone may upload, and Gradio's own route keeps all that it is sent. This one stands in its place.
"""

import asyncio
import hashlib
import secrets
import shutil
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from fastapi import Request
from fastapi.responses import JSONResponse, PlainTextResponse, Response
from gradio.utils import get_upload_folder
from humanize import naturaldelta
from starlette.datastructures import UploadFile

from leaderboard.intake import MAX_UPLOAD_BYTES, read_upload
from leaderboard.service import Service
from leaderboard.service.quotas import hash_address
from scoring.errors import InputError

LIFE_SECONDS = 3600
BYTES_PER_ADDRESS = 50_000_000
BYTES_IN_ALL = 500_000_000
LEAST_BYTES = 500_000
"""What a small file counts as, so that the number of files is bounded too."""


@dataclass(frozen=True)
class _Kept:
    address: str
    size: int
    expiry: asyncio.TimerHandle


class Uploads:
    """Runs on the event loop alone, so it needs no lock."""

    def __init__(self, service: Service) -> None:
        self._folder = _folder_of(service)
        self._kept: dict[Path, _Kept] = {}
        shutil.rmtree(self._folder, ignore_errors=True)  # What the last run left.

    async def receive(self, request: Request) -> Response:
        address = hash_address(request.client.host if request.client else "")
        length = request.headers.get("content-length", "")
        size = int(length) if length.isdecimal() else MAX_UPLOAD_BYTES
        if refusal := self._refusal(address, size):
            return refusal
        # Room is taken before the body is read, so that uploads sent at once can't overdraw it.
        arriving = self._folder / secrets.token_hex(16)
        self._keep(arriving, address, size)
        try:
            async with request.form(max_files=1, max_fields=0) as form:
                file = form.get("files")
                if not isinstance(file, UploadFile):
                    return PlainTextResponse("Send one file, in the field `files`.", 400)
                content = await file.read()
        finally:
            self._forget(arriving)
        # A file that is sent again gets its old path, which an open form may still hold.
        path = self._folder / hashlib.sha256(content).hexdigest()
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        is_there = path in self._kept and path.exists()
        self._keep(path, address, len(content))
        if not is_there:
            path.write_bytes(content)
        return JSONResponse([str(path)])

    def _refusal(self, address: str, size: int) -> Response | None:
        everyone = list(self._kept.values())
        own = [kept for kept in everyone if kept.address == address]
        for files, limit, who_has in (
            (own, BYTES_PER_ADDRESS, "Your network address has uploaded"),
            (everyone, BYTES_IN_ALL, "The board has been sent"),
        ):
            if files and sum(file.size for file in files) + max(size, LEAST_BYTES) > limit:
                wait = max(files[0].expiry.when() - asyncio.get_running_loop().time(), 1)
                reason = f"{who_has} too many files in an hour. Try again in {naturaldelta(wait)}."
                return PlainTextResponse(reason, 429, {"Retry-After": str(ceil(wait))})
        return None

    def _keep(self, path: Path, address: str, size: int) -> None:
        if earlier := self._kept.pop(path, None):
            earlier.expiry.cancel()
        expiry = asyncio.get_running_loop().call_later(LIFE_SECONDS, self._forget, path)
        self._kept[path] = _Kept(address, max(size, LEAST_BYTES), expiry)

    def _forget(self, path: Path) -> None:
        if kept := self._kept.pop(path, None):
            kept.expiry.cancel()
        path.unlink(missing_ok=True)


def read_kept(service: Service, path: Path) -> bytes:
    """The browser names the path, so it is not to be trusted."""
    if path.resolve().parent != _folder_of(service) or not path.is_file():
        raise InputError("The upload has expired. Choose the file again.")
    return read_upload(path)


def _folder_of(service: Service) -> Path:
    """Gradio takes files only from its own folder, which other programs on the machine share."""
    board = hashlib.sha256(bytes(service.home.folder)).hexdigest()[:16]
    return (Path(get_upload_folder()) / f"gec-{board}").resolve()
