"""BERT as a filler of masked words."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModelForMaskedLM

from scoring.models.packed import PackedModel
from scoring.models.pinned import BERT
from scoring.models.runtime import computing

_CONTEXT_TOKENS = 250


class MaskFiller(PackedModel):
    @computing()
    def __init__(self, device: torch.device) -> None:
        super().__init__(AutoModelForMaskedLM, BERT.folder(), device)
        self.vocabulary = self._tokenizer.convert_ids_to_tokens(list(range(len(self._tokenizer))))
        is_piece = [word.startswith(("##", "[")) for word in self.vocabulary]
        self._penalty = torch.where(torch.tensor(is_piece, device=device), -torch.inf, 0)

    def rarity(self, word: str) -> tuple[int, int]:
        """Sorts rarer words later: they have more pieces, or later ones in the vocabulary."""
        pieces = self._pieces(word)
        return len(pieces), max(pieces, default=0)

    @computing()
    def fill(self, gaps: Sequence[tuple[str, str]], count: int) -> list[list[int]]:
        """For each (text before, text after), the likeliest whole words as vocabulary indices."""
        tokenizer = self._tokenizer
        lefts = [[tokenizer.cls_token_id, *self._pieces(x)[-_CONTEXT_TOKENS:]] for x, _ in gaps]
        rights = [[*self._pieces(x)[:_CONTEXT_TOKENS], tokenizer.sep_token_id] for _, x in gaps]
        sequences = [[*a, tokenizer.mask_token_id, *b] for a, b in zip(lefts, rights, strict=True)]
        best = np.empty((len(gaps), count), np.int64)
        for pack, states in self._passes({"input_ids": sequences}):
            slots = [path[len(lefts[i])] for i, path in zip(pack.members, pack.paths, strict=True)]
            logits = self._model.cls(states[-1][slots]) + self._penalty
            best[pack.members] = logits.topk(count).indices.cpu().numpy()
        return [row.tolist() for row in best]

    def _pieces(self, text: str) -> list[int]:
        return list(self._tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])
