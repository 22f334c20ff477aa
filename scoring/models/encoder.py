"""The one frozen BERT pass that serves SE and all the refit heads."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel

from scoring.cache import Numbers
from scoring.models.heads import LAYERS, MAX_TOKENS
from scoring.models.packed import PackedModel
from scoring.models.pinned import BERT
from scoring.models.products import Bfloat16, cancel_rounding, roughly
from scoring.models.runtime import computing


class Encoder(PackedModel):
    def __init__(self, device: torch.device, rough: bool) -> None:
        product = Bfloat16 if rough else None
        super().__init__(AutoModel, BERT.folder(), device, rough=product, add_pooling_layer=False)
        self._is_rough = rough
        self._latest: dict[str, Numbers] = {}
        self._latest_is_rough = False
        if rough:
            cancel_rounding(self._run, self._model)

    def pool(self, texts: Sequence[str], *, rough: bool = False, remember: bool = True) -> Numbers:
        """(texts, LAYERS, width): each layer's mean over the tokens, special ones included.

        The latest call is remembered, so that a second metric on the same lines costs nothing.
        A `rough` result may be good to three digits only.
        """
        rough = rough and self._is_rough
        usable = self._latest if rough or not self._latest_is_rough else {}
        known = {text: usable[text] for text in texts if text in usable}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            with roughly(rough):
                known.update(zip(new, self._run(new), strict=True))
            if remember:
                self._latest, self._latest_is_rough = known, rough
        return np.stack([known[text] for text in texts])

    @computing()
    def _run(self, texts: list[str]) -> Numbers:
        encoded = self._tokenizer(texts, truncation=True, max_length=MAX_TOKENS)
        pooled = np.empty((len(texts), len(LAYERS), self._model.config.hidden_size), np.float32)
        for pack, states in self._passes(encoded):
            layers = torch.stack([states[layer] for layer in LAYERS], dim=1)
            means = torch.stack([layers[own].mean(dim=0) for own in pack.own])
            pooled[pack.members] = means.cpu().numpy()
        return pooled
