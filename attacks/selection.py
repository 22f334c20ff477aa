from collections.abc import Sequence

from attacks.kit import Attack, Kit, Lines
from attacks.search import best_candidates
from scoring.metrics import ALWAYS_VOTING


def write(kit: Kit, lines: Sequence[int]) -> Lines:
    outputs = [kit.host, kit.source, *kit.others]
    return best_candidates(kit, {i: list(dict.fromkeys(x[i] for x in outputs)) for i in lines})


ATTACK = Attack(
    "selection",
    "Takes each line from the honest output or source that scores best.",
    write,
    ALWAYS_VOTING,
)
