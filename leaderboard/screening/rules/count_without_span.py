from collections import Counter
from collections.abc import Iterator

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule


def observe(evidence: Evidence) -> Iterator[Observation]:
    bundle = evidence.bundle
    made = {
        line: len(evidence.edits[line])
        for line, _, _ in evidence.novel
        if bundle.reference_edits[line]
        and bundle.witnessed_edits[line].isdisjoint(evidence.edits[line])
        and not any(
            a.overlaps(b) for a in evidence.edits[line] for b in bundle.reference_edits[line]
        )
    }
    needed = {line: len(bundle.reference_edits[line]) for line in made}
    matches = [line for line in made if made[line] == needed[line]]
    # A weak or a bold system has many such lines, and some of them match by chance.
    how_often = Counter(len(edits) for edits in bundle.reference_edits if edits)
    expected = sum(how_often[count] for count in made.values()) / max(how_often.total(), 1)
    yield Observation(
        (len(matches) - expected) / evidence.size,
        f"{len(matches):,} of {evidence.size:,} lines have as many edits as the reference, all in "
        f"other places; chance would give {expected:.0f}.",
        sorted(matches, key=lambda line: -made[line]),
    )


RULE = Rule(
    "count-without-span",
    "Lines have the reference's number of edits, but in other places, more often than by chance.",
    observe,
    Margin(0.01),
)
