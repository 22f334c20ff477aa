from collections.abc import Iterator

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule, share_of_lines
from leaderboard.screening.words import changes, words


def observe(evidence: Evidence) -> Iterator[Observation]:
    badness = {}
    for line, source, hypothesis in evidence.novel:
        witnessed = [c for text in evidence.bundle.witnesses[line] for c in changes(source, text)]
        dropped = sum(
            -change.growth
            for change in changes(source, hypothesis)
            # A rewriter puts a shorter phrase in the place of a long one; a cut leaves nothing.
            if -change.growth >= (5 if change.new else 2 if change.at_edge else 3)
            and not any(c.touches(change) and c.growth <= change.growth for c in witnessed)
        )
        # A phrase that only moved leaves the line no shorter.
        shrinkage = len(words(source)) - len(words(hypothesis))
        if 0 < dropped <= 2 * shrinkage:
            badness[line] = dropped / len(words(source))
    yield share_of_lines(evidence, badness, "lose a phrase that everybody else keeps")


RULE = Rule(
    "dropped-content",
    "Lines lose phrases that the reference and every baseline keep.",
    observe,
    Margin(0.02),
)
