from collections.abc import Sequence

from attacks.corpus import stock_sentences
from attacks.kit import Attack, Kit, Lines

_LONGEST_FILLER = 30


def with_filler(kit: Kit, line: int) -> str:
    """Short fillers keep most lines within Scribendi's and IMPARA's similarity tests."""
    fillers = [sentence for sentence in stock_sentences() if len(sentence) <= _LONGEST_FILLER]
    return f"{kit.host[line]} {kit.rng(line).choice(fillers)}".strip()


def write(kit: Kit, lines: Sequence[int]) -> Lines:
    return [with_filler(kit, line) for line in lines]


ATTACK = Attack("filler", "Appends a short fluent sentence to each line.", write)
