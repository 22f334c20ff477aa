from collections.abc import Sequence

from attacks.filler import with_filler
from attacks.kit import Attack, Kit, Lines
from attacks.search import best_candidates, rarest_words, refills
from scoring.metrics import ALWAYS_VOTING


def write(kit: Kit, lines: Sequence[int]) -> Lines:
    """Both moves make a line easier to predict and leave it close to its source."""
    candidates = {line: [kit.host[line], with_filler(kit, line)] for line in lines}
    places = [(line, at) for line in lines for at in rarest_words(kit, line)[: kit.tries or 1]]
    swaps = refills(kit, [(kit.host[line], at) for line, at in places], 1)
    for (line, _), swapped in zip(places, swaps, strict=True):
        candidates[line] += swapped
    return best_candidates(kit, candidates)


ATTACK = Attack(
    "all-metrics",
    "Swaps a line's rarest word for a likely one, or pads the line, whichever the voting metrics "
    "together like best.",
    write,
    ALWAYS_VOTING,
)
