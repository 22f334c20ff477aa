"""Requests to an OpenAI-compatible endpoint: bounded, retried, and silent about the key."""

import json
import math
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
from pydantic import SecretStr

from scoring.errors import ModelUnavailableError
from scoring.models.judges.base import CallBudget
from scoring.models.judges.config import JudgeConfig

_FIRST_PAUSE_SECONDS = 0.5
# Past this the entry goes back to the queue, where the delay is visible.
_LONGEST_PAUSE_SECONDS = 60
_LONGEST_RETRY_AFTER_SECONDS = 3600
_MAX_REPLY_BYTES = 2_000_000
# What OpenAI, Azure, vLLM and llama.cpp say of one prompt when others would be served.
_PROMPT_REFUSALS = (
    *("content_filter", "invalid_prompt", "context_length_exceeded"),
    *("maximum context length", "exceed_context_size"),
)


class _TryAgainError(Exception):
    def __init__(self, reason: str, after_seconds: float | None = None) -> None:
        super().__init__(reason)
        self.after_seconds = after_seconds


class Endpoint:
    """Plain httpx: the Hub's client would rewrite the schema and send the Hub token along."""

    def __init__(self, config: JudgeConfig, key: SecretStr | None) -> None:
        self._config = config
        self._key = key.get_secret_value().strip() if key else ""
        # Retry-After holds back every thread, and the next entry too.
        self._not_before = 0.0

    def complete(
        self, bodies: Sequence[dict[str, Any]], budget: CallBudget | None
    ) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each request's first choice as it arrives; empty where that prompt was refused."""
        if not (self._key.isascii() and self._key.isprintable()):
            raise self._down("its key in GEC_JUDGE_KEYS holds a character that no key has")
        stop = threading.Event()
        failure: ModelUnavailableError | None = None
        with (
            httpx.Client(
                headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
                timeout=self._config.timeout_seconds,
            ) as client,
            ThreadPoolExecutor(self._config.concurrency) as pool,
        ):
            futures = {
                pool.submit(self._request, client, body, budget, stop): index
                for index, body in enumerate(bodies)
            }
            try:
                for future in as_completed(futures):
                    try:
                        if (choice := future.result()) is not None:
                            yield futures[future], choice
                    except ModelUnavailableError as error:
                        failure = failure or error
            finally:
                stop.set()
        if failure:
            raise failure

    def _request(
        self,
        client: httpx.Client,
        body: dict[str, Any],
        budget: CallBudget | None,
        stop: threading.Event,
    ) -> dict[str, Any] | None:
        """None if another request has failed meanwhile."""
        pause, reason = 0.0, ""
        try:
            for attempt in range(self._config.attempts):
                if not self._wait(pause, stop):
                    return None
                if budget:
                    budget.spend()
                try:
                    return self._send(client, body)
                except _TryAgainError as error:
                    reason, pause = str(error), _FIRST_PAUSE_SECONDS * 2**attempt
                    if error.after_seconds is not None:
                        resume = time.monotonic() + error.after_seconds
                        self._not_before, pause = max(self._not_before, resume), 0
            raise self._down(reason)
        except ModelUnavailableError:
            stop.set()
            raise

    def _wait(self, pause: float, stop: threading.Event) -> bool:
        stop.wait(min(pause, _LONGEST_PAUSE_SECONDS))
        while not stop.is_set() and (asked := self._not_before - time.monotonic()) > 0:
            if asked > _LONGEST_PAUSE_SECONDS:
                raise self._down(f"it asked for a pause of {math.ceil(asked / 60)} minutes")
            stop.wait(asked)
        return not stop.is_set()

    def _send(self, client: httpx.Client, body: dict[str, Any]) -> dict[str, Any]:
        reply, text = self._post(client, body)
        status = reply.status_code
        if reply.is_success:
            return _first_choice(text)
        if status in (401, 403):  # The body may quote part of the key.
            raise self._down(f"HTTP {status}; check its key in GEC_JUDGE_KEYS")
        if "insufficient_quota" in text:
            raise self._down("its account is out of quota")
        if status in (400, 413, 422) and any(sign in text for sign in _PROMPT_REFUSALS):
            return {}
        if status in (408, 409, 429) or reply.is_server_error:
            raise _TryAgainError(f"HTTP {status}", _retry_after(reply))
        redacted = text.replace(self._key, "[key]") if self._key else text
        failure = self._down(f"HTTP {status}")
        # Not in the message, which the board shows: the body may quote the prompt or name a host.
        failure.add_note(" ".join(redacted.split())[:200])
        raise failure

    def _post(self, client: httpx.Client, body: dict[str, Any]) -> tuple[httpx.Response, str]:
        # httpx times each read apart, so a reply that trickles in would never time out.
        deadline = time.monotonic() + self._config.timeout_seconds
        content = bytearray()
        try:
            with client.stream("POST", f"{self._config.url}/chat/completions", json=body) as reply:
                for chunk in reply.iter_bytes():
                    content += chunk
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
                    if len(content) > _MAX_REPLY_BYTES:
                        raise _TryAgainError("its reply was far too long")
        except httpx.TimeoutException:
            raise _TryAgainError(f"no answer in {self._config.timeout_seconds:g} s") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:  # Their messages can hold a header.
            raise _TryAgainError(f"the connection failed ({type(error).__name__})") from None
        return reply, content.decode(errors="replace")

    def _down(self, reason: str) -> ModelUnavailableError:
        return ModelUnavailableError(f"The judge {self._config.name} is unavailable: {reason}.")


def _first_choice(text: str) -> dict[str, Any]:
    """A proxy's error page is an outage. Taking it for a missing value would be for ever."""
    try:
        return dict(json.loads(text)["choices"][0])
    except (ValueError, LookupError, TypeError, RecursionError):
        raise _TryAgainError("its reply was not a chat completion; check its url") from None


def _retry_after(reply: httpx.Response) -> float | None:
    """The header holds seconds or a date."""
    value = reply.headers.get("retry-after", "")
    try:
        seconds = float(value)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError:
            return None
    return min(seconds, _LONGEST_RETRY_AFTER_SECONDS) if seconds >= 0 else None
