"""Running a transformers model on many sequences at once with no padding.

The sequences are laid end to end as one row, so the matrix products, which are nearly all of the
work, see only real tokens. Attention is then computed for each sequence apart. For a causal model,
a prefix that several sequences share is laid down once.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AutoTokenizer
from transformers.utils import logging

from scoring.errors import ModelUnavailableError
from scoring.models.onednn import has_onednn, use_onednn

# Enough rows to saturate a matrix product; more would only fall out of the processor's cache.
PACK_TOKENS = 1536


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
        """Keyword arguments for a model from `load_packed`."""
        return {
            "input_ids": torch.tensor([self.tokens], device=device),
            "position_ids": torch.tensor([self.positions], device=device),
            "spans": [
                self._span(*each, device)
                for each in zip(self.members, self.paths, self.own, strict=True)
            ],
        }

    def _span(self, member: int, path: list[int], own: slice, device: torch.device) -> "_Span":
        if not self.causal:
            return _Span(member, own, own, None)
        count = own.stop - own.start
        mask = torch.full((count, len(path)), -torch.inf, device=device)
        keys = torch.tensor(path, device=device)
        return _Span(member, own, keys, mask.triu(len(path) - count + 1))


@dataclass(frozen=True)
class _Span:
    member: int
    queries: slice
    keys: slice | Tensor
    mask: Tensor | None


class Memory:
    """The keys and values of sequences that go on in later packs.

    The cache of transformers is padded, and copied at every step, which is most of a step's time.
    """

    def __init__(self, most_added: int) -> None:
        self._most_added = most_added
        self._kept: defaultdict[int, dict[Hashable, tuple[Tensor, int]]] = defaultdict(dict)

    def next_pack(self, tokens: Mapping[int, int]) -> Pack:
        """One more token for each of these members."""
        pack = Pack(causal=False)
        for member, token in tokens.items():
            pack.add(member, [token], 0)
            _, pack.positions[-1] = next(iter(self._kept[member].values()))
        return pack

    def extend(self, member: int, name: Hashable, new: Tensor) -> Tensor:
        """All that the member has under this name: a layer's keys, or its values."""
        _, heads, count, width = new.shape
        if name not in self._kept[member]:
            self._kept[member][name] = new.new_empty(1, heads, count + self._most_added, width), 0
        kept, start = self._kept[member][name]
        kept[:, :, start : start + count] = new
        self._kept[member][name] = kept, start + count
        return kept[:, :, : start + count]

    @property
    def bytes(self) -> int:
        return sum(kept.nbytes for member in self._kept.values() for kept, _ in member.values())

    def forget(self, member: int) -> None:
        del self._kept[member]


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
    spans: list[_Span],
    memory: Memory | None = None,
    scaling: float | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    key, value = key.transpose(1, 2), value.transpose(1, 2)
    attended = []
    for span in spans:
        queries = query[:, :, span.queries]
        keys, values = key[:, span.keys].transpose(1, 2), value[:, span.keys].transpose(1, 2)
        if memory:
            keys = memory.extend(span.member, (module, "keys"), keys)
            values = memory.extend(span.member, (module, "values"), values)
        _refuse_other_attention(keys.shape[2], options)
        shape = queries.shape
        if shape[2] == 1:  # Heads that share their keys then read them once.
            queries = queries.reshape(1, keys.shape[1], -1, shape[3])
        found = scaled_dot_product_attention(
            queries,
            keys,
            values,
            attn_mask=span.mask,
            scale=scaling,
            enable_gqa=queries.shape[1] != keys.shape[1],
        )
        attended.append(found.reshape(*shape[:3], -1).transpose(1, 2))
    return torch.cat(attended, dim=1), None


def _refuse_other_attention(length: int, options: dict[str, Any]) -> None:
    """Ignoring these would give wrong numbers without a word."""
    is_cut = length > (options.get("sliding_window") or length)
    if is_cut or any(options.get(name) is not None for name in ("softcap", "s_aux")):
        raise ModelUnavailableError(
            "This model's attention has a soft cap, sinks or a short window, which packing lacks. "
            "Serve it behind an OpenAI-compatible endpoint instead."
        )


AttentionInterface.register("packed", _attend)


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise ModelUnavailableError(f"The device {name!r} can't be used: {error}") from error


def load_packed(
    auto_class: Any, folder: Path, device: torch.device, *, rough: bool = False, **config: Any
) -> tuple[Any, Any]:
    """A float32 model that takes `Pack.inputs`, and its tokenizer.

    With `rough`, it can also run `in_bfloat16`.
    """
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        # A user's "[SEP]" or "<|endoftext|>" is text, not a control token.
        tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True)
        model, report = auto_class.from_pretrained(
            folder,
            dtype=torch.float32,
            output_loading_info=True,
            **{"attn_implementation": "packed", **config},
        )
    except (OSError, ValueError, RuntimeError) as error:
        raise ModelUnavailableError(f"Could not load the model in {folder}: {error}") from error
    if missing := sorted(report["missing_keys"]):
        raise ModelUnavailableError(f"The checkpoint in {folder} lacks the weights {missing[0]}.")
    model.config.use_cache = False
    model.eval().requires_grad_(False).to(device)
    if has_onednn(device):
        use_onednn(model, PACK_TOKENS, rough=rough)
    return model, tokenizer
