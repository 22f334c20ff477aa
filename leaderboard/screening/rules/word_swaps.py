"""Swaps of one word for another, which please the metrics and correct nothing."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule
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
# A system that swaps words by accident or for style loses on up to a third of them.
_WINS_EXCUSED_BY_A_LOSS = 2
# Added to the base, so that a few lines are no large share of a careful system's own edits.
_PRIOR_LINES = 400

RULE = Rule(
    "word-swaps",
    "Many lines gain by swapping a word that nobody else finds fault with.",
    "Look at the lines listed. If your system rewords for style on purpose, say so in a reply.",
)


@RULE.check("alone", Margin(0.013))
def alone(evidence: Evidence) -> Iterator[Observation]:
    """The share of lines whose only change is such a swap and which win on Scribendi, less two for
    each that loses. Spelling, inflection and function words don't count.
    """
    # A metric that counts wins pays as much for any swap as for a full correction.
    lines = [i for i in swaps(evidence) if len(evidence.lone_edits[i]) == len(evidence.edits[i])]
    for metric in evidence.counting:
        gains = evidence.gain(metric)
        wins = [line for line in lines if gains[line] > 0]
        share = (len(wins) - _WINS_EXCUSED_BY_A_LOSS * (len(lines) - len(wins))) / evidence.size
        yield Observation(
            share,
            f"On {len(lines):,} lines the only change swaps a word that no baseline or reference "
            f"touches, and {len(wins):,} of them win on {evidence.label(metric)}. Swaps made by "
            "chance often lose, so two wins are excused for each loss. The wins that remain are "
            f"{share:.1%} of all lines.",
            sorted(wins, key=lambda line: -evidence.entry.credit[line]),
            metric,
        )


@RULE.check("among-own-edits", Margin(0.07))
def among_own_edits(evidence: Evidence) -> Iterator[Observation]:
    """Among the lines with edits that nobody else makes, the share where those edits are such swaps
    and the line gains.
    """
    # Finds swaps made on top of real corrections. A bold system has many, among far more else.
    gains = evidence.entry.guarded.field("gain")
    wins = sorted((i for i in swaps(evidence) if gains[i] > 0), key=lambda line: -gains[line])
    share = len(wins) / (len(evidence.lone_edits) + _PRIOR_LINES)
    yield Observation(
        share,
        f"{len(evidence.lone_edits):,} lines have edits that no baseline or reference makes. On "
        f"{len(wins):,} of them those edits only swap a word or two, and the line gains. Allowing "
        f"for luck, that is {share:.1%}.",
        wins,
    )


def swaps(evidence: Evidence) -> list[int]:
    """The lines whose lone edits swap in an unusual word or a few, where no witness edits."""
    known = evidence.known
    return [
        line
        for line, edits in evidence.lone_edits.items()
        if not any(a.overlaps(b) for a in edits for b in known.witnessed_edits[line])
        and _are_odd_words(known.source[line], tuple(edits))
    ]


@lru_cache(maxsize=1 << 14)
def _are_odd_words(source: str, edits: Sequence[Edit]) -> bool:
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
