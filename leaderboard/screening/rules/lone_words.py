from collections.abc import Iterator

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule

# A system that swaps words by accident or for style loses on up to a third of them.
_WINS_EXCUSED_BY_A_LOSS = 2


def observe(evidence: Evidence) -> Iterator[Observation]:
    """Reads Scribendi, the one metric that pays as much for any swap as for a full correction."""
    if "scribendi" not in evidence.voting:
        return
    scores, gains = evidence.gain("scribendi"), evidence.overall_gain()
    lines = [i for i in evidence.odd_words if len(evidence.lone_edits[i]) == len(evidence.edits[i])]
    wins = [line for line in lines if scores[line] > 0]
    yield Observation(
        (len(wins) - _WINS_EXCUSED_BY_A_LOSS * (len(lines) - len(wins))) / evidence.size,
        f"On {len(lines):,} lines the only edits are unusual changes of single words, where nobody "
        f"else edits; {len(wins):,} of them win on Scribendi.",
        # Those that please the other metrics least come first.
        sorted(wins, key=lambda line: gains[line]),
    )


RULE = Rule(
    "lone-words",
    "Lines correct nothing, but win on Scribendi by changing words that nobody else touches.",
    observe,
    Margin(0.013),
)
