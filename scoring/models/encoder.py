"""The one frozen BERT pass that serves SE and all the refit heads."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel

from scoring.cache import Numbers
from scoring.models.heads import LAYERS, MAX_TOKENS
from scoring.models.packed import PackedModel
from scoring.models.pinned import BERT
from scoring.models.products import Bfloat16, cancelling_rounding, roughly
from scoring.models.runtime import computing

# Model-written, and few enough for one pack.
_TYPICAL_LINES = [
    "Last winter my cousin and I took a night train to the coast , but we could n't sleep at all .",
    "Some people believe that cities should spend more money on buses than on new roads .",
    "If you want to learn a language , it is important to speak with other people every day .",
    "The film tells the story of a young doctor who returns to her village after many years .",
    "I am writing to ask about the summer course that was advertised in your magazine .",
    "However , there is also some disadvantages , such as noise and the cost of housing .",
    "When he opened the door , nobody was there and the lights had been turned off .",
    "In my opinion , technology has changed the way in which families talk to each other .",
    "We had a lot of fun , so I hope that you can come with us next time !",
    "The government 's decision was criticised by teachers , who said that students would suffer .",
]


class Encoder(PackedModel):
    def __init__(self, device: torch.device, rough: bool) -> None:
        product = Bfloat16 if rough else None
        super().__init__(AutoModel, BERT.folder(), device, rough=product, add_pooling_layer=False)
        self._is_rough = rough
        self._latest: dict[str, Numbers] = {}
        self._latest_is_rough = False
        if rough:
            with cancelling_rounding(self._model):
                self._run(_TYPICAL_LINES)

    def pool(self, texts: Sequence[str], *, rough: bool = False, remember: bool = True) -> Numbers:
        """(texts, LAYERS, width): each layer's mean over the tokens, special ones included.

        The latest call is remembered, so that a second metric on the same lines costs nothing.
        A `rough` result may be good to three digits only.
        """
        rough = rough and self._is_rough
        usable = self._latest if rough or not self._latest_is_rough else {}
        known = {text: usable[text] for text in texts if text in usable}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            with roughly(rough):
                known.update(zip(new, self._run(new), strict=True))
            if remember:
                self._latest, self._latest_is_rough = known, rough
        return np.stack([known[text] for text in texts])

    @computing()
    def _run(self, texts: list[str]) -> Numbers:
        encoded = self._tokenizer(texts, truncation=True, max_length=MAX_TOKENS)
        pooled = np.empty((len(texts), len(LAYERS), self._model.config.hidden_size), np.float32)
        for pack, states in self._passes(encoded):
            layers = torch.stack([states[layer] for layer in LAYERS], dim=1)
            means = torch.stack([layers[own].mean(dim=0) for own in pack.own])
            pooled[pack.members] = means.cpu().numpy()
        return pooled
