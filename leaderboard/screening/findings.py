"""Applies every rule to an entry and words the findings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leaderboard.screening.calibration import Calibration, Limits
from leaderboard.screening.evidence import EarlierEntry, Evidence, KnownOutputs, Output
from leaderboard.screening.rule import Finding, Observation, Rule
from leaderboard.screening.rules import RULES
from scoring.cache import content_key
from scoring.metrics.base import Floats
from scoring.ranking.credit import Guard

# Halfway from the honest range to the threshold.
_NOTE_FROM = 0.5


@dataclass(frozen=True, eq=False)
class Screener:
    """All that an entry is screened against."""

    known: KnownOutputs
    calibration: Calibration
    guard: Guard

    @cached_property
    def signature(self) -> str:
        """Changes whenever a verdict could, and so tells when to screen entries again."""
        parts = [x.metric.signature for x in self.known.unchanged.scores.values()]
        parts += [f"{rule.id} {rule.margin}" for rule in RULES]
        return content_key(self.calibration.model_dump_json(), *parts).hex()

    def without(self, name: str) -> "Screener":
        return Screener(self.known.without(name), self.calibration.without(name), self.guard)


@dataclass(frozen=True)
class _Measured:
    rule: Rule
    observation: Observation
    limits: Limits

    @property
    def check(self) -> str:
        return self.rule.check(self.observation)

    @property
    def excess(self) -> float:
        return self.limits.excess(self.observation.value)

    @property
    def is_flag(self) -> bool:
        seen = self.observation
        return seen.suspicious and seen.value - seen.doubt >= self.limits.threshold


def screen(
    output: Output, screener: Screener, earlier: Sequence[EarlierEntry] = ()
) -> list[Finding]:
    """At most one finding a rule, flags first."""
    evidence, calibration = Evidence(output, screener.known, earlier), screener.calibration
    by_rule = [
        [
            _Measured(rule, observation, limits)
            for observation in rule.observe(evidence)
            if (limits := calibration.limits(rule, rule.check(observation)))
        ]
        for rule in RULES
    ]
    nearest = _nearest_attack([each for aspects in by_rule for each in aspects], calibration)
    worst = [max(x, key=lambda each: (each.is_flag, each.excess)) for x in by_rule if x]
    worst.sort(key=lambda each: not each.is_flag)
    return [_word(x, nearest, calibration) for x in worst if x.is_flag or x.excess >= _NOTE_FROM]


def screen_bundled(name: str, screener: Screener) -> list[Finding]:
    """Screen a baseline or an adversarial baseline, left out of its own comparison."""
    outputs = {
        output.name: output for output in [*screener.known.baselines, *screener.known.attacks]
    }
    return screen(outputs[name], screener.without(name)) if name in outputs else []


def _nearest_attack(measured: Sequence[_Measured], calibration: Calibration) -> str | None:
    """The one that leaves the honest range on the same checks, by cosine."""

    def direction(values: Iterable[float]) -> Floats:
        excesses = [x.limits.excess(value) for x, value in zip(measured, values, strict=True)]
        vector = np.log1p(np.maximum(excesses, 0))
        return np.asarray(vector / (np.linalg.norm(vector) or 1))

    own = direction(each.observation.value for each in measured)
    rows = [calibration.attacks.get(each.check, {}) for each in measured]
    likeness = {
        name: float(own @ direction(row.get(name, -np.inf) for row in rows))
        for name in sorted({name for row in rows for name in row})
    }
    name = max(likeness, key=lambda name: likeness[name], default=None)
    return name if name and likeness[name] > 0 else None


def _word(measured: _Measured, nearest: str | None, calibration: Calibration) -> Finding:
    rule, observation, limits = measured.rule, measured.observation, measured.limits
    message = (
        f"{observation.seen} The value is {rule.show(observation.value)}; honest systems range "
        f"from {rule.show(limits.low)} to {rule.show(limits.high)}, and the threshold is "
        f"{rule.show(limits.threshold)}."
    )
    if nearest:
        theirs = calibration.attacks.get(measured.check, {}).get(nearest, -np.inf)
        detail = f", with {rule.show(theirs)}" if theirs >= limits.threshold else ""
        message += f" The nearest adversarial baseline is {nearest}{detail}."
    return Finding(
        rule=rule.id,
        severity="flag" if measured.is_flag else "note",
        message=message,
        value=observation.value,
        threshold=limits.threshold,
        honest_range=(limits.low, limits.high),
        nearest_attack=nearest,
        lines=[line + 1 for line in observation.lines],
        line_count=len(observation.lines),
    )
