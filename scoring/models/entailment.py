"""The meaning check's model: does one sentence follow from another?

It is a DeBERTa, whose attention transformers does not let us replace. So its layers are called
here, on packed sequences, with the relative positions projected once and not in every batch.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AutoModelForSequenceClassification

from scoring.cache import Numbers
from scoring.models.onednn import in_bfloat16
from scoring.models.packed import Pack, make_packs
from scoring.models.pinned import NLI, NLI_TOKENS
from scoring.models.runtime import computing, load_model

# A rough probability in this range is computed again, so that float32 makes every close decision.
_UNSURE = (0.25, 0.75)


class Entailment:
    @computing()
    def __init__(self, device: torch.device, rough: bool) -> None:
        self._device, self._is_rough = device, rough
        self._model, self._tokenizer = load_model(
            AutoModelForSequenceClassification, NLI.folder(), device, rough=rough
        )
        encoder = self._model.deberta.encoder
        distances = encoder.get_rel_embedding()
        self._layers = [_Layer(layer, distances) for layer in encoder.layer]
        offsets = encoder.get_rel_pos(torch.empty(1, NLI_TOKENS, 1, device=device))[0]
        self._distances = (offsets + len(distances) // 2).clamp(0, len(distances) - 1)

    def probabilities(self, pairs: Sequence[tuple[str, str]]) -> Numbers:
        """For each (premise, conclusion), the probability that the first entails the second."""
        premises, conclusions = map(list, zip(*pairs, strict=True))
        encoded = self._tokenizer(premises, conclusions, truncation=True, max_length=NLI_TOKENS)
        sequences = encoded["input_ids"]
        with in_bfloat16():
            found = self._run(sequences)
        if self._is_rough:
            unsure = np.flatnonzero((found > _UNSURE[0]) & (found < _UNSURE[1]))
            found[unsure] = self._run([sequences[i] for i in unsure])
        return found

    @computing()
    def _run(self, sequences: Sequence[Sequence[int]]) -> Numbers:
        found = np.empty(len(sequences), np.float32)
        for pack in make_packs(sequences, causal=False):
            # This model has no absolute positions, so the embeddings need only the tokens.
            embeddings = self._model.deberta.embeddings
            tokens = torch.tensor(pack.tokens, device=self._device)
            states = embeddings.LayerNorm(embeddings.word_embeddings(tokens))
            for layer in self._layers:
                states = layer(states, pack, self._distances, is_last=layer is self._layers[-1])
            logits = self._model.classifier(self._model.pooler(states.unsqueeze(1)))
            entailed = logits.softmax(dim=-1)[:, self._model.config.label2id["entailment"]]
            found[pack.members] = entailed.cpu().numpy()
        return found


class _Layer:
    def __init__(self, layer: Any, distances: Tensor) -> None:
        self._layer, self._attention = layer, layer.attention.self
        self._distance_queries = self._by_head(self._attention.query_proj(distances))
        self._distance_keys = self._by_head(self._attention.key_proj(distances))

    def __call__(self, states: Tensor, pack: Pack, distances: Tensor, *, is_last: bool) -> Tensor:
        """Of the last layer, only each sequence's first token is needed."""
        key, value = self._attention.key_proj(states), self._attention.value_proj(states)
        asking = pack.own
        if is_last:
            states = states[[own.start for own in pack.own]]
            asking = [slice(i, i + 1) for i in range(len(states))]
        query, key, value = map(self._by_head, (self._attention.query_proj(states), key, value))
        attended = torch.cat(
            [
                self._attend(query[:, rows], key[:, own], value[:, own], distances)
                for rows, own in zip(asking, pack.own, strict=True)
            ]
        )
        states = self._layer.attention.output(attended, states)
        result: Tensor = self._layer.output(self._layer.intermediate(states), states)
        return result

    def _attend(self, query: Tensor, key: Tensor, value: Tensor, distances: Tensor) -> Tensor:
        """Content to content, content to distance, and distance to content."""
        (heads, count, width), length = query.shape, key.shape[1]
        near = slice(int(distances[0, length - 1]), int(distances[count - 1, 0]) + 1)
        index = (distances[:count, :length] - near.start).expand(heads, -1, -1)
        bias = (query @ self._distance_keys[:, near].mT).gather(-1, index)
        bias += (self._distance_queries[:, near] @ key.mT).gather(-2, index)
        scale = (3 * width) ** -0.5
        attended = scaled_dot_product_attention(
            query[None], key[None], value[None], attn_mask=(bias * scale)[None], scale=scale
        )
        return attended[0].transpose(0, 1).flatten(1)

    def _by_head(self, rows: Tensor) -> Tensor:
        return rows.view(len(rows), self._attention.num_attention_heads, -1).transpose(0, 1)
