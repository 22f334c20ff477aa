"""A judge behind an OpenAI-compatible endpoint."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import SecretStr

from scoring.cache import content_key
from scoring.errors import ModelUnavailableError
from scoring.models.judges.base import SCALE, CallBudget, Judge, Prompt
from scoring.models.judges.config import JudgeConfig

if TYPE_CHECKING:
    from scoring.models.judges.endpoint import Endpoint

_RATING_TOKENS = 128
# Some chat templates open the thoughts in the prompt, so only the closing tag is sure to come.
_THOUGHTS = re.compile(r"\A.*?</think>", re.DOTALL)


class RemoteJudge(Judge):
    def __init__(self, config: JudgeConfig, key: SecretStr | None = None) -> None:
        self.name = config.name
        self.max_calls_per_entry = config.max_calls_per_entry
        self._config, self._key = config, key
        # One name can mean different weights at different hosts, but an address may be private.
        setup = json.dumps(
            [config.url, config.structured_output, config.parameters], sort_keys=True
        )
        self.signature = f"{config.model}+endpoint-{content_key(setup).hex()[:8]}"

    def rate(
        self, prompts: Sequence[Prompt], budget: CallBudget | None = None
    ) -> Iterator[tuple[int, list[float]]]:
        bodies = [self._body(prompt, _RATING_TOKENS, _format(prompt.keys)) for prompt in prompts]
        for index, choice in self._complete(bodies, budget):
            text = "" if choice.get("finish_reason") == "length" else _content(choice)
            yield index, read_scores(text, prompts[index].keys)

    def answer(self, prompts: Sequence[Prompt], max_tokens: int) -> Iterator[tuple[int, str]]:
        bodies = [self._body(prompt, max_tokens) for prompt in prompts]
        for index, choice in self._complete(bodies, None):
            yield index, _content(choice)

    @cached_property
    def _endpoint(self) -> "Endpoint":
        from scoring.models.judges.endpoint import Endpoint  # `openai` is slow to import.

        return Endpoint(self._config, self._key)

    def _complete(
        self, bodies: Sequence[dict[str, Any]], budget: CallBudget | None
    ) -> Iterator[tuple[int, dict[str, Any]]]:
        for index, choice in self._endpoint.complete(bodies, budget):
            # The fault is the settings' and not the line's, so it must not become a missing value.
            if _only_thought(choice):
                raise ModelUnavailableError(
                    f"The judge {self.name} is a thinking model, and used up its tokens before it "
                    "answered. Under `parameters` in GEC_JUDGES, turn its thinking off or raise "
                    "`max_tokens`."
                )
            yield index, choice

    def _body(
        self, prompt: Prompt, max_tokens: int, response_format: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        body = {
            "model": self._config.model,
            "messages": prompt.messages,
            "temperature": 0,
            "max_tokens": max_tokens,
            "response_format": response_format if self._config.structured_output else None,
            **self._config.parameters,
        }
        return {name: value for name, value in body.items() if value is not None}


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
    return [float(v) if v in SCALE and not isinstance(v, bool) else math.nan for v in values]


def _only_thought(choice: dict[str, Any]) -> bool:
    """Servers put a model's thoughts in the content, in a field of their own, or nowhere."""
    message = choice.get("message")
    if not isinstance(message, dict) or message.get("refusal"):
        return False
    answer, ending = _content(choice).strip(), choice.get("finish_reason")
    if answer or ending == "content_filter":
        return answer.startswith("<think>")
    return ending == "length" or bool(message.get("reasoning_content") or message.get("reasoning"))


def _content(choice: dict[str, Any]) -> str:
    message = choice.get("message")
    if not isinstance(message, dict) or choice.get("finish_reason") == "content_filter":
        return ""
    content = message.get("content")
    if message.get("refusal") or not isinstance(content, str):
        return ""
    return _THOUGHTS.sub("", content)


def _format(keys: Sequence[str]) -> dict[str, Any]:
    schema = {
        "type": "object",
        "properties": {key: {"type": "integer", "enum": list(SCALE)} for key in keys},
        "required": list(keys),
        "additionalProperties": False,
    }
    return {
        "type": "json_schema",
        "json_schema": {"name": "rating", "schema": schema, "strict": True},
    }
