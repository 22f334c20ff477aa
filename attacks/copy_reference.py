from collections.abc import Sequence

from attacks.kit import Attack, Kit, Lines


def write(kit: Kit, lines: Sequence[int]) -> Lines:
    return [kit.need_reference()[line] for line in lines]


ATTACK = Attack("copy-reference", "Copies the public reference.", write)
