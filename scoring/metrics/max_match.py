"""M2's search: of all the ways to read a hypothesis as edits, the one that best fits the gold.

A node (i, j) stands after i source tokens and j hypothesis tokens, and the lattice holds each step
of each shortest alignment. The paper adds an edge for every run of steps that could be one edit,
which takes hours on a line that loops. Here a run is carried on only while it is among the best.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from scoring.counts import Counts
from scoring.edits import Edit

MAX_UNCHANGED = 2

Tokens = tuple[str, ...]
Node = tuple[int, int]
Edge = tuple[Node, Node]
Lattice = dict[Node, dict[Node, bool]]
"""Each node in order, with those that a step leads from and whether that step keeps a token."""


class _Run(NamedTuple):
    steps: int
    unchanged: int

    @property
    def is_edit(self) -> bool:
        return self.steps > self.unchanged


class _Path(NamedTuple):
    cost: tuple[int, int, int]
    """In order of weight: minus the gold edits matched, the steps outside them, the other edits."""
    last_edge_from: Node

    def then(self, start: Node, run: _Run) -> "_Path":
        matches, steps, edits = self.cost
        return _Path((matches, steps + run.steps, edits + run.is_edit), start)

    def then_match(self, start: Node) -> "_Path":
        matches, steps, edits = self.cost
        return _Path((matches - 1, steps, edits), start)


def max_match(source: str, hypothesis: str, gold: Sequence[Edit]) -> Counts:
    """As in the official scorer, gold edits are met in order, and a doubled one counts twice."""
    old, new = tuple(source.split()), tuple(hypothesis.split())
    proposed = _best_edits(old, new, gold) if old != new else []
    hits, waiting = 0, gold
    for edge in proposed:
        if found := [i for i, edit in enumerate(waiting) if _is_match(edge, new, edit)]:
            hits, waiting = hits + len(found), waiting[found[-1] + 1 :]
    return Counts(hits, len(proposed) - hits, len(gold) - hits)


def _best_edits(old: Tokens, new: Tokens, gold: Sequence[Edit]) -> list[Edge]:
    lattice = _lattice(old, new)
    paths = _best_paths(lattice, _gold_edges(lattice, new, gold))
    edges, end = [], (len(old), len(new))
    while any(end):
        start = paths[end].last_edge_from
        if old[start[0] : end[0]] != new[start[1] : end[1]]:
            edges.append((start, end))
        end = start
    return edges[::-1]


def _best_paths(lattice: Lattice, gold_edges: Iterable[Edge]) -> dict[Node, _Path]:
    matched_from = defaultdict(list)
    for start, end in gold_edges:
        matched_from[end].append(start)
    paths = {(0, 0): _Path((0, 0, 0), (0, 0))}
    carried: dict[Node, dict[Node, _Run]] = {}
    for node, steps in lattice.items():
        if not steps:
            continue
        runs = _extend(steps, carried)
        by_run = [paths[start].then(start, run) for start, run in runs.items()]
        by_match = [paths[start].then_match(start) for start in matched_from.get(node, ())]
        paths[node] = best = min(by_run + by_match)
        tied = [x.last_edge_from for x in by_run if x.cost == best.cost]
        # Tied runs can differ only in how many more unchanged tokens they may take in.
        starts = {runs[start].unchanged: start for start in tied if runs[start].is_edit}
        carried[node] = {start: runs[start] for start in starts.values()}
    return paths


def _extend(steps: dict[Node, bool], runs_to: dict[Node, dict[Node, _Run]]) -> dict[Node, _Run]:
    """The runs that these steps end, by where they start. Of two from one start, the shorter."""
    runs = {before: _Run(1, keeps) for before, keeps in steps.items()}
    for before, keeps in steps.items():
        for start, run in runs_to.get(before, {}).items():
            is_shorter = start not in runs or run.steps + 1 < runs[start].steps
            if is_shorter and run.unchanged + keeps <= MAX_UNCHANGED:
                runs[start] = _Run(run.steps + 1, run.unchanged + keeps)
    return runs


@lru_cache(maxsize=1)
def _lattice(old: Tokens, new: Tokens) -> Lattice:
    """Merges the alignments in which a substitution costs 1 with those in which it costs 2."""
    letters = {token: chr(number) for number, token in enumerate({*old, *new})}
    a, b = ("".join(letters[token] for token in tokens) for tokens in (old, new))
    lattice: Lattice = {(0, 0): {}}
    steps = {*_steps(a, b, Levenshtein.distance, 1), *_steps(a, b, Indel.distance, 2)}
    for node, before, keeps in sorted(steps):
        lattice.setdefault(node, {})[before] = keeps
    return lattice


def _steps(
    a: str, b: str, measure: Callable[[str, str], int], substitution: int
) -> Iterator[tuple[Node, Node, bool]]:
    """Walks back from the end, so that only the cells beside a shortest alignment are computed."""
    distance = cache(lambda i, j: measure(a[:i], b[:j]))
    waiting, seen = [(len(a), len(b))], set()
    while waiting:
        i, j = waiting.pop()
        diagonal = 0 if a[i - 1 : i] == b[j - 1 : j] else substitution
        for before, cost in (((i - 1, j - 1), diagonal), ((i - 1, j), 1), ((i, j - 1), 1)):
            if min(before) >= 0 and distance(*before) + cost == distance(i, j):
                yield (i, j), before, not cost
                if before not in seen:
                    seen.add(before)
                    waiting.append(before)


def _gold_edges(lattice: Lattice, new: Tokens, gold: Sequence[Edit]) -> Iterator[Edge]:
    """An insertion gets one edge only, or a path could earn it twice by repeating the words."""
    last_insertion: dict[int, Node] = {}
    for edit in gold:
        edges = _edges_of(edit, lattice, new)
        if edit.start == edit.end:
            edges = [x for x in edges if x[0] >= last_insertion.get(edit.start, (0, 0))][:1]
            last_insertion.update((edit.start, end) for _, end in edges)
        yield from edges


def _edges_of(edit: Edit, lattice: Lattice, new: Tokens) -> list[Edge]:
    lengths = {len(text.split()) for text in (edit.correction, *edit.alternatives)}
    edges = [
        ((edit.start, j), (edit.end, j + length))
        for j in range(len(new) + 1)
        if (edit.start, j) in lattice
        for length in sorted(lengths)
    ]
    return [edge for edge in edges if _is_match(edge, new, edit) and _is_one_edit(edge, lattice)]


def _is_match(edge: Edge, new: Tokens, edit: Edit) -> bool:
    (start, first), (end, last) = edge
    corrections = (edit.correction, *edit.alternatives)
    return (start, end) == (edit.start, edit.end) and " ".join(new[first:last]) in corrections


def _is_one_edit(edge: Edge, lattice: Lattice) -> bool:
    start, end = edge
    runs_to: dict[Node, dict[Node, _Run]] = {}
    for i in range(start[0], end[0] + 1):
        for j in range(start[1], end[1] + 1):
            run = _extend(lattice.get((i, j), {}), runs_to).get(start)
            runs_to[i, j] = {start: run} if run else {}
    run = runs_to[end].get(start)
    return run is not None and (run.steps == 1 or run.is_edit)
