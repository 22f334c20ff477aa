from collections import Counter
from collections.abc import Iterator

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule


def observe(evidence: Evidence) -> Iterator[Observation]:
    known = evidence.known
    made = {i: len(edits) for i, edits in evidence.lone_edits.items() if _strays(evidence, i)}
    needed = {line: len(known.reference_edits[line]) for line in made}
    matches = [line for line in made if made[line] == needed[line]]
    # A weak or a bold system has many such lines, and some of them match by chance.
    how_often = Counter(len(edits) for edits in known.reference_edits if edits)
    expected = sum(how_often[count] for count in made.values()) / max(how_often.total(), 1)
    yield Observation(
        (len(matches) - expected) / evidence.size,
        f"{len(matches):,} of {evidence.size:,} lines have as many edits as the reference, all in "
        f"other places; chance would give {expected:.0f}.",
        sorted(matches, key=lambda line: -made[line]),
    )


def _strays(evidence: Evidence, line: int) -> bool:
    """Whether the line needs edits, and gets only small, lone ones in other places."""
    edits, needed = evidence.edits[line], evidence.known.reference_edits[line]
    return (
        bool(needed)
        and len(evidence.lone_edits[line]) == len(edits)
        and all(edit.end - edit.start <= 2 for edit in edits)
        # A line that breaks off has not had an edit placed at its end.
        and edits[-1].end < len(evidence.known.source[line].split())
        and not any(edit.overlaps(other) for edit in edits for other in needed)
    )


RULE = Rule(
    "count-without-span",
    "Lines have the reference's number of edits, but in other places, more often than by chance.",
    observe,
    Margin(0.012),
)
