from collections.abc import Iterator

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule

# A system that swaps words by accident or for style loses on about a third of them.
_WINS_EXCUSED_BY_A_LOSS = 2


def observe(evidence: Evidence) -> Iterator[Observation]:
    bare = [i for i in evidence.odd_words if len(evidence.lone_edits[i]) == len(evidence.edits[i])]
    for metric in evidence.voting:
        gains = evidence.gain(metric)
        lines = [line for line in bare if line < len(gains)]
        wins = sorted((line for line in lines if gains[line] > 0), key=lambda line: -gains[line])
        losses = len(lines) - len(wins)
        yield Observation(
            (len(wins) - _WINS_EXCUSED_BY_A_LOSS * losses) / len(gains),
            f"On {len(lines):,} lines the only edits are unusual changes of single words, where "
            f"nobody else edits; {len(wins):,} of them gain on {evidence.label(metric)}.",
            wins,
            metric,
        )


RULE = Rule(
    "lone-words",
    "Lines correct nothing, but gain on a metric by changing words that nobody else touches.",
    observe,
    Margin(0.013, spreads=2),
)
