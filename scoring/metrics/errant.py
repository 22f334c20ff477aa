"""ERRANT F0.5 (Bryant et al. 2017): span-based correction against the gold edits."""

from collections.abc import Sequence

import numpy as np

from scoring.cache import Numbers
from scoring.counts import OUTCOMES, Counts, match_edits
from scoring.edits import Edit
from scoring.metrics.base import Aggregation, Line, LineScores, Metric, MetricInfo, signature
from scoring.models.shelf import ModelShelf

OPERATIONS = ("Missing", "Replacement", "Unnecessary")
ERROR_TYPES = (
    *("ADJ", "ADJ:FORM", "ADV", "CONJ", "CONTR", "DET", "MORPH", "NOUN", "NOUN:INFL", "NOUN:NUM"),
    *("NOUN:POSS", "ORTH", "OTHER", "PART", "PREP", "PRON", "PUNCT", "SPELL", "VERB", "VERB:FORM"),
    *("VERB:INFL", "VERB:SVA", "VERB:TENSE", "WO"),
)
_FIELDS = (
    *OUTCOMES,
    *(f"{group} {outcome}" for group in (*OPERATIONS, *ERROR_TYPES) for outcome in OUTCOMES),
)
_COLUMN = {name: column for column, name in enumerate(_FIELDS)}


class Errant(Metric):
    """Reads the first annotator's edits as they stand in the M2; they are not extracted again."""

    def __init__(self, models: ModelShelf) -> None:
        self._annotator = models.annotator
        self.info = MetricInfo(
            id="errant",
            label="ERRANT F0.5",
            description="How well the edits match the reference's, with precision counting twice "
            "as much as recall. It never votes, because the references are public.",
            signature=signature("errant", edits=self._annotator.signature, match="span-correction"),
            fields=_FIELDS,
            aggregation=Aggregation.F05,
            needs_gold=True,
        )

    def score_lines(self, lines: Sequence[Line]) -> Numbers:
        numbers = np.zeros((len(lines), len(_FIELDS)), np.float32)
        proposed = self._annotator.annotate([(line.source, line.hypothesis) for line in lines])
        for row, line, edits in zip(numbers, lines, proposed, strict=True):
            for outcome, edit in match_edits(edits, line.gold):
                for name in (outcome, f"{_operation(edit)} {outcome}", f"{_type(edit)} {outcome}"):
                    row[_COLUMN[name]] += 1
        return numbers


def total_counts(scores: LineScores) -> Counts:
    """An output's counts, with their precision, recall and F0.5."""
    return Counts(*(int(scores.field(outcome).sum()) for outcome in OUTCOMES))


def breakdown(scores: LineScores, groups: Sequence[str] = ERROR_TYPES) -> dict[str, Counts]:
    """The counts of each error type that occurs, or of each of the `OPERATIONS`."""
    counts = {
        group: Counts(*(int(scores.field(f"{group} {outcome}").sum()) for outcome in OUTCOMES))
        for group in groups
    }
    return {group: found for group, found in counts.items() if any(found)}


def _operation(edit: Edit) -> str:
    missing, replacement, unnecessary = OPERATIONS
    stated = {"M:": missing, "R:": replacement, "U:": unnecessary}.get(edit.error_type[:2])
    if stated:
        return stated
    return missing if edit.start == edit.end else replacement if edit.correction else unnecessary


def _type(edit: Edit) -> str:
    name = edit.error_type.partition(":")[2]
    return name if name in ERROR_TYPES else "OTHER"
