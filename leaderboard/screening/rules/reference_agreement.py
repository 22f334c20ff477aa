"""The references are public, so an entry could have been made by looking at them."""

import math
from collections.abc import Iterator

import numpy as np

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule, positive_lines

RULE = Rule(
    "reference-agreement",
    "The entry follows the public reference more closely than a system that has not seen it.",
    "This can happen when the benchmark is part of a model's training data. Say in a reply what "
    "your system was trained and tuned on.",
)


@RULE.check("lines", Margin(0.05))
def same_lines(evidence: Evidence) -> Iterator[Observation]:
    """Of the lines where no single baseline writes what a reference does, the share where the entry
    does. A flag must clear the threshold by one standard error.
    """
    known = evidence.known
    outputs = [known.unchanged, *known.single_systems]
    unreached = {
        line: versions
        for line, references in enumerate(zip(*known.references, strict=True))
        if (versions := set(references) - {output.lines[line] for output in outputs})
    }
    matches = [line for line in unreached if evidence.entry.lines[line] in unreached[line]]
    if unreached:
        share = len(matches) / len(unreached)
        yield Observation(
            share,
            f"On {len(unreached):,} lines no single baseline writes what the public reference "
            f"does. The entry writes exactly that on {len(matches):,} of them, or {share:.1%}.",
            sorted(matches, key=lambda line: -len(evidence.edits[line])),
            doubt=math.sqrt(share * (1 - share) / len(unreached)),
        )


@RULE.check("credit", Margin(0.022), "credit")
def credit_of_same_lines(evidence: Evidence) -> Iterator[Observation]:
    """The score that those lines gain over the middle baseline. A flag must clear the threshold by
    two standard errors.
    """
    # Finds the few lines that are most worth taking.
    known = evidence.known
    if known.single_systems:
        own = evidence.entry.hashes
        is_new = (evidence.writers == 0) & (own != known.unchanged.hashes)
        lead = np.maximum(evidence.entry.credit - known.usual_credit, 0)
        lead *= is_new & known.is_given(own)
        yield Observation(
            float(lead.mean()),
            f"{np.count_nonzero(lead):,} lines equal the public reference where no single baseline "
            f"does, and beat the middle baseline. They add {lead.mean():.3f} to the guarded score.",
            positive_lines(lead),
            doubt=2 * float(lead.std()) / math.sqrt(evidence.size),
        )
