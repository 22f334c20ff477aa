"""GPT-2 perplexity, as Scribendi reads it."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModel

from scoring.cache import Numbers
from scoring.models.packed import Pack, PackedModel
from scoring.models.pinned import GPT2
from scoring.models.products import Int8, Linear, cancel_rounding, roughly
from scoring.models.runtime import computing

# A pack's logits for the whole vocabulary would take 150 MB.
_WORDS_AT_ONCE = 4096


class LanguageModel(PackedModel):
    @computing()
    def __init__(self, device: torch.device, rough: bool) -> None:
        product = Int8 if rough else None
        # The same function as GPT-2's own "gelu_new", in one kernel where that takes eight.
        options = {"activation_function": "gelu_pytorch_tanh"}
        super().__init__(AutoModel, GPT2.folder(), device, rough=product, **options)
        # GPT-2's logits lie near -100, where rounding would swamp them. Centring moves them all
        # alike, which changes no probability.
        embeddings = self._model.wte.weight
        self._centre = embeddings.mean(dim=0)
        blocks = (embeddings - self._centre).split(_WORDS_AT_ONCE)
        self._outputs = [Linear(block, None, product) for block in blocks]
        if rough:
            cancel_rounding(self.log_perplexities, self._model, *self._outputs)

    @computing()
    def log_perplexities(self, texts: Sequence[str], *, rough: bool = False) -> Numbers:
        """Each text's mean token loss after the BOS token; infinite for a text with no tokens."""
        limit = self._model.config.n_positions - 1
        targets = self._tokenizer(list(texts), truncation=True, max_length=limit)["input_ids"]
        contexts = [[self._tokenizer.bos_token_id, *tokens[:-1]] for tokens in targets]
        result = np.empty(len(texts), np.float32)
        with roughly(rough):
            for pack, states in self._passes({"input_ids": contexts}, causal=True):
                result[pack.members] = self._mean_losses(pack, states[-1], targets)
        return result

    def _mean_losses(self, pack: Pack, states: Tensor, targets: list[list[int]]) -> list[float]:
        by_block = [output(states).logsumexp(dim=-1) for output in self._outputs]
        normalisers = torch.stack(by_block).logsumexp(dim=0)
        wanted = [targets[member] for member in pack.members]
        slots = [s for path, w in zip(pack.paths, wanted, strict=True) for s in path[: len(w)]]
        # The output layer is tied to the embeddings, so one logit is one dot product.
        embeddings = self._model.wte.weight[[token for w in wanted for token in w]] - self._centre
        losses = normalisers[slots] - (states[slots] * embeddings).sum(dim=-1)
        by_member = losses.cpu().double().split([len(tokens) for tokens in wanted])
        return [own.mean().item() if len(own) else np.inf for own in by_member]
