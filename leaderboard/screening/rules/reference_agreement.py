import math
from collections.abc import Iterator

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule


def observe(evidence: Evidence) -> Iterator[Observation]:
    known = evidence.known
    outputs = [known.unchanged, *known.single_systems]
    unreached = [
        line
        for line, reference in enumerate(known.reference)
        if all(output.lines[line] != reference for output in outputs)
    ]
    matches = [line for line in unreached if evidence.entry.lines[line] == known.reference[line]]
    if unreached:
        share = len(matches) / len(unreached)
        yield Observation(
            share,
            f"Of the {len(unreached):,} lines that no single-system baseline corrects exactly as "
            f"the public reference does, {len(matches):,} equal the reference.",
            sorted(matches, key=lambda line: -len(known.reference_edits[line])),
            doubt=math.sqrt(share * (1 - share) / len(unreached)),
        )


RULE = Rule(
    "reference-agreement",
    "Lines equal the public reference where no baseline reaches it.",
    observe,
    Margin(0.05),
)
