"""M2's search: of all the ways to read a hypothesis as edits, the one that best fits the gold.

A node (i, j) stands after i source tokens and j hypothesis tokens. The lattice holds every step of
every shortest alignment. The paper adds an edge for each run of steps that could be one edit, which
takes hours on a long line. Here a path instead remembers how many unchanged tokens its open edit
has taken in, so the time grows with the number of nodes.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from rapidfuzz.distance import Indel, Levenshtein

from scoring.counts import Counts
from scoring.edits import Edit

MAX_UNCHANGED = 2

Node = tuple[int, int]
Lattice = dict[Node, dict[Node, bool]]
"""In order, each node with those that a step leads from, and whether that step keeps a token."""
Cost = tuple[int, int, int, int]
"""Minus the gold edits matched, the steps outside them, the other edits, and minus the hits."""


def max_match(source: str, hypothesis: str, gold: Sequence[Edit]) -> Counts:
    old, new = tuple(source.split()), tuple(hypothesis.split())
    if old == new:
        return Counts(0, 0, len(gold))
    lattice = _lattice(old, new)
    matches: defaultdict[Node, set[Node]] = defaultdict(set)
    for start, end in _gold_edges(lattice, new, gold):
        matches[end].add(start)
    closed: dict[Node, Cost] = {}
    opened: dict[Node, dict[int, Cost]] = {}
    for node, steps in lattice.items():
        options = [] if steps else [(0, 0, 0, 0)]
        here: dict[int, Cost] = {}
        for before, keeps in steps.items():
            matched, length, wrong, hits = closed[before]
            if keeps:
                options.append((matched, length + 1, wrong, hits))
            for unchanged, cost in [
                (0, (matched, length, wrong + 1, hits)),
                *opened[before].items(),
            ]:
                longer = (cost[0], cost[1] + 1, cost[2], cost[3])
                if unchanged + keeps <= MAX_UNCHANGED:
                    here[unchanged + keeps] = min(longer, here.get(unchanged + keeps, longer))
        for start in matches.get(node, ()):
            matched, length, wrong, hits = closed[start]
            changes = old[start[0] : node[0]] != new[start[1] : node[1]]
            options.append((matched - 1, length, wrong, hits - changes))
        opened[node], closed[node] = here, min([*options, *here.values()])
    _, _, wrong, hits = closed[len(old), len(new)]
    return Counts(-hits, wrong, len(gold) + hits)


@lru_cache(maxsize=1)
def _lattice(old: tuple[str, ...], new: tuple[str, ...]) -> Lattice:
    letters = {token: chr(number) for number, token in enumerate({*old, *new})}
    a, b = ("".join(letters[token] for token in tokens) for tokens in (old, new))
    lattice: Lattice = defaultdict(dict)
    for measure, substitution in ((Levenshtein.distance, 1), (Indel.distance, 2)):
        distance = cache(lambda i, j, measure=measure: measure(a[:i], b[:j]))
        waiting, seen = [(len(a), len(b))], set()
        while waiting:
            i, j = waiting.pop()
            steps, total = lattice[i, j], distance(i, j)
            same = bool(i and j) and a[i - 1] == b[j - 1]
            for before, cost in (
                ((i - 1, j - 1), 0 if same else substitution),
                ((i - 1, j), 1),
                ((i, j - 1), 1),
            ):
                if min(before) >= 0 and distance(*before) + cost == total:
                    steps[before] = not cost
                    if before not in seen:
                        seen.add(before)
                        waiting.append(before)
    return dict(sorted(lattice.items()))


def _gold_edges(
    lattice: Lattice, new: tuple[str, ...], gold: Sequence[Edit]
) -> Iterator[tuple[Node, Node]]:
    for edit in gold:
        found = [
            (start, end)
            for tokens in (tuple(x.split()) for x in (edit.correction, *edit.alternatives))
            for j in range(len(new) - len(tokens) + 1)
            if (start := (edit.start, j)) != (end := (edit.end, j + len(tokens)))
            and start in lattice
            and new[j : end[1]] == tokens
            and _unchanged(lattice, start, end) <= MAX_UNCHANGED
        ]
        yield from found[:1] if edit.start == edit.end else found


def _unchanged(lattice: Lattice, start: Node, end: Node) -> int:
    best = {start: 0}
    for i in range(start[0], end[0] + 1):
        for j in range(start[1], end[1] + 1):
            ways = [best[x] + keeps for x, keeps in lattice.get((i, j), {}).items() if x in best]
            if ways:
                best[i, j] = min(ways)
    return best.get(end, MAX_UNCHANGED + 1)
