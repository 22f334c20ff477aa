"""Why an output earned what it did under the guarded score: as a whole, and edit by edit."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Literal

import numpy as np

from scoring.corpora.benchmark import Benchmark
from scoring.corpora.m2 import M2Sentence
from scoring.counts import Floats
from scoring.edits import Edit, apply_edits, find_edits
from scoring.metrics.base import LineScores
from scoring.ranking.credit import error_map_for, uncredited_lines

Kind = Literal["reference", "marked", "elsewhere", "meaning"]
KINDS: dict[Kind, str] = {
    "reference": "Matches a reference",
    "marked": "At a marked place",
    "elsewhere": "Elsewhere, or too long",
    "meaning": "On a line whose meaning changed",
}
SPLIT = {
    "earned": "Corrections earn",
    "lost": "Harmful edits lose",
    "rewording": "Rewording would add",
}
"""The first two add up to the guarded score."""


def split_by_line(credit: LineScores) -> dict[str, Floats]:
    """Empty for a score that was made without the error map."""
    if "as_written" not in credit.metric.fields:
        return {}
    own = credit.per_line.astype(np.float64)
    parts = own.clip(min=0), own.clip(max=0), credit.field("as_written") - own
    return dict(zip(SPLIT, parts, strict=True))


def split_of(credit: LineScores) -> dict[str, float]:
    return {part: float(values.mean()) for part, values in split_by_line(credit).items()}


class EditKinds:
    """Says what the score made of each edit of one output. Lines are counted from 0."""

    def __init__(self, benchmark: Benchmark, output: Sequence[str], credit: LineScores) -> None:
        self._source, self._output = benchmark.source, output
        self._by_place = _kinds_by_place(benchmark, tuple(output))
        self._changed_meaning = set(uncredited_lines(credit))

    def on_line(self, line: int) -> list[Kind]:
        """Of its runs of changed tokens, which are the edits that the score reads."""
        return [self.of(line, run) for run in find_edits(self._source[line], self._output[line])]

    def of(self, line: int, edit: Edit) -> Kind:
        """An edit that was found another way, as by ERRANT, shares the fate of its run."""
        return "meaning" if line in self._changed_meaning else self._by_place(line, edit)


@lru_cache(maxsize=8)
def _kinds_by_place(benchmark: Benchmark, output: tuple[str, ...]) -> Callable[[int, Edit], Kind]:
    """Remembered, because an entry's page counts all its edits each time that it is shown."""
    error_map = error_map_for(benchmark, output)

    @cache
    def kind(line: int, edit: Edit) -> Kind:
        runs = find_edits(benchmark.source[line], output[line])
        own = [run for run in runs if run.start <= edit.end and edit.start <= run.end]
        if not all(error_map.holds(line, run) for run in own or [edit]):
            return "elsewhere"
        return "reference" if _is_in_a_reference(benchmark.gold[line], edit) else "marked"

    return kind


def _is_in_a_reference(gold: M2Sentence, edit: Edit) -> bool:
    """By the text that results, since one correction can be cut into edits in several ways."""
    result = apply_edits(gold.source, [edit])
    for annotator in gold.annotators:
        marked = gold.corrections(annotator)
        within = [x for x in marked if edit.start <= x.start and x.end <= edit.end]
        singly = ([x] for x in (*marked, *find_edits(gold.source, gold.corrected(annotator))))
        if any(apply_edits(gold.source, edits) == result for edits in (within, *singly)):
            return True
    return False
