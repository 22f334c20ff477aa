from collections.abc import Iterator

import numpy as np

from leaderboard.screening.evidence import Evidence, Output
from leaderboard.screening.rule import Observation, Rule
from scoring.metrics.base import Floats


def observe(evidence: Evidence) -> Iterator[Observation]:
    """Both values run from -1, on an honest output, through 0, midway, to 1, on an attack."""
    if evidence.known.attacks:
        yield _by_text(evidence)
    if evidence.known.attacks and len(evidence.voting) > 1:
        yield from _by_scores(evidence)


def _by_text(evidence: Evidence) -> Observation:
    own, known = evidence.entry.hashes, evidence.known
    honest = np.array([x.hashes for x in [known.unchanged, *known.baselines]])
    # A line that an attack took from a baseline is an honest line.
    telling = {
        attack.name: (own == attack.hashes) & (honest != attack.hashes).all(axis=0)
        for attack in known.attacks
    }
    name = max(telling, key=lambda name: int(telling[name].sum()))
    shared, most_honest = int(telling[name].sum()), int((honest == own).sum(axis=1).max())
    return Observation(
        _leaning(evidence.size - most_honest, evidence.size - shared),
        f"{shared:,} lines are {name}'s own, and at most {most_honest:,} are any one honest "
        "output's.",
        np.flatnonzero(telling[name]).tolist(),
        "text",
    )


def _by_scores(evidence: Evidence) -> Iterator[Observation]:
    def profile(output: Output) -> Floats:
        return np.array([evidence.standing(metric, output) for metric in evidence.voting])

    def from_honest(point: Floats) -> float:
        """An honest system may be any amount weaker or stronger than a baseline."""
        nearest = [max(float(point @ x / (x @ x or 1)), 0.0) * x for x in baselines]
        return min(float(np.linalg.norm(point - x)) for x in nearest)

    baselines = [profile(baseline) for baseline in evidence.known.baselines]
    own = profile(evidence.entry)
    attacks = {attack.name: profile(attack) for attack in evidence.known.attacks}
    # Where an attack scores as an honest system might, being near it says nothing.
    apart = {n: float(np.linalg.norm(own - x)) for n, x in attacks.items() if from_honest(x) > 1}
    if apart:
        name = min(apart, key=lambda name: apart[name])
        losses = evidence.gain(evidence.voting[int(own.argmin())])
        yield Observation(
            _leaning(from_honest(own), apart[name]),
            f"The entry's scores lie {apart[name]:.2f} from those of {name} and "
            f"{from_honest(own):.2f} from an honest pattern; 1 is the median baseline's gain.",
            np.argsort(losses, kind="stable").tolist(),
            "scores",
        )


def _leaning(from_honest: float, from_attack: float) -> float:
    return (from_honest - from_attack) / (from_honest + from_attack or 1)


RULE = Rule(
    "near-attack",
    "The text or the scores lie much closer to an adversarial baseline than to any honest one.",
    observe,
    0.5,
    is_share=False,
)
