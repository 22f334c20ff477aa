"""spaCy's analysis of tokenised lines, with its slow rules run once for each kind of word."""

from collections.abc import Sequence
from typing import Any

import numpy as np

_RULES = ("attribute_ruler", "lemmatizer")
_READ, _WRITTEN = ["ORTH", "TAG", "DEP"], ["POS", "LEMMA"]
_REMEMBERED_WORDS = 1 << 17


class Parser:
    """Gives the tags, dependencies, parts of speech and lemmas that the whole pipeline gives."""

    def __init__(self, nlp: Any) -> None:
        from spacy.matcher import Matcher

        self._nlp = nlp
        self._words: dict[tuple[int, ...], list[int]] = {}
        # A few rules, such as the one for "there is", read two words.
        patterns = (x for rule in nlp.get_pipe(_RULES[0]).patterns for x in rule["patterns"])
        self._phrases = Matcher(nlp.vocab)
        self._phrases.add("phrase", [pattern for pattern in patterns if len(pattern) > 1])

    def parse(self, texts: Sequence[str]) -> list[Any]:
        lines = (self._document(text.split()) for text in texts)
        parses = list(self._nlp.pipe(lines, batch_size=64, disable=_RULES))
        words = [list(map(tuple, parsed.to_array(_READ).tolist())) for parsed in parses]
        self._learn(set().union(*words))
        for parsed, own in zip(parses, words, strict=True):
            parsed.tensor = parsed.tensor[:0].copy()  # Most of its memory, and of no more use.
            if own and self._phrases(parsed):
                self._apply_rules(parsed)
            elif own:
                parsed.from_array(_WRITTEN, np.array([self._words[x] for x in own], np.uint64))
        return parses

    def _learn(self, words: set[tuple[int, ...]]) -> None:
        """Runs the rules on the new words, with full stops between so that they form no phrase."""
        if len(self._words) > _REMEMBERED_WORDS:
            self._words.clear()
        if new := [word for word in words if word not in self._words]:
            strings = self._nlp.vocab.strings
            stop = tuple(map(strings.add, (".", ".", "punct")))
            rows = [row for word in new for row in (word, stop)]
            listed = self._document([strings[row[0]] for row in rows])
            self._apply_rules(listed.from_array(_READ, np.array(rows, np.uint64)))
            self._words.update(zip(new, listed.to_array(_WRITTEN)[::2].tolist(), strict=True))

    def _apply_rules(self, parsed: Any) -> None:
        for name in _RULES:
            self._nlp.get_pipe(name)(parsed)

    def _document(self, tokens: list[str]) -> Any:
        from spacy.tokens import Doc

        return Doc(self._nlp.vocab, tokens)
