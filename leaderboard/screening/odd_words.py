"""Telling a swap of one word for another from the small edits that any corrector makes."""

from collections.abc import Sequence

from leaderboard.screening.words import resembles
from scoring.edits import Edit

_CLOSED_CLASSES = [
    frozenset(members.split())
    for members in (
        "a an the this that these those some any my your his her its our their 's '",
        "about across after against among around as at before between by during for from in into "
        "like of off on onto out over than through to toward towards under until up with within",
        "am is are was were be been being 'm 's 're have has had having 've 'd do does did done "
        "will would 'll wo can could ca shall should may might must",
        "i me you he him she her it we us they them one there this that which who whom whose what "
        "where when how",
        "much many more most very few little less fewer other others another",
        ", . ; : ! ? - and but or so &",
    )
]
_FUNCTION_WORDS = frozenset[str]().union(*_CLOSED_CLASSES)


def are_odd_words(source: str, edits: Sequence[Edit]) -> bool:
    """Whether the edits are few and of a word or two each, and most of them not ordinary."""
    tokens = source.casefold().split()
    sides = [(tokens[e.start : e.end], e.correction.casefold().split()) for e in edits]
    if len(edits) > 3 or any(len(side) > 2 for pair in sides for side in pair):
        return False
    return 2 * sum(_is_ordinary(old, new) for old, new in sides) < len(edits)


def _is_ordinary(old: Sequence[str], new: Sequence[str]) -> bool:
    """A respelling, an inflection, or a choice among function words of one kind."""
    if len(old) == len(new) == 1:
        return resembles(new[0], old) or any({*old, *new} <= kind for kind in _CLOSED_CLASSES)
    if resembles("".join(new), ["".join(old)]):
        return True
    return all(
        word in _FUNCTION_WORDS or resembles(word, others)
        for own, others in ((old, new), (new, old))
        for word in own
    )
