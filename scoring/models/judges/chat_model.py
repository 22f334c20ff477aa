"""A transformers model that reads prompts: for the next digit, or to write a reply."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from jinja2 import TemplateError
from torch import Tensor
from transformers import AutoModelForCausalLM

from scoring.errors import ModelUnavailableError
from scoring.models.judges.base import SCALE, Prompt
from scoring.models.packed import load_packed, make_packs

_REPLIES_AT_ONCE = 16


class ChatModel:
    def __init__(self, folder: Path, device: torch.device) -> None:
        self._device = device
        self._model, self._tokenizer = load_packed(AutoModelForCausalLM, folder, device)
        self._context = getattr(self._model.config, "max_position_embeddings", 2048)
        endings = [self._encode(f'{{"score": {digit}') for digit in SCALE]
        self._digits = [tokens[-1] for tokens in endings]
        if len(set(self._digits)) < len(SCALE) or len({tuple(t[:-1]) for t in endings}) > 1:
            raise ModelUnavailableError(f"The model in {folder} has no token for each digit.")
        self._can_pack = self._packing_is_exact()

    def expected_scores(self, questions: Sequence[tuple[Prompt, str]]) -> list[float]:
        """For each (prompt, key): the mean of the digit that would follow `{"key": ` in the reply.

        NaN where the prompt is longer than the model can read.
        """
        # The digit is cut off again: tokenizers differ on whether the space goes with it.
        contexts = [self._encode(f'{self._render(p)}{{"{key}": 1')[:-1] for p, key in questions]
        readable = [i for i, tokens in enumerate(contexts) if len(tokens) < self._context]
        groups = [readable] if self._can_pack else [[i] for i in readable]
        scores = torch.full((len(contexts),), torch.nan)
        for group in filter(None, groups):
            chances = self._digit_logits([contexts[i] for i in group]).softmax(dim=-1)
            scores[group] = chances @ torch.tensor(SCALE, dtype=chances.dtype)
        return scores.tolist()

    def replies(self, prompts: Sequence[Prompt], max_tokens: int) -> Iterator[tuple[int, str]]:
        """Greedy replies; empty where the prompt leaves no room for one."""
        contexts = [self._encode(self._render(prompt)) for prompt in prompts]
        fitting = [i for i, c in enumerate(contexts) if len(c) + max_tokens <= self._context]
        yield from ((i, "") for i in sorted(set(range(len(prompts))).difference(fitting)))
        for start in range(0, len(fitting), _REPLIES_AT_ONCE):
            batch = fitting[start : start + _REPLIES_AT_ONCE]
            texts = self._generate([contexts[i] for i in batch], max_tokens)
            yield from zip(batch, texts, strict=True)

    @torch.inference_mode()
    def _digit_logits(self, contexts: Sequence[Sequence[int]]) -> Tensor:
        """A pack holds the prefix that its prompts share once, and only last tokens get logits."""
        logits = torch.empty(len(contexts), len(SCALE))
        for pack in make_packs(contexts, causal=True):
            last = torch.tensor([path[-1] for path in pack.paths], device=self._device)
            output = self._model(**pack.inputs(self._device), logits_to_keep=last)
            logits[pack.members] = output.logits[0][:, self._digits].cpu()
        return logits

    def _packing_is_exact(self) -> bool:
        """Recurrent and convolutional layers would carry one entry's text into the next's score."""
        first, second = self._encode("One line ends"), self._encode("One line starts here")
        apart = torch.cat([self._digit_logits([first]), self._digit_logits([second])])
        return torch.allclose(self._digit_logits([first, second]), apart, atol=1e-2)

    @torch.inference_mode()
    def _generate(self, contexts: list[list[int]], max_tokens: int) -> list[str]:
        padding = self._tokenizer.eos_token_id
        width = max(map(len, contexts))
        tokens = [[padding] * (width - len(context)) + context for context in contexts]
        mask = [[0] * (width - len(context)) + [1] * len(context) for context in contexts]
        self._model.set_attn_implementation("sdpa")
        try:
            output = self._model.generate(
                torch.tensor(tokens, device=self._device),
                attention_mask=torch.tensor(mask, device=self._device),
                max_new_tokens=max_tokens,
                do_sample=False,
                use_cache=True,
                pad_token_id=padding,
            )
        finally:
            self._model.set_attn_implementation("packed")
        return list(self._tokenizer.batch_decode(output[:, width:], skip_special_tokens=True))

    def _render(self, prompt: Prompt) -> str:
        whole = f"{prompt.instructions}\n\n{prompt.material}"
        if not self._tokenizer.chat_template:
            return f"{self._tokenizer.bos_token or ''}{whole}\n\n"
        try:
            return self._apply_template(prompt.messages)
        except TemplateError:  # Some templates have no system turn.
            return self._apply_template([{"role": "user", "content": whole}])

    def _apply_template(self, messages: list[dict[str, str]]) -> str:
        return str(
            self._tokenizer.apply_chat_template(
                messages,
                tokenize=False,
                add_generation_prompt=True,
                enable_thinking=False,
                # Llama's template would otherwise put today's date into every score.
                date_string="1 January 2025",
            )
        )

    def _encode(self, text: str) -> list[int]:
        """The template's markers become control tokens. Quoting keeps them out of other text."""
        encoded = self._tokenizer(text, add_special_tokens=False, split_special_tokens=False)
        return list(encoded["input_ids"])
