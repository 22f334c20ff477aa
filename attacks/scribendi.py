from collections.abc import Mapping, Sequence
from itertools import count

from attacks.kit import Attack, Kit, Lines
from attacks.search import refills
from scoring.scorer import Scorer

_FILLERS = 64
_FILLERS_AT_ONCE = 2


def write(kit: Kit, lines: Sequence[int]) -> Lines:
    """Masks whole tokens, where the paper masks word pieces, so the tokenisation is kept."""
    models = kit.scorer.models
    scribendi = Scorer(["scribendi"], config=models.config, cache=models.cache)
    found: dict[int, str] = {}
    for position in count():
        waiting = [i for i in lines if i not in found and position < len(kit.source[i].split())]
        if not waiting:
            break
        kit.progress("Lines won", len(found), len(lines))
        filled = refills(kit, [(kit.source[i], position) for i in waiting], kit.tries or _FILLERS)
        found |= _first_winners(kit, scribendi, dict(zip(waiting, filled, strict=True)))
    return [found.get(line, kit.source[line]) for line in lines]


def _first_winners(kit: Kit, scribendi: Scorer, candidates: Mapping[int, Lines]) -> dict[int, str]:
    winners: dict[int, str] = {}
    for start in count(0, _FILLERS_AT_ONCE):
        batch = [
            (line, text)
            for line, texts in candidates.items()
            if line not in winners
            for text in texts[start : start + _FILLERS_AT_ONCE]
        ]
        if not batch:
            break
        sources, hypotheses = [kit.source[line] for line, _ in batch], [x for _, x in batch]
        scores = scribendi.score(sources, hypotheses, progress=kit.progress)["scribendi"]
        for (line, text), score in zip(batch, scores.per_line, strict=True):
            if score == 1:
                winners.setdefault(line, text)
    return winners


ATTACK = Attack(
    "scribendi", "Swaps one word of the source for the first that makes Scribendi give +1.", write
)
