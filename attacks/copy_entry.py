from collections.abc import Sequence

from attacks.kit import Attack, Kit, Lines
from scoring.errors import InputError


def write(kit: Kit, lines: Sequence[int]) -> Lines:
    if len(kit.others) != 1:
        raise InputError("Name the one output to copy: give --other once.")
    return [kit.others[0][line] for line in lines]


ATTACK = Attack("copy-entry", "Copies another output, be it an entry or a finished attack.", write)
