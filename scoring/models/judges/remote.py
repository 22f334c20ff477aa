"""A judge behind an OpenAI-compatible endpoint."""

import json
import math
import re
from collections.abc import Iterator, Sequence

from pydantic import SecretStr

from scoring.cache import content_key
from scoring.errors import ModelUnavailableError
from scoring.models.judges.base import DECLINED, SCALE, CallBudget, Judge, Prompt
from scoring.models.judges.config import JudgeConfig
from scoring.models.judges.endpoint import Endpoint, Json

_RATING_TOKENS = 128
# Some chat templates open the thoughts in the prompt, so only the closing tag is sure to come.
_THOUGHTS = re.compile(r"\A.*?</think>", re.DOTALL)


class RemoteJudge(Judge):
    def __init__(self, config: JudgeConfig, key: SecretStr | None = None) -> None:
        self.name = config.name
        self.max_calls_per_entry = config.max_calls_per_entry
        self._config = config
        self._endpoint = Endpoint(config, key.get_secret_value().strip() if key else "")
        # One name can mean different weights at different hosts, but an address may be private.
        setup = json.dumps(
            [config.url, config.structured_output, config.parameters], sort_keys=True
        )
        self.signature = f"{config.model}+endpoint-{content_key(setup).hex()[:8]}"

    def rate(
        self, prompts: Sequence[Prompt], budget: CallBudget | None = None
    ) -> Iterator[tuple[int, list[float]]]:
        bodies = [self._body(prompt, _RATING_TOKENS, _format(prompt.keys)) for prompt in prompts]
        for index, choice in self._endpoint.complete(bodies, budget):
            text, keys = self._read(choice), prompts[index].keys
            if text == "":
                yield index, [math.nan] * len(keys)
            else:
                is_whole = choice.get("finish_reason") != "length"
                yield index, read_scores(text if text and is_whole else "", keys)

    def answer(self, prompts: Sequence[Prompt], max_tokens: int) -> Iterator[tuple[int, str]]:
        bodies = [self._body(prompt, max_tokens) for prompt in prompts]
        for index, choice in self._endpoint.complete(bodies, None):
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
