"""M2 (Dahlmeier and Ng 2012): F0.5 of the reading of a line that matches the most gold edits.

A node (i, j) stands after i source tokens and j hypothesis tokens, and the lattice holds each step
of each shortest alignment. The paper adds an edge for every run of steps that could be one edit,
which takes hours on a line that loops. Here a run is carried on only while it is among the best.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from scoring.cache import Numbers
from scoring.counts import OUTCOMES, Counts
from scoring.edits import Edit
from scoring.metrics.aggregation import Aggregation
from scoring.metrics.base import Line, MetricInfo, signature
from scoring.metrics.edit_metric import EditMetric

_MAX_UNCHANGED = 2
# A path's cost is one number, whose digits are, from the weightiest: minus the gold edits matched,
# the steps outside them, the other edits, and the matches that change something.
_BASE = 1 << 15
_MATCH, _STEP, _EDIT, _HIT = (_BASE**power for power in (3, 2, 1, 0))

Tokens = tuple[str, ...]
Node = tuple[int, int]
Step = tuple[int, int, bool]
"""How many source and hypothesis tokens it passes, and whether it keeps one unchanged."""
Lattice = dict[Node, list[Step]]
"""The nodes after (0, 0), in order, each with the steps that lead to it."""
_STEPS: list[Step] = [(1, 1, True), (1, 1, False), (1, 0, False), (0, 1, False)]
_STEPS_BY_MASK = [[x for bit, x in enumerate(_STEPS) if mask >> bit & 1] for mask in range(16)]


class M2(EditMetric):
    uses_annotator = False  # Unless the references are plain text.
    info = MetricInfo(
        id="m2",
        label="M2 F0.5",
        description="How well the edits match the reference's, with the changes cut into edits in "
        "the way that matches most. Precision counts twice as much as recall.",
        signature=signature("m2", unchanged=_MAX_UNCHANGED, beta=Aggregation.F05.beta),
        fields=OUTCOMES,
        aggregation=Aggregation.F05,
        needs_gold=True,
    )

    def score_lines(self, lines: Sequence[Line]) -> Numbers:
        pairs = zip(lines, self.gold(lines), strict=True)
        return np.array([max_match(x.source, x.hypothesis, gold) for x, gold in pairs], np.float32)

    def merit(self, totals: Counts) -> tuple[float, ...]:
        """The official scorer's order. The rounding only keeps equal ratios equal."""
        return round(totals.f05, 12), totals.tp, -(totals.fp + totals.fn / 4)


def max_match(source: str, hypothesis: str, gold: Sequence[Edit]) -> Counts:
    """Of all the ways to read the hypothesis as edits, the counts of the one that fits best."""
    old, new = tuple(source.split()), tuple(hypothesis.split())
    if old == new:
        return Counts(0, 0, len(gold))
    lattice, matches = _lattice(old, new), defaultdict(list)
    for start, end in _gold_edges(lattice, new, gold):
        is_hit = old[start[0] : end[0]] != new[start[1] : end[1]]
        matches[end].append((start, is_hit * _HIT - _MATCH))
    cost = _least_cost(lattice, matches)
    hits, others = (cost // digit % _BASE for digit in (_HIT, _EDIT))
    return Counts(hits, others, len(gold) - hits)


def _least_cost(lattice: Lattice, matches: dict[Node, list[tuple[Node, int]]]) -> int:
    """Of two equal runs from one start the first stands, as in the official scorer."""
    costs = {(0, 0): 0}
    # Where the best edits that end at a node start, by how many tokens they have kept.
    starts: dict[Node, dict[int, Node]] = {(0, 0): {}}
    for (i, j), steps in lattice.items():
        befores = [((i - down, j - across), keeps) for down, across, keeps in steps]
        runs = {x: (costs[x] + _STEP + _EDIT * (not keeps), -keeps) for x, keeps in befores}
        for before, keeps in befores:
            cost = costs[before] + _STEP
            for kept, start in starts[before].items():
                if kept + keeps <= _MAX_UNCHANGED and (start not in runs or cost < runs[start][0]):
                    runs[start] = cost, kept + keeps
        best = min(runs.values())[0]
        for start, gain in matches.get((i, j), ()):
            best = min(best, costs[start] + gain)
        costs[i, j] = best
        # A run that has only kept a token, marked by -1, is no edit.
        starts[i, j] = {kept: x for x, (cost, kept) in runs.items() if cost == best and kept >= 0}
    return best


@lru_cache(maxsize=1)
def _lattice(old: Tokens, new: Tokens) -> Lattice:
    """Merges the alignments in which a substitution costs 1 with those in which it costs 2."""
    same = np.array(old, object)[:, None] == np.array(new, object)
    diagonal = np.multiply.outer([1, 2], ~same)
    to, back = np.split(_distances(np.concatenate([diagonal, diagonal[:, ::-1, ::-1]])), 2)
    # A step is on a shortest alignment if it comes to the node at the cost that the rest leaves.
    spare = to[:, -1:, -1:] - back[:, ::-1, ::-1]
    masks = np.zeros(to.shape[1:], int)
    masks[1:, 1:] += (to[:, :-1, :-1] + diagonal == spare[:, 1:, 1:]).any(axis=0) * (2 - same)
    masks[1:] += (to[:, :-1] + 1 == spare[:, 1:]).any(axis=0) * 4
    masks[:, 1:] += (to[:, :, :-1] + 1 == spare[:, :, 1:]).any(axis=0) * 8
    nodes = zip(*(axis.tolist() for axis in masks.nonzero()), strict=True)
    return dict(zip(nodes, (_STEPS_BY_MASK[x] for x in masks[masks > 0].tolist()), strict=True))


def _distances(diagonal: np.ndarray) -> np.ndarray:
    """Tables of edit distance, one for each table of what a substitution costs."""
    tables, rows, columns = diagonal.shape
    # Less the column's number, so that an insertion is free and a row is a running minimum.
    found = np.zeros((tables, rows + 1, columns + 1), int)
    for i in range(rows):
        row = found[:, i] + 1
        np.minimum(row[:, 1:], found[:, i, :-1] + diagonal[:, i] - 1, out=row[:, 1:])
        np.minimum.accumulate(row, axis=1, out=found[:, i + 1])
    return found + np.arange(columns + 1)


def _gold_edges(lattice: Lattice, new: Tokens, gold: Sequence[Edit]) -> Iterator[tuple[Node, Node]]:
    """An insertion gets one edge only, or a path could earn it twice by repeating the words."""
    inserted_until: dict[int, int] = {}
    for edit in gold:
        texts = {tuple(text.split()) for text in (edit.correction, *edit.alternatives)}
        is_insertion = edit.start == edit.end
        edges = sorted(
            ((edit.start, j), (edit.end, j + len(text)))
            for text in texts
            for j in range(inserted_until.get(edit.start, 0) * is_insertion, len(new) + 1)
            if (edit.end, j + len(text)) in lattice and new[j : j + len(text)] == text
        )
        for start, end in edges:
            if _is_one_edit(lattice, start, end):
                yield start, end
                if is_insertion:
                    inserted_until[edit.start] = end[1]
                    break


def _is_one_edit(lattice: Lattice, start: Node, end: Node) -> bool:
    """Whether the shortest run between them keeps few tokens, and changes one or is one step."""
    runs = {start: (0, 0)}
    for i in range(start[0], end[0] + 1):
        for j in range(start[1], end[1] + 1):
            for down, across, keeps in lattice.get((i, j), ()):
                if (run := runs.get((i - down, j - across))) and run[1] + keeps <= _MAX_UNCHANGED:
                    longer = run[0] + 1, run[1] + keeps
                    runs[i, j] = min(runs.get((i, j), longer), longer)
    steps, kept = runs.get(end, (0, 0))
    return steps == 1 or steps > kept
