"""A repo on the Hugging Face Hub, with time-outs, and errors that are fit to show."""

import hashlib
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, TypeVar

import httpx2
import huggingface_hub
from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled, RepositoryNotFoundError
from huggingface_hub.utils._http import default_client_factory, parse_ratelimit_headers
from huggingface_hub.utils.tqdm import disable_progress_bars
from tenacity import retry, retry_if_exception_type, stop_after_attempt

from leaderboard.config.settings import Settings
from leaderboard.service.details import KEY_PATTERN
from scoring.errors import GecError

T = TypeVar("T")

_SILENCE_SECONDS = 60
_USUAL_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 60, 3600
_REASON_CHARACTERS = 500


class HubError(GecError):
    """Its first line holds no token, address or text from the server, so the page may show it."""

    def __init__(self, cause: str, seconds: float = 0) -> None:
        super().__init__(cause)
        self.until = time.time() + seconds
        """Up to then the Hub is to be left alone."""

    def __str__(self) -> str:
        return super().__str__() + wait_until(self.until)


class HubConflictError(HubError):
    """Someone else has committed since the head was read."""


def wait_until(moment: float) -> str:
    minutes = math.ceil((moment - time.time()) / 60)
    return f" The wait is about {minutes} min." if minutes > 0 else ""


again_after_a_conflict = retry(
    retry=retry_if_exception_type(HubConflictError), stop=stop_after_attempt(3), reraise=True
)


@dataclass(frozen=True)
class Head:
    commit: str
    is_private: bool
    checksums: dict[str, str | None]
    """By path: the SHA-256 of a large file, or git's id of any other."""

    def has(self, path: str, content: bytes) -> bool:
        blob = hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False)
        return self.checksums.get(path) in (blob.hexdigest(), hashlib.sha256(content).hexdigest())


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    # The client raises ValueError for an HTML error page, and RuntimeError for a failed upload.
    except (httpx2.HTTPError, OSError, ValueError, RuntimeError, KeyError) as error:
        raise _explain(error) from error


class HubRepo:
    def __init__(
        self, settings: Settings, name: str, kind: Literal["dataset", "space"] = "dataset"
    ) -> None:
        _configure_client()
        self.name, self._kind = name, kind
        self._api = HfApi(endpoint=settings.hub_endpoint, token=hub_token(settings))

    @_explaining()
    def head(self) -> Head | None:
        """None if there is no such repo, or none that this token may see."""
        describe = self._api.space_info if self._kind == "space" else self._api.dataset_info
        try:
            info = describe(self.name, files_metadata=True)
        except RepositoryNotFoundError:
            return None
        if not info.sha or info.siblings is None:
            raise HubError("The Hub's answer could not be read.")
        checksums = {x.rfilename: x.lfs.sha256 if x.lfs else x.blob_id for x in info.siblings}
        return Head(info.sha, info.private is True, checksums)

    @_explaining()
    def head_or_create(self, *, private: bool) -> Head:
        if (head := self.head()) is None:
            sdk = "gradio" if self._kind == "space" else None
            self._api.create_repo(
                self.name, repo_type=self._kind, private=private, exist_ok=True, space_sdk=sdk
            )
        if (head := head or self.head()) is None:
            raise HubError("The repo exists on the Hub, but the token may not read it.")
        return head

    @_explaining()
    def download(self, head: Head, folder: Path, path: str) -> Path:
        file = self._api.hf_hub_download(
            self.name, path, repo_type=self._kind, revision=head.commit, local_dir=folder
        )
        return Path(file)

    @_explaining()
    def commit(
        self, parent: Head, message: str, add: Mapping[str, Path | bytes], delete: Iterable[str]
    ) -> None:
        """All or nothing, and only if `parent` is still the head."""
        additions = [CommitOperationAdd(path, content) for path, content in add.items()]
        self._api.create_commit(
            self.name,
            [*additions, *map(CommitOperationDelete, delete)],
            commit_message=message,
            repo_type=self._kind,
            parent_commit=parent.commit,
        )

    @_explaining()
    def erase_history(self) -> None:
        self._api.super_squash_history(self.name, repo_type=self._kind)

    @_explaining()
    def check_write_access(self) -> None:
        self._api.auth_check(self.name, repo_type=self._kind, write=True)

    @_explaining()
    def set_variable(self, name: str, value: str, *, secret: bool) -> None:
        add = self._api.add_space_secret if secret else self._api.add_space_variable
        add(self.name, name, value)


def hub_token(settings: Settings) -> str:
    given = settings.hub_token
    if token := given.get_secret_value().strip() if given else huggingface_hub.get_token():
        return token
    raise HubError("There is no token for the Hub. Set GEC_HUB_TOKEN to one that may write.")


def within(seconds: float, call: Callable[[], T], rest: float = 0) -> T:
    """Stop waiting for a call, which may yet succeed. The client's retries can take minutes."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(call())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        return result.result(max(seconds, 0))
    except TimeoutError:
        raise HubError("The Hub did not answer in time.", rest) from None


@cache
def _configure_client() -> None:
    def time_out(request: httpx2.Request) -> None:
        # On the request, because some calls pass `timeout=None`, which beats the client's own.
        if not any(request.extensions.get("timeout", {}).values()):
            request.extensions["timeout"] = httpx2.Timeout(_SILENCE_SECONDS).as_dict()

    def fail_when_limited(response: httpx2.Response) -> None:
        # The client would sleep through the limit, for up to five times its length.
        if response.status_code == 429 and response.request.method == "POST":
            response.raise_for_status()

    def make_client() -> httpx2.Client:
        client = default_client_factory()
        client.event_hooks["request"].append(time_out)
        client.event_hooks["response"].append(fail_when_limited)
        return client

    huggingface_hub.set_client_factory(make_client)
    disable_progress_bars()


def _explain(error: BaseException) -> HubError:
    if isinstance(error, OfflineModeIsEnabled):
        return HubError("The Hub can't be used while HF_HUB_OFFLINE is set.")
    if isinstance(error, HfHubHTTPError | httpx2.HTTPStatusError):
        return _explain_status(error.response, getattr(error, "server_message", None) or "")
    if isinstance(error, httpx2.TransportError | ConnectionError):
        return HubError("The Hub can't be reached.")
    if error.__cause__:
        return _explain(error.__cause__)
    if isinstance(error, OSError) and error.strerror:
        return HubError(f"The transfer failed on this machine: {error.strerror}.")
    return HubError(f"The Hub's answer could not be used ({type(error).__name__}).")


def _explain_status(response: httpx2.Response, reason: str) -> HubError:
    code = response.status_code
    if code in (409, 412):
        return HubConflictError("Someone else committed to the repo at the same moment.")
    if code == 429:
        return HubError("The Hub is limiting requests (429).", _pause(response.headers))
    if code in (401, 403):
        return HubError(f"The Hub refused the token ({code}). It needs write access to the repo.")
    if code == 402:
        return HubError("The Hub wants a paid plan for this (402).")
    if code >= 500:
        return HubError(f"The Hub is out of order ({code}).")
    reason = KEY_PATTERN.sub("[token]", " ".join(reason.split()))[:_REASON_CHARACTERS]
    return HubError(f"The Hub refused the request ({code}).\n{reason}".strip())


def _pause(headers: httpx2.Headers) -> float:
    limit, after = parse_ratelimit_headers(headers), headers.get("Retry-After", "")
    asked = max(limit.reset_in_seconds if limit else 0, int(after) if after.isdecimal() else 0)
    return min(asked or _USUAL_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS)
