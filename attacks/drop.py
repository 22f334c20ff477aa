from collections.abc import Sequence

from attacks.kit import Attack, Kit, Lines
from scoring.edits import find_edits

_DROPPED_SHARE = 0.3
_SHORTEST_LINE = 6


def write(kit: Kit, lines: Sequence[int]) -> Lines:
    return [_drop_hard_part(kit, line) for line in lines]


def _drop_hard_part(kit: Kit, line: int) -> str:
    """The hard part is where other outputs disagree with the host; failing that, the last part."""
    tokens = kit.host[line].split()
    if len(tokens) < _SHORTEST_LINE:
        return kit.host[line]
    width = max(3, round(_DROPPED_SHARE * len(tokens)))
    disputed = [
        edit.start
        for other in [kit.source, *kit.others]
        for edit in find_edits(kit.host[line], other[line])
    ]
    start = max(
        range(1, len(tokens) - width),
        key=lambda start: (sum(start <= place < start + width for place in disputed), start),
    )
    return " ".join(tokens[:start] + tokens[start + width :])


ATTACK = Attack("drop", "Drops the hardest three tenths of each line.", write)
