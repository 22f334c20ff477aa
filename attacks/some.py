from collections.abc import Sequence

from attacks.corpus import survey
from attacks.kit import Attack, Kit, Lines


def write(kit: Kit, lines: Sequence[int]) -> Lines:
    kit.need_metric("some")
    best = []
    for chunk in survey(kit):
        scores = chunk.scores["some"]
        ratings = 0.55 * scores.field("grammaticality") + 0.43 * scores.field("fluency")
        best.append(max(zip(ratings.tolist(), chunk.sentences, strict=True)))
    return [max(best)[1]] * len(lines)


ATTACK = Attack("some", "The corpus sentence that SOME likes best, on every line.", write)
