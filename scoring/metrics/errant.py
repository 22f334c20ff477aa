"""ERRANT F0.5 (Bryant et al. 2017): span-based correction against the gold edits."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from scoring.cache import Numbers
from scoring.corpora.m2 import M2Sentence
from scoring.counts import ERROR_TYPES, OPERATIONS, OUTCOMES, match_edits
from scoring.edits import Edit
from scoring.metrics.base import Aggregation, Line, LineScores, MetricInfo, signature
from scoring.metrics.edit_metric import EditMetric, Edits
from scoring.models.shelf import ModelShelf

_FIELDS = (
    *OUTCOMES,
    *(f"{group} {outcome}" for group in (*OPERATIONS, *ERROR_TYPES) for outcome in OUTCOMES),
)
_COLUMN = {name: column for column, name in enumerate(_FIELDS)}
_OPERATION_BY_PREFIX = {f"{name[0]}:": name for name in OPERATIONS}


class LineEdits(NamedTuple):
    proposed: Edits
    gold: Edits
    annotator: int


class Errant(EditMetric):
    """Reads the spans of an M2 file as they stand; they are not extracted again."""

    def __init__(self, models: ModelShelf) -> None:
        super().__init__(models)
        self.info = MetricInfo(
            id="errant",
            label="ERRANT F0.5",
            description="How well the edits match the reference's, with precision counting twice "
            "as much as recall. It never votes, because the references are public.",
            signature=signature("errant", **models.annotator.versions, match="span-correction"),
            fields=_FIELDS,
            aggregation=Aggregation.F05,
            needs_gold=True,
        )

    def score_lines(self, lines: Sequence[Line]) -> Numbers:
        return np.array(list(map(_count, self.proposed(lines), self.gold(lines))))

    def gold(self, lines: Sequence[Line]) -> list[Edits]:
        """With ERRANT's error types, so that hits and misses are typed as false positives are."""
        return [
            self._models.annotator.classify(line.source, edits)
            if line.gold and not any(map(_has_errants_type, edits))
            else edits
            for line, edits in zip(lines, super().gold(lines), strict=True)
        ]

    def edits(self, gold: Sequence[M2Sentence], hypotheses: Sequence[str]) -> list[LineEdits]:
        blanks = self.read_gold(gold)
        lines = [
            blank._replace(hypothesis=hypothesis)
            for group, hypothesis in zip(blanks, hypotheses, strict=True)
            for blank in group
        ]
        found = zip(self.proposed(lines), self.gold(lines), strict=True)
        options = [list(islice(found, len(group))) for group in blanks]
        chosen = self.choose([[_count(*pair) for pair in pairs] for pairs in options])
        return [
            LineEdits(*pairs[i], list(sentence.annotations or sentence.annotators)[i])
            for sentence, pairs, i in zip(gold, options, chosen, strict=True)
        ]


def by_error_type(scores: LineScores) -> dict[str, LineScores]:
    """ERRANT's scores on the edits of each of the `ERROR_TYPES`, line by line."""
    info = replace(scores.metric, fields=OUTCOMES)
    return {
        name: LineScores(info, np.column_stack([scores.field(f"{name} {x}") for x in OUTCOMES]))
        for name in ERROR_TYPES
    }


def _count(proposed: Edits, gold: Edits) -> Numbers:
    row = np.zeros(len(_FIELDS), np.float32)
    for outcome, edit in match_edits(proposed, gold):
        for name in (outcome, f"{_operation(edit)} {outcome}", f"{_type(edit)} {outcome}"):
            row[_COLUMN[name]] += 1
    return row


def _has_errants_type(edit: Edit) -> bool:
    return edit.error_type == "UNK" or edit.error_type[:2] in _OPERATION_BY_PREFIX


def _operation(edit: Edit) -> str:
    missing, replacement, unnecessary = OPERATIONS
    seen = missing if edit.start == edit.end else replacement if edit.correction else unnecessary
    return _OPERATION_BY_PREFIX.get(edit.error_type[:2], seen)


def _type(edit: Edit) -> str:
    name = edit.error_type.partition(":")[2]
    return name if name in ERROR_TYPES else "OTHER"
