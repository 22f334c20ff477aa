"""Lines that go on past what the models read, in parts that they read whole."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from scoring.cache import LineCache, Numbers, content_key, through_cache
from scoring.edits import Edit, apply_edits, find_edits
from scoring.metrics.base import signature
from scoring.models.heads import MAX_TOKENS
from scoring.models.pinned import BERT, NLI, NLI_TOKENS, PinnedModel

# A line's word pieces, less the special ones. The meaning check has to hold two lines.
_ROOM = {BERT: MAX_TOKENS - 2, NLI: (NLI_TOKENS - 3) // 2}
READING_SIGNATURE = signature("tokens_read", **{str(model): n for model, n in _ROOM.items()})
CONTEXT_TOKENS = 12

Pair = tuple[str, str]


@dataclass(frozen=True)
class LongLine:
    read: tuple[Pair, Pair]
    """The source and hypothesis with the unread edits undone, and both cut where reading stops."""
    unread: list[Pair]
    """For each unread edit, the source's words around it, without and with it."""


def find_long_lines(pairs: Iterable[Pair], cache: LineCache) -> dict[Pair, LongLine]:
    changed = [pair for pair in dict.fromkeys(pairs) if pair[0] != pair[1]]
    read = partly_read((text for pair in changed for text in pair), cache)
    return {
        pair: _take_apart(*pair, *(read.get(text, len(text.split())) for text in pair))
        for pair in changed
        if pair[0] in read or pair[1] in read
    }


def partly_read(texts: Iterable[str], cache: LineCache) -> dict[str, int]:
    """The texts that some model doesn't read to the end, with how many tokens all of them read."""
    # A piece is at least a byte. The counts are cached so that a new board loads no tokenizer.
    keys = {x: content_key(x) for x in set(texts) if len(x.encode(errors="replace")) > _ROOM[BERT]}
    counts = through_cache(cache, READING_SIGNATURE, keys, _count_read)
    return {text: int(count) for text, [count] in counts.items() if count < len(text.split())}


def _take_apart(source: str, hypothesis: str, source_read: int, hypothesis_read: int) -> LongLine:
    tokens, edits = source.split(), find_edits(source, hypothesis)
    growth = np.cumsum([0, *(edit.growth for edit in edits)])
    # Where reading stops in the source after so many edits: added words push others out of sight.
    stops = np.minimum(source_read, hypothesis_read - growth).tolist()
    count = next((i for i, edit in enumerate(edits) if edit.end > stops[i + 1]), len(edits))
    read, unread = edits[:count], edits[count:]
    start = " ".join(tokens[: min([stops[count], *(edit.start for edit in unread)])])
    return LongLine(
        ((source, apply_edits(source, read)), (start, apply_edits(start, read))),
        [_in_context(tokens, edit) for edit in unread],
    )


def _in_context(tokens: list[str], edit: Edit) -> Pair:
    before, after = tokens[: edit.start][-CONTEXT_TOKENS:], tokens[edit.end :][:CONTEXT_TOKENS]
    old, new = tokens[edit.start : edit.end], edit.correction.split()
    return " ".join(before + old + after), " ".join(before + new + after)


def _count_read(texts: list[str]) -> Numbers:
    split = [text.encode(errors="replace").decode().split() for text in texts]
    counts = np.array([[len(tokens)] for tokens in split], np.float32)
    for model, room in _ROOM.items():
        encode = _tokenizer(model).encode
        for count, tokens in zip(counts, split, strict=True):
            owners = encode(tokens, is_pretokenized=True, add_special_tokens=False).word_ids
            count[0] = min([count[0], *owners[room:]])
    return counts


@cache
def _tokenizer(model: PinnedModel) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(model.folder() / "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer
