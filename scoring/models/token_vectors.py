"""BERT's vector for each word piece of a text, as BERTScore reads them."""

import torch
from transformers import AutoModel

from scoring.cache import Numbers
from scoring.models.packed import PackedModel
from scoring.models.pinned import PinnedModel
from scoring.models.runtime import computing


class TokenVectors(PackedModel):
    def __init__(self, model: PinnedModel, layer: int, device: torch.device) -> None:
        options = {"num_hidden_layers": layer, "add_pooling_layer": False}
        super().__init__(AutoModel, model.folder(), device, **options)

    @computing()
    def read(self, texts: list[str]) -> dict[str, Numbers]:
        """Of length 1, for a text's first 512 word pieces."""
        vectors: dict[str, Numbers] = {}
        for pack, states in self._passes(self._tokenizer(texts, truncation=True)):
            units = torch.nn.functional.normalize(states[-1]).cpu().numpy()
            vectors |= {texts[i]: units[own] for i, own in zip(pack.members, pack.own, strict=True)}
        return vectors
