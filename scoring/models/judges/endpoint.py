"""Requests to an OpenAI-compatible endpoint, several at once and each with a few tries."""

import json
import math
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2
import tenacity

from scoring.errors import ModelUnavailableError
from scoring.models.judges.base import CallBudget
from scoring.models.judges.config import JudgeConfig

# Past this the entry goes back to the queue, where the delay is visible.
_LONGEST_PAUSE_SECONDS = 60
_MAX_REPLY_BYTES = 2_000_000
# What OpenAI, Azure, vLLM and llama.cpp say of one prompt when others would be served.
_PROMPT_REFUSALS = (
    *("content_filter", "invalid_prompt", "context_length_exceeded"),
    *("maximum context length", "exceed_context_size"),
)

Json = dict[str, Any]


class _PassingError(ModelUnavailableError):
    """Another try may work."""


class Endpoint:
    def __init__(self, config: JudgeConfig, key: str) -> None:
        self._config, self._key = config, key
        self._not_before = 0.0

    def complete(
        self, bodies: Sequence[Json], budget: CallBudget | None
    ) -> Iterator[tuple[int, Json]]:
        """Each request's first choice as it arrives. After a failure, no further one is sent."""
        if not (self._key.isascii() and self._key.isprintable()):
            raise self._down("its key in GEC_JUDGE_KEYS holds a character that no key has")
        stop = threading.Event()
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_PassingError),
            stop=tenacity.stop_after_attempt(self._config.attempts),
            wait=tenacity.wait_random_exponential(multiplier=0.5, min=0.25, max=8),
            sleep=tenacity.sleep_using_event(stop),
            reraise=True,
        )

        def send(body: Json) -> Json | None:
            self._heed_pause(stop)
            return None if stop.is_set() else self._send(client, body, budget)

        def request(body: Json) -> Json | None:
            try:
                return retrying.copy()(send, body)
            except ModelUnavailableError:
                stop.set()
                raise

        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        client = httpx2.Client(headers=headers, timeout=self._config.timeout_seconds)
        with client, ThreadPoolExecutor(self._config.concurrency) as pool:
            futures = {pool.submit(request, body): index for index, body in enumerate(bodies)}
            try:
                for future in as_completed(futures):
                    if not future.exception() and (choice := future.result()):
                        yield futures[future], choice
            finally:
                stop.set()
        for future in futures:
            future.result()

    def _heed_pause(self, stop: threading.Event) -> None:
        if (seconds := self._not_before - time.time()) > _LONGEST_PAUSE_SECONDS:
            raise self._down(f"it asked for a pause of {math.ceil(seconds / 60)} minutes")
        stop.wait(max(seconds, 0))

    def _send(self, client: httpx2.Client, body: Json, budget: CallBudget | None) -> Json:
        if budget:
            budget.spend()
        status, text = self._post(client, body)
        if status in (401, 403):
            raise self._down(f"HTTP {status}; check its key in GEC_JUDGE_KEYS")
        if status in (400, 413, 422) and any(words in text for words in _PROMPT_REFUSALS):
            return {"message": {"refusal": text}}
        if status != 200 and "insufficient_quota" in text:
            raise self._down("its account is out of quota")
        if status != 200:
            raise self._down(
                f"HTTP {status}", text, may_pass=status in (408, 409, 429) or status >= 500
            )
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            reply = json.loads(text)
            choice = {"error": True} if reply.get("error") else dict(reply["choices"][0])
            if choice.get("error") or choice.get("finish_reason") in ("error", "abort"):
                raise self._down("its reply was an error", text, may_pass=True)
            if isinstance(choice["message"], dict):
                return choice
        raise self._down("its reply was not a chat completion; check its url")

    def _post(self, client: httpx2.Client, body: Json) -> tuple[int, str]:
        seconds, content = self._config.timeout_seconds, b""
        deadline = time.monotonic() + seconds
        try:
            with client.stream("POST", f"{self._config.url}/chat/completions", json=body) as reply:
                for chunk in reply.iter_bytes():
                    # The client times each read apart, so a reply could trickle in for ever.
                    if time.monotonic() > deadline:
                        raise httpx2.ReadTimeout("too slow")
                    if len(content := content + chunk) > _MAX_REPLY_BYTES:
                        raise httpx2.ReadError("too long")
        except httpx2.TimeoutException:
            raise self._down(f"no answer in {seconds:g} s", may_pass=True) from None
        except httpx2.RequestError as error:  # Its message can hold the key.
            raise self._down(
                f"the connection failed ({type(error).__name__})", may_pass=True
            ) from None
        if reply.is_error and (after := reply.headers.get("Retry-After")):
            self._not_before = min(_as_time(after), time.time() + 3600)
        return reply.status_code, content.decode(errors="replace")

    def _down(self, reason: str, reply: str = "", may_pass: bool = False) -> ModelUnavailableError:
        kind = _PassingError if may_pass else ModelUnavailableError
        failure = kind(f"The judge {self._config.name} is unavailable: {reason}.")
        if reply:  # Not in the message, which the board shows: it may quote a line or name a host.
            redacted = reply.replace(self._key, "[key]") if self._key else reply
            failure.add_note(" ".join(redacted.split())[:200])
        return failure


def _as_time(retry_after: str) -> float:
    """The header holds seconds or a date."""
    with suppress(ValueError):
        return time.time() + max(0, float(retry_after))
    with suppress(ValueError):
        return parsedate_to_datetime(retry_after).timestamp()
    return 0
