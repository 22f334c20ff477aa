"""A judge that runs in this process, on transformers."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from scoring.errors import ModelUnavailableError
from scoring.models.judges.base import CallBudget, Judge, Prompt
from scoring.models.judges.config import DEFAULT_MODEL, DEFAULT_REVISION, JudgeConfig
from scoring.models.pinned import download_sharded

if TYPE_CHECKING:
    import torch

    from scoring.models.judges.chat_model import ChatModel
    from scoring.models.judges.encoder_decoder import EncoderDecoderModel

_SAMPLED_BLOCKS = 64
_BLOCK_BYTES = 1 << 16


class LocalJudge(Judge):
    """Its score is the expected value over the five digits, so it is seldom a whole number."""

    def __init__(self, config: JudgeConfig, device: Callable[[], "torch.device"]) -> None:
        self.name = config.name
        self._device, self._is_structured = device, config.structured_output
        identity, self._folder = _locate(config.model)
        self.signature = f"{identity}+digit-logits"

    @property
    def keeps_to_patterns(self) -> bool:
        """A text-to-text model's vocabulary has no line break."""
        return self._is_structured and not self._is_text_to_text

    def rate(
        self, prompts: Sequence[Prompt], budget: CallBudget | None = None
    ) -> Iterator[tuple[int, list[float]]]:
        if prompts:
            questions = [(prompt, key) for prompt in prompts for key in prompt.keys]
            scores = iter(self._model.expected_scores(questions))
            yield from enumerate(list(islice(scores, len(prompt.keys))) for prompt in prompts)

    def answer(self, prompts: Sequence[Prompt], max_tokens: int) -> Iterator[tuple[int, str]]:
        if prompts:
            if not self.keeps_to_patterns:
                prompts = [replace(prompt, pattern=None) for prompt in prompts]
            yield from self._model.replies(prompts, max_tokens)

    @cached_property
    def _model(self) -> "ChatModel | EncoderDecoderModel":
        from scoring.models.judges.chat_model import ChatModel
        from scoring.models.judges.encoder_decoder import EncoderDecoderModel

        kind = EncoderDecoderModel if self._is_text_to_text else ChatModel
        return kind(self._folder(), self._device())

    @cached_property
    def _is_text_to_text(self) -> bool:
        from transformers import AutoConfig

        try:
            config = AutoConfig.from_pretrained(self._folder(), trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise ModelUnavailableError(f"Could not load the judge {self.name}: {error}") from error
        return bool(config.is_encoder_decoder)


def _locate(model: str) -> tuple[str, Callable[[], Path]]:
    """What names the weights, and how to get them. A pinned model is fetched only when it runs."""
    if (folder := Path(model).expanduser()).is_dir():
        return f"files-{_fingerprint(folder)}", lambda: folder
    repo, _, revision = model.partition("@")
    if repo.startswith((".", "/", "~")) or repo.count("/") != 1:
        raise ModelUnavailableError(
            f"The judge {model!r} is neither a folder nor a Hub repo (owner/name). "
            "For a model behind an endpoint, give its url too."
        )
    if repo == DEFAULT_MODEL:
        revision = revision or DEFAULT_REVISION
    if not re.fullmatch(r"[0-9a-f]{40}", revision):
        revision = download_sharded(repo, revision or None).name
    return f"{repo}@{revision[:8]}", lambda: download_sharded(repo, revision)


def _fingerprint(folder: Path) -> str:
    """Samples the weights evenly, since hashing a large model whole would take minutes."""
    weights = sorted(folder.glob("*.safetensors"))
    if not weights:
        raise ModelUnavailableError(f"The judge's folder {folder} holds no .safetensors file.")
    digest = hashlib.sha256()
    for path in sorted([*folder.glob("*config.json"), *folder.glob("*.jinja")]):
        digest.update(path.read_bytes())
    for path in weights:
        with path.open("rb") as file:
            for block in range(_SAMPLED_BLOCKS):
                file.seek(path.stat().st_size * block // _SAMPLED_BLOCKS)
                digest.update(file.read(_BLOCK_BYTES))
    return digest.hexdigest()[:8]
