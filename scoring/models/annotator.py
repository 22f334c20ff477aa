"""ERRANT's typed edits between a source and a hypothesis (Bryant et al. 2017)."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from importlib import metadata
from typing import Any

from scoring.edits import Edit, apply_edits, find_edits
from scoring.errors import ModelUnavailableError
from scoring.models import spacy_model

_REMEMBERED_PAIRS = 4096
# ERRANT's merging takes more than cubic time, so one runaway line could stall the scorer.
_MAX_ADDED_TOKENS = 100


class Annotator:
    """Gives the edits of `errant_parallel`, but for a line that has grown by over 100 tokens.

    Recent pairs are remembered, because three metrics ask for each.
    """

    def __init__(self) -> None:
        self.signature = (
            f"errant-{metadata.version('errant')}"
            f"+{spacy_model.NAME}-{spacy_model.installed_version()}"
        )
        self.versions = {"edits": self.signature, "spacy": metadata.version("spacy")}
        self._recent: dict[tuple[str, str], tuple[Edit, ...]] = {}

    def annotate(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[Edit, ...]]:
        """The edits of each tokenised (source, hypothesis)."""
        if len(self._recent) > _REMEMBERED_PAIRS:
            self._recent.clear()
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self._recent]
        to_align = [pair for pair in new if _needs_aligning(*pair)]
        parsed = self._parse(list(dict.fromkeys(text for pair in to_align for text in pair)))
        for source, hypothesis in to_align:
            self._recent[source, hypothesis] = tuple(
                Edit(edit.o_start, edit.o_end, edit.c_str, edit.type)
                for edit in self._errant.annotate(parsed[source], parsed[hypothesis])
            )
        for pair in set(new).difference(to_align):
            self._recent[pair] = tuple(replace(e, error_type="OTHER") for e in find_edits(*pair))
        return [self._recent[pair] for pair in pairs]

    def classify(self, source: str, edits: Sequence[Edit]) -> tuple[Edit, ...]:
        """The same edits, with ERRANT's types in place of a corpus's own."""
        ordered = sorted(edits, key=lambda edit: (edit.start, edit.end))
        corrected = apply_edits(source, ordered)
        parsed = self._parse([source, corrected])
        types = {}
        for count, edit in enumerate(ordered):
            before = " ".join(source.split()[: edit.start])
            start = len(apply_edits(before, ordered[:count]).split())
            span = [edit.start, edit.end, start, start + len(edit.correction.split())]
            found = self._errant.import_edit(parsed[source], parsed[corrected], span, min=False)
            # An edit that changes nothing is UNK to ERRANT, and would then count for nothing.
            types[edit] = "R:OTHER" if found.type == "UNK" else found.type
        return tuple(replace(edit, error_type=types[edit]) for edit in edits)

    def _parse(self, texts: list[str]) -> dict[str, Any]:
        if not texts:
            return {}
        from spacy.tokens import Doc

        nlp = self._errant.nlp
        documents = nlp.pipe((Doc(nlp.vocab, text.split()) for text in texts), batch_size=64)
        return dict(zip(texts, documents, strict=True))

    @cached_property
    def _errant(self) -> Any:
        import errant
        import spacy

        try:
            return errant.load("en", spacy.load(spacy_model.NAME, exclude=["ner", "senter"]))
        except (OSError, ValueError) as error:
            raise ModelUnavailableError(f"Could not load {spacy_model.NAME}: {error}") from error


def _needs_aligning(source: str, hypothesis: str) -> bool:
    added = len(hypothesis.split()) - len(source.split())
    return source != hypothesis and added <= _MAX_ADDED_TOKENS
