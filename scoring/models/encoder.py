"""The one frozen BERT pass that serves SE and all the refit heads."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel

from scoring.cache import Numbers
from scoring.models.heads import LAYERS, MAX_TOKENS
from scoring.models.packed import load_packed, make_packs
from scoring.models.pinned import BERT

_REMEMBERED_SOURCES = 20_000


class Encoder:
    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._model, self._tokenizer = load_packed(
            AutoModel, BERT.folder(), device, add_pooling_layer=False
        )
        self._latest: dict[str, Numbers] = {}
        self._sources: dict[str, Numbers] = {}

    def pool(self, texts: Sequence[str]) -> Numbers:
        """(texts, LAYERS, width): each layer's mean over the tokens, special ones included.

        The latest call is remembered, so that a second metric on the same lines costs nothing.
        """
        known = {text: self._latest[text] for text in texts if text in self._latest}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, self._run(new), strict=True))
            self._latest = known
        return np.stack([known[text] for text in texts])

    def pool_pairs(
        self, sources: Sequence[str], hypotheses: Sequence[str]
    ) -> tuple[Numbers, Numbers]:
        """The sources' last layer, which is kept for the next entry, and the hypotheses' layers."""
        if len(self._sources) > _REMEMBERED_SOURCES:
            self._sources.clear()
        new = [source for source in dict.fromkeys(sources) if source not in self._sources]
        pooled = self.pool([*new, *hypotheses])
        self._sources.update({source: pooled[i, -1].copy() for i, source in enumerate(new)})
        return np.stack([self._sources[source] for source in sources]), pooled[len(new) :]

    def remember_sources(self, sources: Sequence[str]) -> None:
        if new := [source for source in sources if source not in self._sources]:
            self.pool_pairs(new, new)

    @torch.inference_mode()
    def _run(self, texts: list[str]) -> Numbers:
        sequences = self._tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
        pooled = np.empty((len(texts), len(LAYERS), self._model.config.hidden_size), np.float32)
        for pack in make_packs(sequences, causal=False):
            inputs = pack.inputs(self._device)
            states = self._model(
                **inputs,
                token_type_ids=torch.zeros_like(inputs["input_ids"]),
                output_hidden_states=True,
            ).hidden_states
            layers = torch.stack([states[layer][0] for layer in LAYERS], dim=1)
            means = torch.stack([layers[own].mean(dim=0) for own in pack.own])
            pooled[pack.members] = means.cpu().numpy()
        return pooled
