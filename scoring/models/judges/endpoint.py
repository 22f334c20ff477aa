"""Requests to an OpenAI-compatible endpoint. The `openai` client sends and retries them."""

import json
import math
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from typing import Any

import httpx2
import openai
from pydantic import SecretStr
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from scoring.errors import ModelUnavailableError
from scoring.models.judges.base import CallBudget
from scoring.models.judges.config import JudgeConfig

# Past this the entry goes back to the queue, where the delay is visible.
_LONGEST_PAUSE_SECONDS = 60
_RETRY_AFTER = Retry(retry_after_max=3600)
_MAX_REPLY_BYTES = 2_000_000
_HEADERS = ("host", "accept", "user-agent", "content-type", "content-length")
# What OpenAI, Azure, vLLM and llama.cpp say of one prompt when others would be served.
_PROMPT_REFUSALS = (
    *("content_filter", "invalid_prompt", "context_length_exceeded"),
    *("maximum context length", "exceed_context_size"),
)


class _CalledOffError(Exception):
    """Another request has failed, or the caller has stopped reading."""


class Endpoint:
    def __init__(self, config: JudgeConfig, key: SecretStr | None) -> None:
        self._config = config
        self._key = key.get_secret_value().strip() if key else ""
        # The client forgets a long Retry-After, which must hold back the next entry too.
        self._not_before = 0.0

    def complete(
        self, bodies: Sequence[dict[str, Any]], budget: CallBudget | None
    ) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each request's first choice as it arrives; empty where that prompt was refused."""
        if not (self._key.isascii() and self._key.isprintable()):
            raise self._down("its key in GEC_JUDGE_KEYS holds a character that no key has")
        stop = threading.Event()
        failure: ModelUnavailableError | None = None
        hooks: dict[str, list[Any]] = {
            "request": [partial(self._before_each_try, budget, stop)],
            "response": [self._after_each_try],
        }
        with (
            openai.OpenAI(
                base_url=self._config.url,
                api_key="set for each try",
                timeout=self._config.timeout_seconds,
                max_retries=self._config.attempts - 1,
                http_client=httpx2.Client(event_hooks=hooks),
            ) as client,
            ThreadPoolExecutor(self._config.concurrency) as pool,
        ):
            futures = {
                pool.submit(self._request, client, body, stop): index
                for index, body in enumerate(bodies)
            }
            try:
                for future in as_completed(futures):
                    try:
                        yield futures[future], future.result()
                    except _CalledOffError:
                        pass
                    except ModelUnavailableError as error:
                        failure = failure or error
            finally:
                stop.set()
        if failure:
            raise failure

    def _request(
        self, client: openai.OpenAI, body: dict[str, Any], stop: threading.Event
    ) -> dict[str, Any]:
        try:
            return self._send(client, body)
        except ModelUnavailableError:
            stop.set()
            raise

    def _send(self, client: openai.OpenAI, body: dict[str, Any]) -> dict[str, Any]:
        # Raised from None, because the client's messages can hold the key.
        try:
            text = client.post("/chat/completions", body=body, cast_to=httpx2.Response).text
        except openai.APITimeoutError:
            raise self._down(f"no answer in {self._config.timeout_seconds:g} s") from None
        except openai.APIConnectionError as error:
            raise self._down(f"the connection failed ({type(error.__cause__).__name__})") from None
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            raise self._down(f"HTTP {error.status_code}; check its key in GEC_JUDGE_KEYS") from None
        except openai.APIStatusError as error:
            text = error.response.text
            if error.status_code in (400, 413, 422) and any(x in text for x in _PROMPT_REFUSALS):
                return {}
            failure = self._down(f"HTTP {error.status_code}")
            # Not in the message, which the board shows: it may quote the prompt or name a host.
            redacted = text.replace(self._key, "[key]") if self._key else text
            failure.add_note(" ".join(redacted.split())[:200])
            raise failure from None
        try:
            return dict(json.loads(text)["choices"][0])
        except (ValueError, LookupError, TypeError, RecursionError):
            # A proxy's error page is an outage. Taking it for a missing value would be for ever.
            raise self._down("its reply was not a chat completion; check its url") from None

    def _before_each_try(
        self, budget: CallBudget | None, stop: threading.Event, request: httpx2.Request
    ) -> None:
        if stop.is_set():
            raise _CalledOffError
        self._heed_long_pause()
        if budget:
            budget.spend()
        # The client adds headers from OPENAI_* variables, which are not meant for every judge.
        request.headers = httpx2.Headers({name: request.headers[name] for name in _HEADERS})
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _after_each_try(self, response: httpx2.Response) -> None:
        response.stream = _BoundedReply(response.stream, self._config.timeout_seconds)
        if not response.is_error:
            return
        if b"insufficient_quota" in response.read():  # The client would try again, in vain.
            raise self._down("its account is out of quota")
        try:
            seconds = _RETRY_AFTER.parse_retry_after(response.headers.get("Retry-After", ""))
        except InvalidHeader:
            return
        if seconds > _LONGEST_PAUSE_SECONDS:
            self._not_before = time.monotonic() + seconds
            self._heed_long_pause()

    def _heed_long_pause(self) -> None:
        if (seconds := self._not_before - time.monotonic()) > 0:
            raise self._down(f"it asked for a pause of {math.ceil(seconds / 60)} minutes")

    def _down(self, reason: str) -> ModelUnavailableError:
        return ModelUnavailableError(f"The judge {self._config.name} is unavailable: {reason}.")


class _BoundedReply(httpx2.SyncByteStream):
    """The client times each read apart, so a reply that trickles in would never time out."""

    def __init__(self, stream: Any, seconds: float) -> None:
        self._stream, self._deadline = stream, time.monotonic() + seconds

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for chunk in self._stream:
            size += len(chunk)
            if time.monotonic() > self._deadline:
                raise httpx2.ReadTimeout("too slow")
            if size > _MAX_REPLY_BYTES:
                raise httpx2.ReadError("too long")
            yield chunk

    def close(self) -> None:
        self._stream.close()
