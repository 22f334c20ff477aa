"""Running a transformers model on many sequences at once with no padding.

The sequences are laid end to end as one row, so the matrix products, which are nearly all of the
work, see only real tokens. Attention stays within each sequence. For a causal model, a prefix that
several sequences share is laid down once.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from rapidfuzz.distance import Prefix
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from scoring.models.products import PACK_TOKENS
from scoring.models.runtime import load_model

ALL = slice(None)


class Span(NamedTuple):
    """The slots of one call to attention."""

    queries: slice
    keys: slice | Tensor
    mask: Tensor | None = None


@dataclass
class Pack:
    causal: bool
    members: list[int] = field(default_factory=list)
    """Which of the caller's sequences are in this pack."""
    paths: list[list[int]] = field(default_factory=list)
    """For each member, the slots that hold its tokens."""
    own: list[slice] = field(default_factory=list)
    """For each member, the slots that it added: all of its path but a shared prefix."""
    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)

    def add(self, member: int, sequence: Sequence[int], shared: int) -> None:
        start = len(self.tokens)
        self.tokens += sequence[shared:]
        self.positions += range(shared, len(sequence))
        prefix = self.paths[-1][:shared] if shared else []
        self.members.append(member)
        self.paths.append([*prefix, *range(start, len(self.tokens))])
        self.own.append(slice(start, len(self.tokens)))

    def spans(self, device: torch.device) -> list[Span]:
        if attends_at_once(device):
            return [Span(ALL, ALL, self.mask(device))]
        if not self.causal:
            return [Span(own, own) for own in self.own]
        mask, paths = self.mask(device), (torch.tensor(x, device=device) for x in self.paths)
        return [Span(own, path, mask[own, path]) for own, path in zip(self.own, paths, strict=True)]

    def mask(self, device: torch.device) -> Tensor:
        """0 where the row's slot may see the column's, and minus infinity elsewhere."""
        sees = np.zeros((len(self.tokens),) * 2, bool)
        for own, path in zip(self.own, self.paths, strict=True):
            sees[own, path] = True
        seen = torch.tensor(sees, device=device)
        return torch.where(seen.tril() if self.causal else seen, 0, -torch.inf).float()


class PackedModel:
    """A transformers model and its tokenizer. `options` are those of `load_model`."""

    def __init__(self, auto_class: Any, folder: Path, device: torch.device, **options: Any) -> None:
        self._device = device
        self._model, self._tokenizer = load_model(
            auto_class, folder, device, attn_implementation="packed", use_cache=False, **options
        )

    def _passes(
        self, encoded: Mapping[str, Sequence[list[int]]], *, causal: bool = False
    ) -> Iterator[tuple[Pack, list[Tensor]]]:
        """Each pack of a tokenizer's output, with a row for each of its slots in each layer."""
        for pack in make_packs(encoded["input_ids"], causal=causal):
            rows = {"input_ids": pack.tokens, "position_ids": pack.positions}
            if segments := encoded.get("token_type_ids"):
                rows["token_type_ids"] = [x for member in pack.members for x in segments[member]]
            inputs = {name: torch.tensor([x], device=self._device) for name, x in rows.items()}
            spans = pack.spans(self._device)
            output = self._model.base_model(**inputs, spans=spans, output_hidden_states=True)
            yield pack, [states[0] for states in output.hidden_states]


def attends_at_once(device: torch.device) -> bool:
    """A GPU pays for each call, and a processor for each pair of tokens, masked or not."""
    return device.type != "cpu"


def make_packs(sequences: Sequence[Sequence[int]], *, causal: bool) -> Iterator[Pack]:
    pack = Pack(causal)
    previous: Sequence[int] = ()
    # In sorted order, the longest prefix shared with any earlier sequence is with the last one.
    for member in sorted(range(len(sequences)), key=lambda i: tuple(sequences[i])):
        if len(pack.tokens) >= PACK_TOKENS:
            yield pack
            pack, previous = Pack(causal), ()
        # Never all of it, so that every sequence has a token of its own.
        shared = Prefix.similarity(previous, sequences[member][:-1]) if causal else 0
        pack.add(member, sequences[member], shared)
        previous = sequences[member]
    if pack.members:
        yield pack


def _attend(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    spans: list[Span],
    scaling: float | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    attended = [
        scaled_dot_product_attention(
            query[:, :, queries], key[:, :, keys], value[:, :, keys], attn_mask=mask, scale=scaling
        ).transpose(1, 2)
        for queries, keys, mask in spans
    ]
    return torch.cat(attended, dim=1), None


AttentionInterface.register("packed", _attend)
