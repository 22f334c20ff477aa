"""A BERT sequence classifier with one output: the form of the published SOME and IMPARA weights."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import BertForSequenceClassification

from scoring.cache import Numbers
from scoring.errors import ModelUnavailableError
from scoring.models.heads import MAX_TOKENS
from scoring.models.packed import PackedModel
from scoring.models.pinned import PinnedModel
from scoring.models.runtime import computing


class Classifier(PackedModel):
    """Reads with the checkpoint's own tokeniser, unless `tokenizer` names another model's."""

    def __init__(self, folder: Path, device: torch.device, tokenizer: PinnedModel | None) -> None:
        super().__init__(BertForSequenceClassification, folder, device, tokenizer=tokenizer)
        if (outputs := self._model.config.num_labels) != 1:
            raise ModelUnavailableError(f"The checkpoint in {folder} has {outputs} outputs, not 1.")
        if len(self._tokenizer) <= len(self._tokenizer.all_special_tokens):
            raise ModelUnavailableError(f"The checkpoint in {folder} has no tokenizer files.")

    @computing()
    def predict(self, texts: Sequence[str], seconds: Sequence[str] | None = None) -> Numbers:
        """The output for each text, or for each pair of a text and its second."""
        sides = [list(side) for side in (texts, seconds) if side is not None]
        encoded = self._tokenizer(
            *sides, truncation=True, max_length=MAX_TOKENS, return_token_type_ids=True
        )
        outputs = np.empty(len(texts), np.float32)
        for pack, states in self._passes(encoded):
            first_tokens = states[-1][[own.start for own in pack.own]].unsqueeze(1)
            logits = self._model.classifier(self._model.bert.pooler(first_tokens))
            outputs[pack.members] = logits[:, 0].cpu().numpy()
        return outputs
