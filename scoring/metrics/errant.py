"""ERRANT (Bryant et al. 2017): how well the edits match the gold's, as `errant_compare` counts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scoring.cache import Numbers, content_key, through_cache
from scoring.corpora.m2 import M2Sentence
from scoring.counts import ERROR_TYPES, FULL_TYPES, OPERATIONS, OUTCOMES, Outcome, match_edits
from scoring.edits import Edit, Edits, apply_edits
from scoring.metrics.aggregation import Aggregation
from scoring.metrics.base import Line, LineScores, MetricInfo, Rows, signature
from scoring.metrics.edit_metric import EditMetric
from scoring.models.shelf import ModelShelf

# After errant_compare's flags: `errant-dt-f2` is `-dt -b 2`.
ERRANT_ID = re.compile(r"errant(?:-(ds|dt))?(?:-(f(?=.*[1-9])\d{1,3}(?:\.\d{1,4})?))?")
_MATCHES = {None: "span-correction", "ds": "span-detection", "dt": "token-detection"}
# A type's replacements are what its other two operations leave over, so they need no fields.
_GROUPS = (*OPERATIONS, *ERROR_TYPES, *(x for x in FULL_TYPES if not x.startswith("R:")))
_OPERATION_BY_PREFIX = {f"{name[0]}:": name for name in OPERATIONS}


class LineEdits(NamedTuple):
    proposed: Edits
    gold: Edits
    """Those of the chosen annotator's that are scored."""
    annotator: int | None
    """None where the line has no reference."""

    @property
    def outcomes(self) -> list[tuple[Outcome, Edit]]:
        """Each edit that ERRANT counts, once. Over all lines they add up to its TP, FP and FN."""
        return [] if self.annotator is None else list(match_edits(self.proposed, self.gold))


class Errant(EditMetric):
    """Reads the spans of an M2 file as they stand; they are not extracted again."""

    def __init__(self, models: ModelShelf, id: str = "errant") -> None:
        super().__init__(models)
        [(detection, f_score)] = ERRANT_ID.findall(id)
        self._match = _MATCHES[detection or None]
        aggregation = Aggregation(f_score or Aggregation.F05)
        groups = [*_GROUPS, "UNK"] if detection else _GROUPS
        fields = (*OUTCOMES, *(f"{group} {x}" for group in groups for x in OUTCOMES))
        self._columns = {name: column for column, name in enumerate(fields)}
        self.types_signature = signature("gold_types", **models.annotator.versions)
        beta = f"{aggregation.beta:g}"
        self.info = MetricInfo(
            id=id,
            label=f"ERRANT {self._match.replace('-', ' ')} F{beta}".replace(" span correction", ""),
            description=f"How well the edits match the reference's{' in place' * bool(detection)}, "
            f"with precision counting {1 / aggregation.beta:.3g} times as much as recall.",
            signature=signature(
                "errant", **models.annotator.versions, match=self._match, beta=beta
            ),
            fields=fields,
            aggregation=aggregation,
            needs_gold=True,
        )

    def score_lines(self, lines: Sequence[Line]) -> Numbers:
        return np.array(list(map(self._count, self.proposed(lines), self.gold(lines))))

    def combine(self, rows: Rows, lines: Sequence[Sequence[Line]]) -> LineScores:
        """Typing gold edits takes a parse, so it waits until each line's annotator is chosen."""
        rows, untyped = list(rows), {}
        for place, i in enumerate(self.choose(rows)):
            rows[place] = rows[place][i : i + 1]
            if rows[place] and _has_own_types(lines[place][i].gold):
                untyped[place] = lines[place][i]
        typed = through_cache(
            self._models.cache,
            self.info.signature,
            {i: content_key("typed", self.cache_key(x).hex()) for i, x in untyped.items()},
            lambda places: self.score_lines(self.typed([untyped[i] for i in places])),
        )
        return super().combine([[typed[i]] if i in typed else x for i, x in enumerate(rows)], lines)

    def edits(self, gold: Sequence[M2Sentence], hypotheses: Sequence[str]) -> list[LineEdits]:
        plain = [Line(x.source, text) for x, text in zip(gold, hypotheses, strict=True)]
        lines = [
            [blank._replace(hypothesis=line.hypothesis) for blank in blanks]
            for blanks, line in zip(self.read_gold(gold), plain, strict=True)
        ]
        rows = iter(self.score_lines([line for options in lines for line in options]))
        chosen = self.choose([[next(rows) for _ in options] for options in lines])
        kept = [(x or [line])[i] for x, line, i in zip(lines, plain, chosen, strict=True)]
        wanted = self.gold(self.typed(kept))
        return [
            LineEdits(
                proposed,
                tuple(edit for edit in edits if edit.error_type != "UNK"),
                [*(x.annotations or x.annotators), None][i],
            )
            for x, i, proposed, edits in zip(gold, chosen, self.proposed(kept), wanted, strict=True)
        ]

    def typed(self, lines: Sequence[Line]) -> list[Line]:
        """With ERRANT's types for gold edits that have a corpus's own, such as `ArtOrDet`.

        Each takes a parse, so they are cached, and those of CoNLL-2014's annotators ship.
        """

        def retyped(line: Line) -> Line:
            types = (FULL_TYPES[int(rows[line.source, line.gold, x][0])] for x in line.gold)
            return line._replace(gold=tuple(replace(x, error_type=next(types)) for x in line.gold))

        texts = {x: apply_edits(x.source, x.gold) for x in lines if _has_own_types(x.gold)}
        keys = {
            (x.source, x.gold, e): content_key(x.source, text, f"{e.start} {e.end}", e.correction)
            for x, text in texts.items()
            for e in x.gold
        }
        rows = through_cache(self._models.cache, self.types_signature, keys, self._classify)
        return [retyped(line) if _has_own_types(line.gold) else line for line in lines]

    def _classify(self, wanted: list[tuple[str, Edits, Edit]]) -> Numbers:
        found = self._models.annotator.classify(wanted)
        # An edit that changes nothing is UNK to ERRANT, and would then count for nothing.
        types = (x if x in FULL_TYPES else "R:OTHER" for x in found)
        return np.array([[FULL_TYPES.index(x)] for x in types], np.float32)

    def _count(self, proposed: Edits, gold: Edits) -> Numbers:
        row = np.zeros(len(self._columns), np.float32)
        for outcome, edit in match_edits(proposed, gold, self._match):
            for name in (outcome, *(f"{group} {outcome}" for group in _groups(edit))):
                if name in self._columns:
                    row[self._columns[name]] += 1
        return row


def _has_own_types(gold: Edits) -> bool:
    types = (edit.error_type for edit in gold)
    return bool(gold) and not any(x == "UNK" or x.startswith(("M:", "R:", "U:")) for x in types)


def _groups(edit: Edit) -> tuple[str, ...]:
    """Its operation, its type, and both."""
    if edit.error_type == "UNK":
        return ("UNK",)
    missing, replacement, unnecessary = OPERATIONS
    seen = missing if edit.start == edit.end else replacement if edit.correction else unnecessary
    operation = _OPERATION_BY_PREFIX.get(edit.error_type[:2], seen)
    name = edit.error_type[2:] if edit.error_type[2:] in ERROR_TYPES else "OTHER"
    return operation, name, f"{operation[0]}:{name}"
