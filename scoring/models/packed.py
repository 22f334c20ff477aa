"""Running a transformers model on many sequences at once with no padding.

The sequences are laid end to end as one row, so the matrix products, which are nearly all of the
work, see only real tokens. Attention stays within each sequence. For a causal model, a prefix that
several sequences share is laid down once.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from scoring.models.products import PACK_TOKENS

PACKED: dict[str, Any] = {"attn_implementation": "packed", "use_cache": False}
"""How to load a model that takes `Pack.inputs`."""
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

    def inputs(self, device: torch.device) -> dict[str, Any]:
        tokens = torch.tensor([self.tokens], device=device)
        return {
            "input_ids": tokens,
            "token_type_ids": None if self.causal else torch.zeros_like(tokens),
            "position_ids": torch.tensor([self.positions], device=device),
            "spans": self.spans(device),
        }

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
        pack.add(member, sequences[member], _shared(previous, sequences[member]) if causal else 0)
        previous = sequences[member]
    if pack.members:
        yield pack


def _shared(first: Sequence[int], second: Sequence[int]) -> int:
    """Never all of the second, so that every sequence has a token of its own."""
    pairs = enumerate(zip(first, second[:-1], strict=False))
    return next((i for i, (a, b) in pairs if a != b), min(len(first), len(second) - 1))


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
