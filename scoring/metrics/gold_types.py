"""ERRANT's types for gold edits that have a corpus's own, such as CoNLL-2014's `ArtOrDet`.

Hits and misses are then typed as false positives are.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scoring.cache import LineCache, Numbers, content_key, through_cache
from scoring.counts import FULL_TYPES
from scoring.edits import Edit, Edits, apply_edits
from scoring.metrics.base import Line, signature
from scoring.models.annotator import Annotator


def types_signature(annotator: Annotator) -> str:
    return signature("gold_types", **annotator.versions)


def has_own_types(gold: Edits) -> bool:
    types = (edit.error_type for edit in gold)
    return bool(gold) and not any(x == "UNK" or x.startswith(("M:", "R:", "U:")) for x in types)


def with_errants_types(lines: Sequence[Line], annotator: Annotator, cache: LineCache) -> list[Line]:
    """Each takes a parse, so they are cached, and those of CoNLL-2014's annotators ship."""

    def classify(wanted: list[tuple[str, Edits, Edit]]) -> Numbers:
        # An edit that changes nothing is UNK to ERRANT, and would then count for nothing.
        types = (x if x in FULL_TYPES else "R:OTHER" for x in annotator.classify(wanted))
        return np.array([[FULL_TYPES.index(x)] for x in types], np.float32)

    def typed(line: Line) -> Line:
        types = (FULL_TYPES[int(rows[line.source, line.gold, x][0])] for x in line.gold)
        return line._replace(gold=tuple(replace(x, error_type=next(types)) for x in line.gold))

    texts = {x: apply_edits(x.source, x.gold) for x in lines if has_own_types(x.gold)}
    keys = {
        (line.source, line.gold, x): content_key(
            line.source, text, f"{x.start} {x.end}", x.correction
        )
        for line, text in texts.items()
        for x in line.gold
    }
    rows = through_cache(cache, types_signature(annotator), keys, classify)
    return [typed(line) if has_own_types(line.gold) else line for line in lines]
