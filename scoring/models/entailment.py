"""The meaning check's model: does one sentence follow from another?

It is a DeBERTa, whose attention transformers does not let us replace. So its layers are called
here, on packed sequences, with the relative positions projected once and not in every batch.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AutoModelForSequenceClassification

from scoring.cache import Numbers
from scoring.models.packed import ALL, Pack, Span, make_packs
from scoring.models.pinned import NLI, NLI_TOKENS
from scoring.models.products import Int8, roughly
from scoring.models.runtime import computing, load_model

# A rough probability in this range is computed again, so that float32 makes every close decision.
_UNSURE = (0.1, 0.9)


class _Reach(NamedTuple):
    """A span, the distances that occur in it, and which of them lies between each two tokens."""

    span: Span
    near: slice
    distances: Tensor


class Entailment:
    @computing()
    def __init__(self, device: torch.device, rough: bool) -> None:
        self._device, self._is_rough = device, rough
        self._model, self._tokenizer = load_model(
            AutoModelForSequenceClassification, NLI.folder(), device, rough=Int8 if rough else None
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
        found = self._run(sequences, rough=True)
        if self._is_rough:
            unsure = np.flatnonzero((found > _UNSURE[0]) & (found < _UNSURE[1]))
            found[unsure] = self._run([sequences[i] for i in unsure], rough=False)
        return found

    @computing()
    def _run(self, sequences: Sequence[Sequence[int]], *, rough: bool) -> Numbers:
        found = np.empty(len(sequences), np.float32)
        for pack in make_packs(sequences, causal=False):
            with roughly(rough):
                states = self._first_states(pack)
            logits = self._model.classifier(self._model.pooler(states.unsqueeze(1)))
            entailed = logits.softmax(dim=-1)[:, self._model.config.label2id["entailment"]]
            found[pack.members] = entailed.cpu().numpy()
        return found

    def _first_states(self, pack: Pack) -> Tensor:
        """The last layer at each sequence's first token, which is all that the classifier reads."""
        tokens, positions = torch.tensor([pack.tokens, pack.positions], device=self._device)
        # This model has no absolute positions, so the embeddings need only the tokens.
        embeddings = self._model.deberta.embeddings
        states = embeddings.LayerNorm(embeddings.word_embeddings(tokens))
        reaches = [self._reach(span, positions, positions) for span in pack.spans(self._device)]
        for layer in self._layers[:-1]:
            states = layer(states, states, reaches)
        firsts = [own.start for own in pack.own]
        span = Span(ALL, ALL, pack.mask(self._device)[firsts])
        reaches = [self._reach(span, positions[firsts], positions)]
        return self._layers[-1](states[firsts], states, reaches)

    def _reach(self, span: Span, asking: Tensor, asked: Tensor) -> _Reach:
        distances = self._distances[asking[span.queries]][:, asked[span.keys]]
        least, most = map(int, distances.aminmax())
        return _Reach(span, slice(least, most + 1), distances - least)


class _Layer:
    def __init__(self, layer: Any, distances: Tensor) -> None:
        self._layer, self._attention = layer, layer.attention.self
        self._scale = (3 * self._attention.attention_head_size) ** -0.5
        self._distance_queries = self._by_head(self._attention.query_proj(distances)) * self._scale
        self._distance_keys = self._by_head(self._attention.key_proj(distances)) * self._scale

    def __call__(self, asking: Tensor, states: Tensor, reaches: Sequence[_Reach]) -> Tensor:
        query = self._by_head(self._attention.query_proj(asking))
        key = self._by_head(self._attention.key_proj(states))
        value = self._by_head(self._attention.value_proj(states))
        attended = torch.cat([self._attend(query, key, value, reach) for reach in reaches])
        states = self._layer.attention.output(attended, asking)
        result: Tensor = self._layer.output(self._layer.intermediate(states), states)
        return result

    def _attend(self, query: Tensor, key: Tensor, value: Tensor, reach: _Reach) -> Tensor:
        """Content to content, content to distance, and distance to content."""
        (queries, keys, mask), near, distances = reach
        query, key, value = query[:, queries], key[:, keys], value[:, keys]
        index = distances.expand(len(query), -1, -1)
        bias = (query @ self._distance_keys[:, near].mT).gather(-1, index)
        bias += (self._distance_queries[:, near] @ key.mT).gather(-2, index)
        if mask is not None:
            bias += mask
        attended = scaled_dot_product_attention(
            query[None], key[None], value[None], attn_mask=bias[None], scale=self._scale
        )
        return attended[0].transpose(0, 1).flatten(1)

    def _by_head(self, rows: Tensor) -> Tensor:
        return rows.view(len(rows), self._attention.num_attention_heads, -1).transpose(0, 1)
