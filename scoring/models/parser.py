"""spaCy's analysis of tokenised lines, with its slow rules run once for each kind of word."""

from collections.abc import Sequence
from typing import Any

import numpy as np

_RULES = ("attribute_ruler", "lemmatizer")
_READ, _WRITTEN = ["ORTH", "TAG", "DEP"], ["POS", "LEMMA"]
_REMEMBERED_WORDS = 1 << 17
_Word = tuple[int, ...]


class Parser:
    """Gives the tags, dependencies, parts of speech and lemmas that the whole pipeline gives."""

    def __init__(self, nlp: Any) -> None:
        from spacy.matcher import Matcher

        self._nlp = nlp
        # None for a word that can open a rule of two words, such as the one for "there is".
        self._words: dict[_Word, list[int] | None] = {}
        patterns = (x for rule in nlp.get_pipe(_RULES[0]).patterns for x in rule["patterns"])
        self._openers = Matcher(nlp.vocab)
        self._openers.add("opener", [pattern[:1] for pattern in patterns if len(pattern) > 1])

    def parse(self, texts: Sequence[str]) -> list[Any]:
        parses = list(self._nlp.pipe(texts, batch_size=64, disable=_RULES))
        words = [list(map(tuple, parsed.to_array(_READ).tolist())) for parsed in parses]
        if len(self._words) > _REMEMBERED_WORDS:
            self._words.clear()
        self._learn(list({word for own in words for word in own if word not in self._words}))
        for parsed, own in zip(parses, words, strict=True):
            parsed.tensor = parsed.tensor[:0].copy()  # Most of its memory, and of no more use.
            known = [self._words[word] for word in own]
            if None in known:
                self._apply_rules(parsed)
            elif known:
                parsed.from_array(_WRITTEN, np.array(known, np.uint64))
        return parses

    def _learn(self, words: list[_Word]) -> None:
        matches = self._openers(self._listed(words)) if words else ()
        self._words.update((words[start], None) for _, start, _ in matches)
        if rest := [word for word in words if word not in self._words]:
            listed = self._apply_rules(self._listed(rest))
            self._words.update(zip(rest, listed.to_array(_WRITTEN).tolist(), strict=True))

    def _apply_rules(self, parsed: Any) -> Any:
        for name in _RULES:
            self._nlp.get_pipe(name)(parsed)
        return parsed

    def _listed(self, words: list[_Word]) -> Any:
        line = " ".join(self._nlp.vocab.strings[word[0]] for word in words)
        return self._nlp.tokenizer(line).from_array(_READ, np.array(words, np.uint64))
