"""A BERT sequence classifier with one output: the form of the published SOME and IMPARA weights."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import BertForSequenceClassification

from scoring.cache import Numbers
from scoring.errors import ModelUnavailableError
from scoring.models.heads import MAX_TOKENS
from scoring.models.packed import PACKED, make_packs
from scoring.models.pinned import PinnedModel
from scoring.models.runtime import computing, load_model


class Classifier:
    """Reads with the checkpoint's own tokeniser, unless `tokenizer` names another model's."""

    def __init__(self, folder: Path, device: torch.device, tokenizer: PinnedModel | None) -> None:
        self._device = device
        self._model, self._tokenizer = load_model(
            BertForSequenceClassification, folder, device, tokenizer=tokenizer, **PACKED
        )
        if (outputs := self._model.config.num_labels) != 1:
            raise ModelUnavailableError(f"The checkpoint in {folder} has {outputs} outputs, not 1.")
        if len(self._tokenizer) <= len(self._tokenizer.all_special_tokens):
            raise ModelUnavailableError(f"The checkpoint in {folder} has no tokenizer files.")

    @computing()
    def predict(self, texts: Sequence[str], seconds: Sequence[str] | None = None) -> Numbers:
        """The output for each text, or for each pair of a text and its second."""
        encoded = self._tokenizer(
            list(texts),
            None if seconds is None else list(seconds),
            truncation=True,
            max_length=MAX_TOKENS,
            return_token_type_ids=True,
        )
        outputs = np.empty(len(texts), np.float32)
        for pack in make_packs(encoded["input_ids"], causal=False):
            inputs = pack.inputs(self._device)
            segments = [kind for i in pack.members for kind in encoded["token_type_ids"][i]]
            inputs["token_type_ids"] = torch.tensor([segments], device=self._device)
            states = self._model.bert(**inputs).last_hidden_state[0]
            first_tokens = states[[own.start for own in pack.own]].unsqueeze(1)
            logits = self._model.classifier(self._model.bert.pooler(first_tokens))
            outputs[pack.members] = logits[:, 0].cpu().numpy()
        return outputs
