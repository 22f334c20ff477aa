"""GPT-2 perplexity, as Scribendi reads it."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForCausalLM

from scoring.cache import Numbers
from scoring.models.packed import Pack, load_packed, make_packs
from scoring.models.pinned import GPT2

# A row of logits is 200 kB.
_LOGIT_ROWS = 128


class LanguageModel:
    def __init__(self, device: torch.device) -> None:
        self._device = device
        # The same function as GPT-2's own "gelu_new", in one kernel where that takes eight.
        self._model, self._tokenizer = load_packed(
            AutoModelForCausalLM, GPT2.folder(), device, activation_function="gelu_pytorch_tanh"
        )

    @torch.inference_mode()
    def log_perplexities(self, texts: Sequence[str]) -> Numbers:
        """Each text's mean token loss after the BOS token; infinite for a text with no tokens."""
        limit = self._model.config.n_positions - 1
        targets = self._tokenizer(list(texts), truncation=True, max_length=limit)["input_ids"]
        contexts = [[self._tokenizer.bos_token_id, *tokens[:-1]] for tokens in targets]
        result = np.full(len(texts), np.inf, np.float32)
        for pack in make_packs(contexts, causal=True):
            for member, losses in zip(pack.members, self._losses(pack, targets), strict=True):
                if len(losses):
                    result[member] = losses.mean().item()
        return result

    def _losses(self, pack: Pack, targets: list[list[int]]) -> Sequence[Tensor]:
        states = self._model.transformer(**pack.inputs(self._device)).last_hidden_state[0]
        normalisers = torch.cat(
            [self._model.lm_head(rows).logsumexp(dim=-1) for rows in states.split(_LOGIT_ROWS)]
        )
        wanted = [targets[member] for member in pack.members]
        slots = [s for path, w in zip(pack.paths, wanted, strict=True) for s in path[: len(w)]]
        # The output layer is tied to the embeddings, so one logit is one dot product.
        embeddings = self._model.transformer.wte.weight[[token for w in wanted for token in w]]
        losses = normalisers[slots] - (states[slots] * embeddings).sum(dim=-1)
        return list(losses.cpu().double().split([len(tokens) for tokens in wanted]))
