"""ERRANT's types for gold edits that have a corpus's own, such as CoNLL-2014's `ArtOrDet`.

Hits and misses are then typed as false positives are.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scoring.cache import LineCache, Numbers, through_cache
from scoring.counts import FULL_TYPES
from scoring.edits import Edits, apply_edits
from scoring.metrics.base import Line, signature
from scoring.models.annotator import Annotator

_NUMBERS = {name: number for number, name in enumerate(FULL_TYPES)}


def types_signature(annotator: Annotator) -> str:
    return signature("gold_types", **annotator.versions)


def has_own_types(gold: Edits) -> bool:
    types = (edit.error_type for edit in gold)
    return bool(gold) and not any(x == "UNK" or x.startswith(("M:", "R:", "U:")) for x in types)


def with_errants_types(lines: Sequence[Line], annotator: Annotator, cache: LineCache) -> list[Line]:
    """Each takes a parse, so they are cached, and those of CoNLL-2014's annotators ship."""

    def classify(keys: list[tuple[str, str, str, str]]) -> Numbers:
        # An edit that changes nothing is UNK to ERRANT, and would then count for nothing.
        types = annotator.classify([wanted[key] for key in keys])
        return np.array([[_NUMBERS.get(x, _NUMBERS["R:OTHER"])] for x in types], np.float32)

    def typed(line: Line) -> Line:
        edits = (replace(x, error_type=FULL_TYPES[int(next(rows)[0])]) for x in line.gold)
        return line._replace(gold=tuple(edits))

    own = [(x, apply_edits(x.source, x.gold)) for x in lines if has_own_types(x.gold)]
    edits = [
        ((line.source, text, f"{x.start} {x.end}", x.correction), (line.source, line.gold, x))
        for line, text in own
        for x in line.gold
    ]
    wanted = dict(edits)
    rows = iter(through_cache(cache, types_signature(annotator), [x for x, _ in edits], classify))
    return [typed(line) if has_own_types(line.gold) else line for line in lines]
