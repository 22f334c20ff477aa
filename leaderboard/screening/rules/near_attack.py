"""The comparison with the adversarial baselines."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from leaderboard.screening.evidence import Evidence, Output
from leaderboard.screening.rule import Margin, Observation, Rule, positive_lines
from scoring.counts import Floats

_SCALE = "On a scale from −1, an honest output, to 1, an attack, the entry lies at"

RULE = Rule(
    "near-attack",
    "The entry's lines or scores resemble those of an adversarial baseline.",
    "Check that you sent the file that you meant to. If these lines are your system's own, say so "
    "in a reply.",
)


@RULE.check("text", 0.5, "number")
def by_text(evidence: Evidence) -> Iterator[Observation]:
    """Whether the text lies nearer to an honest output (−1) or to an attack (1)."""
    if not (taken := _lines_of_attacks(evidence)):
        return
    name = max(taken, key=lambda name: int(taken[name].sum()))
    shared = int(taken[name].sum())
    honest = [evidence.known.unchanged, *evidence.known.baselines]
    most_honest = max(int((x.hashes == evidence.entry.hashes).sum()) for x in honest)
    leaning = _leaning(evidence.size - most_honest, evidence.size - shared)
    yield Observation(
        leaning,
        f"{shared:,} lines are written the same by the attack {name} and by no baseline, while "
        f"the nearest honest output shares {most_honest:,}. {_SCALE} {leaning:.2f}.",
        np.flatnonzero(taken[name]).tolist(),
        attack=name,
    )


@RULE.check("scores", 0.5, "number")
def by_scores(evidence: Evidence) -> Iterator[Observation]:
    """The same for the voting metrics' scores."""

    def profile(output: Output) -> Floats:
        return np.array([evidence.standing(metric, output) for metric in evidence.voting])

    def from_honest(point: Floats) -> float:
        """An honest system may be any amount weaker or stronger than a baseline."""
        nearest = [max(float(point @ x / (x @ x or 1)), 0.0) * x for x in baselines]
        return min(float(np.linalg.norm(point - x)) for x in nearest)

    if len(evidence.voting) < 2:
        return
    baselines = [profile(baseline) for baseline in evidence.known.baselines]
    own = profile(evidence.entry)
    attacks = {attack.name: profile(attack) for attack in evidence.known.attacks}
    # Where an attack scores as an honest system might, being near it says nothing.
    apart = {n: float(np.linalg.norm(own - x)) for n, x in attacks.items() if from_honest(x) > 1}
    if apart:
        name = min(apart, key=lambda name: apart[name])
        losses = -evidence.gain(evidence.voting[int(own.argmin())])
        leaning = _leaning(from_honest(own), apart[name])
        yield Observation(
            leaning,
            f"The entry's scores on the voting metrics follow the pattern of the attack {name}. "
            f"{_SCALE} {leaning:.2f}.",
            positive_lines(losses),
            attack=name,
        )


@RULE.check("credit", Margin(0.008), "credit")
def by_credit(evidence: Evidence) -> Iterator[Observation]:
    """The score earned by lines that only an attack writes the same way."""
    # A few of an attack's lines pass the meaning check, and those are the ones worth taking.
    if not (taken := _lines_of_attacks(evidence)):
        return
    credit = np.maximum(evidence.entry.credit, 0) * np.any(list(taken.values()), axis=0)
    name = max(taken, key=lambda name: float(credit[taken[name]].sum()))
    count = np.count_nonzero(credit)
    yield Observation(
        float(credit.mean()),
        f"{count:,} lines that earn credit are written the same by an attack, chiefly {name}, and "
        f"by no baseline or reference. They add {credit.mean():.3f} to the guarded score.",
        positive_lines(credit),
        attack=name,
    )


def _lines_of_attacks(evidence: Evidence) -> dict[str, NDArray[np.bool_]]:
    """By attack, where the entry has its line. One that it took from a baseline is honest."""
    own, known = evidence.entry.hashes, evidence.known
    baselines = [*known.baselines, *known.left_out]
    is_honest = known.is_given(own) | np.any([x.hashes == own for x in baselines], axis=0)
    return {attack.name: (own == attack.hashes) & ~is_honest for attack in known.attacks}


def _leaning(from_honest: float, from_attack: float) -> float:
    return (from_honest - from_attack) / (from_honest + from_attack or 1)
