"""A judge that runs in this process, on transformers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from scoring.errors import ModelUnavailableError
from scoring.models.judges.base import DECODING, CallBudget, Judge, Prompt
from scoring.models.judges.config import DEFAULT_MODEL, DEFAULT_REVISION, JudgeConfig
from scoring.models.pinned import SAFETENSORS, files_digest, locate

if TYPE_CHECKING:
    import torch

    from scoring.models.judges.chat_model import ChatModel


class LocalJudge(Judge):
    """Its score is the expected value over the five digits, so it is seldom a whole number."""

    decoding = str(DECODING)

    def __init__(self, config: JudgeConfig, device: Callable[[], "torch.device"]) -> None:
        self.name = config.name
        self._device, self._is_structured = device, config.structured_output
        pin = f"@{DEFAULT_REVISION}" if config.model == DEFAULT_MODEL else ""
        self._files = files = locate(config.model + pin, SAFETENSORS)
        identity = f"files-{files_digest(files)}" if isinstance(files, Path) else files
        self.signature = f"{identity}+digit-logits"

    @property
    def keeps_to_patterns(self) -> bool:
        return self._is_structured and self._model.keeps_to_patterns

    def rate(
        self, prompts: Sequence[Prompt], budget: CallBudget | None = None
    ) -> Iterator[tuple[int, list[float]]]:
        questions = [(prompt, key) for prompt in prompts for key in prompt.keys]
        scores = iter(self._model.expected_scores(questions))
        return enumerate(list(islice(scores, len(prompt.keys))) for prompt in prompts)

    def answer(self, prompts: Sequence[Prompt], max_tokens: int) -> Iterator[tuple[int, str]]:
        if not self.keeps_to_patterns:
            prompts = [replace(prompt, pattern=None) for prompt in prompts]
        return self._model.replies(prompts, max_tokens)

    @cached_property
    def _model(self) -> "ChatModel":
        folder = self._files if isinstance(self._files, Path) else self._files.folder()
        return _load(folder, self._device(), self.signature)


# Judges are large, so a process that tries one after another keeps only the latest.
@lru_cache(maxsize=3)
def _load(folder: Path, device: "torch.device", signature: str) -> "ChatModel":
    from transformers import AutoConfig

    from scoring.models.judges.chat_model import ChatModel, TextToTextModel

    try:
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise ModelUnavailableError(f"Could not load the model in {folder}: {error}") from error
    return (TextToTextModel if config.is_encoder_decoder else ChatModel)(folder, device)
