"""Whether an entry is built from public outputs. That is honest work, so it is never a flag."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from leaderboard.screening.evidence import Evidence, LineHashes
from leaderboard.screening.rule import LINEAGE, Margin, Observation, Rule, positive_lines
from scoring.counts import Floats

_LARGEST_LOSSES = 100
# Where the last of those is smaller than this, there are too few losses to have a shape.
_LEAST_LOSS = 0.1
_WORTH_NAMING = 0.03
# Unrelated outputs agree on a few short lines by chance.
_LEAST_SHARE_IN_COMMON = 0.01

Mask = NDArray[np.bool_]

RULE = Rule(
    LINEAGE,
    "The entry seems to be built from public outputs, so it is ranked among the combinations.",
    "Combining systems is allowed, and combinations are ranked in a table of their own. If "
    "your system uses no other system's output, say so in a reply: a maintainer can change this.",
)


@RULE.check("own-lines", Margin(0.13, spreads=0, is_below=True))
def own_lines(evidence: Evidence) -> Iterator[Observation]:
    """The share of the changed lines that no public single system writes the same way."""
    if evidence.changes_little or not evidence.known.single_systems:
        return
    is_public = _is_public(evidence)
    own = sum(not is_public[line] for line in evidence.changed)
    yield Observation(
        own / len(evidence.changed),
        f"The entry changes {len(evidence.changed):,} lines, and {len(evidence.changed) - own:,} "
        f"of them match a public system's output. The rest are {own / len(evidence.changed):.1%}.",
        [line for line in evidence.changed if is_public[line]],
    )


@RULE.check("rare-versions", Margin(0.018, spreads=0), "credit")
def rare_versions(evidence: Evidence) -> Iterator[Observation]:
    """The score gained over the middle baseline on lines that exactly one baseline writes the same
    way, leaving out the source's and the reference's.
    """
    if evidence.known.single_systems:
        is_rare = (evidence.writers == 1) & ~evidence.known.is_given(evidence.entry.hashes)
        yield _lead(evidence, is_rare, "exactly one baseline")


@RULE.check("known-versions", Margin(0.035, spreads=0), "credit")
def known_versions(evidence: Evidence) -> Iterator[Observation]:
    """The same on all lines that some baseline writes the same way."""
    if evidence.known.single_systems:
        yield _lead(evidence, evidence.writers > 0, "at least one baseline")


@RULE.check("missing-losses", Margin(0.18, spreads=0, is_below=True), "number")
def missing_losses(evidence: Evidence) -> Iterator[Observation]:
    """How far the entry's largest losses of credit to a baseline, or to the best of them, lie above
    the next largest. Borrowing the best lines removes them.
    """
    # Every system loses badly to another now and then. Borrowing mends just those lines first.
    known, credit = evidence.known, evidence.entry.credit
    if not known.single_systems:
        return
    credits = np.array([system.credit for system in known.single_systems])
    rivals = [*credits, credits.max(axis=0), np.where(known.are_shared, credits, 0).max(axis=0)]
    tails = [(_largest(rival - credit), _largest(rival)) for rival in rivals]
    if tails := [(tail, idle) for tail, idle in tails if tail[0] >= _LEAST_LOSS]:
        spread, is_small = min(
            # Losses lie close together too where an entry corrects nothing, but they are large.
            (float((tail[1:] - tail[0]).mean()), bool(2 * tail.mean() < idle.mean()))
            for tail, idle in tails
        )
        has_the_best = (evidence.writers > 0) & (credit >= credits.max(axis=0))
        yield Observation(
            spread,
            "A system normally earns far less than a baseline on a few lines, and this entry has "
            f"hardly any such line: on average, its {_LARGEST_LOSSES} largest losses exceed the "
            f"next largest by only {spread:.2f}.",
            _lead(evidence, has_the_best, "").lines,
            suspicious=is_small and _has_public_lines(evidence),
        )


def outputs_drawn_on(evidence: Evidence, lines: Sequence[int]) -> list[str]:
    """The output that has most of these lines, then the one with most of the rest, and so on."""
    own, left = evidence.entry.hashes, np.isin(np.arange(evidence.size), lines)
    matches = {name: hashes == own for name, hashes in _public(evidence).items()}
    named = []
    while left.any():
        name = max(matches, key=lambda name: int((matches[name] & left).sum()))
        if (matches[name] & left).sum() < _WORTH_NAMING * len(lines):
            break
        named.append(name)
        left &= ~matches[name]
    return named


def _largest(losses: Floats) -> Floats:
    return np.sort(losses)[-_LARGEST_LOSSES - 1 :]


def _has_public_lines(evidence: Evidence) -> bool:
    """Whatever its scores look like, an entry without them was not built from public outputs."""
    shared = _is_public(evidence)[evidence.changed].sum()
    return bool(shared > _LEAST_SHARE_IN_COMMON * evidence.size)


def _is_public(evidence: Evidence) -> Mask:
    return np.asarray(np.any([x == evidence.entry.hashes for x in _public(evidence).values()], 0))


def _public(evidence: Evidence) -> dict[str, LineHashes]:
    entries = [x for x in evidence.earlier if x.links_to_code and not x.is_own_team]
    earlier = {entry.name: entry.hashes for entry in entries if not entry.is_rejected}
    return earlier | {system.name: system.hashes for system in evidence.known.single_systems}


def _lead(evidence: Evidence, counts: Mask, writers: str) -> Observation:
    lead = np.where(counts, evidence.entry.credit - evidence.known.usual_credit, 0)
    return Observation(
        float(lead.mean()),
        f"{counts.sum():,} lines are written the same by {writers}. Against the middle baseline "
        f"on each, they add {lead.mean():.3f} to the guarded score.",
        positive_lines(lead),
        suspicious=_has_public_lines(evidence),
    )
