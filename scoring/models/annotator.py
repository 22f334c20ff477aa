"""ERRANT's typed edits between a source and a hypothesis (Bryant et al. 2017)."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from importlib import metadata
from types import SimpleNamespace
from typing import Any

from rapidfuzz.distance import Postfix, Prefix

from scoring.edits import Edit, Edits, apply_edits, find_edits
from scoring.errors import ModelUnavailableError
from scoring.models import spacy_model
from scoring.models.parser import Parser

_REMEMBERED_PAIRS = 1 << 16
_REMEMBERED_PARSES = 4096
# ERRANT's merging takes more than cubic time, so one runaway line could stall the scorer.
_MAX_ADDED_TOKENS = 100


class Annotator:
    """Gives the edits of `errant_parallel`, but for a line that has grown by over 100 tokens.

    Recent pairs and parses are remembered, because several metrics ask for each.
    """

    def __init__(self) -> None:
        model = f"{spacy_model.NAME}-{spacy_model.version()}"
        self.signature = f"errant-{metadata.version('errant')}+{model}"
        self.versions = {"edits": self.signature, "spacy": metadata.version("spacy")}
        self._edits: dict[tuple[str, str], Edits] = {}
        self._parses: dict[str, Any] = {}

    def check(self) -> None:
        """Get and run the model now, so that a machine on which ERRANT can't work says so."""
        [edits] = self.annotate([("She have a cat .", "She has a cat .")])
        if [edit.error_type for edit in edits] != ["R:VERB:SVA"]:
            raise ModelUnavailableError(
                f"ERRANT types a known edit wrongly, so spaCy's {spacy_model.NAME} is not sound."
            )

    def annotate(self, pairs: Sequence[tuple[str, str]]) -> list[Edits]:
        """The edits of each tokenised (source, hypothesis)."""
        if len(self._edits) > _REMEMBERED_PAIRS:
            self._edits.clear()
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self._edits]
        parsed = self._parse(text for pair in new if _needs_aligning(*pair) for text in pair)
        for source, hypothesis in new:
            if _needs_aligning(source, hypothesis):
                edits = self._align(parsed[source], parsed[hypothesis])
            else:
                edits = [replace(x, error_type="OTHER") for x in find_edits(source, hypothesis)]
            self._edits[source, hypothesis] = tuple(edits)
        return [self._edits[pair] for pair in pairs]

    def classify(self, wanted: Sequence[tuple[str, Edits, Edit]]) -> list[str]:
        """ERRANT's type for each edit, which comes after its source and all of that one's edits."""
        corrected = [apply_edits(source, edits) for source, edits, _ in wanted]
        parsed = self._parse([*(source for source, _, _ in wanted), *corrected])
        types = []
        for (source, edits, edit), text in zip(wanted, corrected, strict=True):
            ordered = sorted(edits, key=lambda x: (x.start, x.end))
            before = apply_edits(
                " ".join(source.split()[: edit.start]), ordered[: ordered.index(edit)]
            )
            start = len(before.split())
            span = [edit.start, edit.end, start, start + len(edit.correction.split())]
            types.append(self._errant.import_edit(parsed[source], parsed[text], span, False).type)
        return types

    def _align(self, old: Any, new: Any) -> list[Edit]:
        """ERRANT's own steps, on only the part that differs, as they take quadratic time."""
        start, tail = _shared_ends([x.text for x in old], [x.text for x in new])
        old, new = old[start : len(old) - tail], new[start : len(new) - tail]
        alignment = self._errant.align(_plain(old), _plain(new))
        alignment.orig, alignment.cor = old, new
        edits = map(self._errant.classify, self._errant.merge(alignment))
        return [Edit(start + x.o_start, start + x.o_end, x.c_str, x.type) for x in edits]

    def _parse(self, texts: Iterable[str]) -> dict[str, Any]:
        if len(self._parses) > _REMEMBERED_PARSES:
            self._parses.clear()
        if new := [text for text in dict.fromkeys(texts) if text not in self._parses]:
            self._parses.update(zip(new, self._parser.parse(new), strict=True))
        return self._parses

    @cached_property
    def _parser(self) -> Parser:
        return Parser(self._errant.nlp)

    @cached_property
    def _errant(self) -> Any:
        nlp = spacy_model.load()
        import errant

        return errant.load("en", nlp)


def _needs_aligning(source: str, hypothesis: str) -> bool:
    added = len(hypothesis.split()) - len(source.split())
    return source != hypothesis and added <= _MAX_ADDED_TOKENS


def _shared_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    """How many leading and trailing tokens can be cut off without moving ERRANT's alignment."""
    tail = Postfix.similarity(old, new)
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    start = Prefix.similarity(old, new)
    # It aligns from the right, and would pair the last leading token with a later one like it.
    while start and old[start - 1].lower() in map(str.lower, old[start:] + new[start:]):
        start -= 1
    return start, tail


def _plain(tokens: Any) -> list[SimpleNamespace]:
    """What the alignment reads in each cell, which a spaCy token works out anew each time."""
    return [
        SimpleNamespace(text=x.text, orth=x.orth, lower=x.lower, lemma=x.lemma, pos=x.pos)
        for x in tokens
    ]
