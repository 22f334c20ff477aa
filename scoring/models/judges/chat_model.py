"""A transformers model that reads prompts: for the next digit, or to write a reply."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import torch
from jinja2 import TemplateError
from torch import Tensor
from transformers import AutoModelForCausalLM

from scoring.errors import ModelUnavailableError
from scoring.heap import release_freed_memory
from scoring.models.judges.base import SCALE, Prompt
from scoring.models.judges.writer import Reply, Writer
from scoring.models.packed import Memory, Pack, load_packed, make_packs

# Each step reads all the weights, so it should serve many replies.
_REPLIES_AT_ONCE = 64
_MEMORY_BYTES = 3e9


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
        replies = [self._writer.begin(prompts[i].pattern, max_tokens) for i in fitting]
        window = getattr(self._model.config.get_text_config(), "sliding_window", None)
        is_cut = window and any(len(contexts[i]) + max_tokens > window for i in fitting)
        write = self._write_packed if self._can_pack and not is_cut else self._write_apart
        for done in write([contexts[i] for i in fitting], replies):
            text = self._tokenizer.decode(replies[done].tokens, skip_special_tokens=True)
            yield fitting[done], text

    @torch.inference_mode()
    def _digit_logits(self, contexts: Sequence[Sequence[int]]) -> Tensor:
        """A pack holds the prefix that its prompts share once, and only last tokens get logits."""
        logits = torch.empty(len(contexts), len(SCALE))
        for pack in make_packs(contexts, causal=True):
            logits[pack.members] = self._last_logits(pack)[:, self._digits].cpu()
        return logits

    def _last_logits(self, pack: Pack, **more: Memory) -> Tensor:
        last = torch.tensor([path[-1] for path in pack.paths], device=self._device)
        output = self._model(**pack.inputs(self._device), **more, logits_to_keep=last)
        logits: Tensor = output.logits[0]
        return logits

    def _packing_is_exact(self) -> bool:
        """Recurrent and convolutional layers would carry one entry's text into the next's score."""
        first, second = self._encode("One line ends"), self._encode("One line starts here")
        apart = torch.cat([self._digit_logits([first]), self._digit_logits([second])])
        return torch.allclose(self._digit_logits([first, second]), apart, atol=1e-2)

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self._model, self._tokenizer)

    @torch.inference_mode()
    def _write_packed(self, contexts: list[list[int]], replies: list[Reply]) -> Iterator[int]:
        """Gives each reply's index as it ends. New prompts take the places of those that have."""
        prompts = make_packs(contexts, causal=True)
        memory = Memory(max((reply.max_tokens for reply in replies), default=0))
        latest: dict[int, int] = {}
        while True:
            has_room = len(latest) < _REPLIES_AT_ONCE and memory.bytes < _MEMORY_BYTES
            pack = (has_room and next(prompts, None)) or memory.next_pack(latest)
            if not pack.members:
                return
            logits = self._last_logits(pack, memory=memory)
            for member, row in zip(pack.members, logits, strict=True):
                latest[member] = replies[member].add(row)
                if replies[member].has_ended:
                    del latest[member]
                    memory.forget(member)
                    release_freed_memory()
                    yield member

    @torch.inference_mode()
    def _write_apart(self, contexts: list[list[int]], replies: list[Reply]) -> Iterator[int]:
        for index, (context, reply) in enumerate(zip(contexts, replies, strict=True)):
            self._model.set_attn_implementation("sdpa")
            try:
                self._model.generate(
                    torch.tensor([context], device=self._device),
                    attention_mask=torch.ones(1, len(context), dtype=torch.long).to(self._device),
                    logits_processor=[reply.steer],
                    eos_token_id=list(reply.endings),
                    num_beams=1,
                    repetition_penalty=1.0,
                    max_new_tokens=reply.max_tokens,
                    do_sample=False,
                    use_cache=True,
                )
            finally:
                self._model.set_attn_implementation("packed")
            yield index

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
