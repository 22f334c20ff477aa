"""A judge behind an OpenAI-compatible endpoint: several requests at once, each with a few tries."""

import json
import math
import re
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2
import tenacity
from pydantic import SecretStr

from scoring.cache import content_key
from scoring.errors import ModelUnavailableError
from scoring.models.judges.base import DECLINED, SCALE, CallBudget, Judge, Prompt
from scoring.models.judges.config import JudgeConfig

_RATING_TOKENS = 128
# Some chat templates open the thoughts in the prompt, so only the closing tag is sure to come.
_THOUGHTS = re.compile(r"\A.*?</think>", re.DOTALL)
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


class RemoteJudge(Judge):
    def __init__(self, config: JudgeConfig, key: SecretStr | None = None) -> None:
        self.name, self.max_calls_per_entry = config.name, config.max_calls_per_entry
        self._config, self._key = config, key.get_secret_value().strip() if key else ""
        self._not_before = 0.0
        # One name can mean different weights at different hosts, but an address may be private.
        setup = [config.url, config.structured_output, config.parameters]
        digest = content_key(json.dumps(setup, sort_keys=True)).hex()[:8]
        self.signature = f"{config.model}+endpoint-{digest}"

    def rate(
        self, prompts: Sequence[Prompt], budget: CallBudget | None = None
    ) -> Iterator[tuple[int, list[float]]]:
        bodies = [self._body(prompt, _RATING_TOKENS, _format(prompt.keys)) for prompt in prompts]
        for index, choice in self._complete(bodies, budget):
            text, keys = self._read(choice), prompts[index].keys
            if text == "":
                yield index, [math.nan] * len(keys)
            else:
                is_whole = choice.get("finish_reason") != "length"
                yield index, read_scores(text if text and is_whole else "", keys)

    def answer(self, prompts: Sequence[Prompt], max_tokens: int) -> Iterator[tuple[int, str]]:
        bodies = [self._body(prompt, max_tokens) for prompt in prompts]
        for index, choice in self._complete(bodies, None):
            yield index, self._read(choice) or ""

    def _read(self, choice: Json) -> str | None:
        """The answer, without any thoughts. None if the model refused, empty if it said nothing."""
        message, ending = choice["message"], choice.get("finish_reason")
        content = message.get("content")
        parts = [x for x in content if isinstance(x, dict)] if isinstance(content, list) else []
        if ending == "content_filter" or any(x.get("refusal") for x in [message, *parts]):
            return None
        if not isinstance(content, str):
            texts = (x for x in parts if x.get("type", "text") in ("text", "output_text"))
            content = "".join(str(part.get("text") or "") for part in texts)
        answer = _THOUGHTS.sub("", content).strip()
        # Servers put a model's thoughts in the content, in a field of their own, or nowhere.
        thought = ending == "length" or message.get("reasoning_content") or message.get("reasoning")
        if answer.startswith("<think>") or (thought and not answer):
            raise ModelUnavailableError(
                f"The judge {self.name} is a thinking model, and used up its tokens before it "
                "answered. Under `parameters` in GEC_JUDGES, turn its thinking off or raise "
                "`max_tokens`."
            )
        return answer

    def _body(self, prompt: Prompt, max_tokens: int, form: Json | None = None) -> Json:
        body = {
            "model": self._config.model,
            "messages": prompt.messages,
            "temperature": 0,
            "max_tokens": max_tokens,
            "response_format": form if self._config.structured_output else None,
            **self._config.parameters,
        }
        return {name: value for name, value in body.items() if value is not None}

    def _complete(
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
            if (pause := self._not_before - time.time()) > _LONGEST_PAUSE_SECONDS:
                raise self._down(f"it asked for a pause of {math.ceil(pause / 60)} minutes")
            return None if stop.wait(pause) else self._send(client, body, budget)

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


def read_scores(text: str, keys: Sequence[str]) -> list[float]:
    """Only a whole reply counts: JSON within prose could be the hypothesis, quoted back."""
    bare = text.strip().removeprefix("```json").strip("`")
    try:
        reply = json.loads(bare)
    except (ValueError, RecursionError):
        reply = {}
    if not isinstance(reply, dict):
        reply = {keys[0]: reply} if len(keys) == 1 else {}
    values = [reply.get(key) for key in keys]
    return [float(v) if v in SCALE and not isinstance(v, bool) else DECLINED for v in values]


def _format(keys: Sequence[str]) -> Json:
    schema = {
        "type": "object",
        "properties": {key: {"type": "integer", "enum": list(SCALE)} for key in keys},
        "required": list(keys),
        "additionalProperties": False,
    }
    form = {"name": "rating", "schema": schema, "strict": True}
    return {"type": "json_schema", "json_schema": form}
