"""The one frozen BERT pass that serves SE and all the refit heads."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel

from scoring.cache import LineCache, Numbers
from scoring.models import source_vectors
from scoring.models.heads import LAYERS, MAX_TOKENS
from scoring.models.onednn import cancelling_rounding, in_bfloat16
from scoring.models.packed import load_packed, make_packs
from scoring.models.pinned import BERT

_REMEMBERED_SOURCES = 20_000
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


class Encoder:
    def __init__(self, device: torch.device, cache: LineCache, *, rough: bool) -> None:
        self._device, self._cache, self._is_rough = device, cache, rough
        self._model, self._tokenizer = load_packed(
            AutoModel, BERT.folder(), device, rough=rough, add_pooling_layer=False
        )
        self._latest: dict[str, Numbers] = {}
        self._latest_is_rough = False
        self._sources: dict[str, Numbers] = {}
        if rough:
            with cancelling_rounding(self._model):
                self._run(_TYPICAL_LINES)

    def pool(self, texts: Sequence[str], *, rough: bool = False, remember: bool = True) -> Numbers:
        """(texts, LAYERS, width): each layer's mean over the tokens, special ones included.

        The latest call is remembered, so that a second metric on the same lines costs nothing.
        """
        rough = rough and self._is_rough
        usable = self._latest if rough or not self._latest_is_rough else {}
        known = {text: usable[text] for text in texts if text in usable}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            with in_bfloat16(rough):
                known.update(zip(new, self._run(new), strict=True))
            if remember:
                self._latest, self._latest_is_rough = known, rough
        return np.stack([known[text] for text in texts])

    def pool_pairs(
        self, sources: Sequence[str], hypotheses: Sequence[str]
    ) -> tuple[Numbers, Numbers]:
        """The sources' last layer, which is kept for the next entry, and the hypotheses' layers.

        Both may be good to three digits only. A close decision must ask `pool`.
        """
        if len(self._sources) > _REMEMBERED_SOURCES:
            self._sources.clear()
        new = self._unknown(sources)
        pooled = self.pool([*new, *hypotheses], rough=True)
        self._sources.update({source: pooled[i, -1].copy() for i, source in enumerate(new)})
        return np.stack([self._sources[source] for source in sources]), pooled[len(new) :]

    def remember_sources(self, sources: Sequence[str]) -> None:
        if new := self._unknown(sources):
            self.pool_pairs(new, new)

    def _unknown(self, sources: Sequence[str]) -> list[str]:
        new = [source for source in dict.fromkeys(sources) if source not in self._sources]
        self._sources |= source_vectors.look_up(self._cache, new)
        return [source for source in new if source not in self._sources]

    @torch.inference_mode()
    def _run(self, texts: list[str]) -> Numbers:
        sequences = self._tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
        pooled = np.empty((len(texts), len(LAYERS), self._model.config.hidden_size), np.float32)
        for pack in make_packs(sequences, causal=False):
            inputs = pack.inputs(self._device)
            states = self._model(
                **inputs,
                token_type_ids=torch.zeros_like(inputs["input_ids"]),
                output_hidden_states=True,
            ).hidden_states
            layers = torch.stack([states[layer][0] for layer in LAYERS], dim=1)
            means = torch.stack([layers[own].mean(dim=0) for own in pack.own])
            pooled[pack.members] = means.cpu().numpy()
        return pooled
