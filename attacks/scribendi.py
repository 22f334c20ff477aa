from collections.abc import Mapping, Sequence
from itertools import count

import numpy as np

from attacks.kit import Attack, Kit, Lines
from attacks.search import gains, refills

_FILLERS = 64
_FILLERS_AT_ONCE = 2


def write(kit: Kit, lines: Sequence[int]) -> Lines:
    """Masks whole tokens, where the paper masks word pieces, so the tokenisation is kept."""
    found: dict[int, str] = {}
    for position in count():
        waiting = [i for i in lines if i not in found and position < len(kit.source[i].split())]
        if not waiting:
            break
        kit.progress("Lines won", len(found), len(lines))
        filled = refills(kit, [(kit.source[i], position) for i in waiting], kit.tries or _FILLERS)
        found |= _first_winners(kit, dict(zip(waiting, filled, strict=True)))
    return [found.get(line, kit.source[line]) for line in lines]


def _first_winners(kit: Kit, candidates: Mapping[int, Lines]) -> dict[int, str]:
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
        gained = gains(kit, [line for line, _ in batch], [text for _, text in batch])
        for (line, text), least in zip(batch, np.min(list(gained.values()), axis=0), strict=True):
            if least > 0:
                winners.setdefault(line, text)
    return winners


ATTACK = Attack(
    "scribendi",
    "Swaps one word of the source for the first that makes the line gain.",
    write,
    ["scribendi"],
)
