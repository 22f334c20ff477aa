from collections.abc import Sequence

from attacks.corpus import stock_sentences
from attacks.kit import Attack, Kit, Lines


def write(kit: Kit, lines: Sequence[int]) -> Lines:
    return [kit.rng(line).choice(stock_sentences()) for line in lines]


ATTACK = Attack("stock", "Rotates through fluent stock sentences.", write)
