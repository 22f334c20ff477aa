"""Thresholds, derived from what the checks measure on systems known to be honest."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from pydantic import BaseModel

from leaderboard.screening.evidence import Evidence, KnownOutputs, Output
from leaderboard.screening.rule import LINEAGE, Check, Margin, Observation, Rule
from leaderboard.screening.rules import RULES, RULES_VERSION
from scoring.progress import Progress, silent

MIN_HONEST = 4
"""With fewer honest outputs than this, their range says too little to hold an entry to."""
# On a small benchmark a value moves in big steps, so a margin is never fewer lines than this.
_LEAST_LINES = 4
_CREDIT_OF_A_GOOD_LINE = 3

Values = dict[str, dict[str, float]]
"""By check, then by system."""


@dataclass(frozen=True)
class Limits:
    low: float
    high: float
    threshold: float
    is_below: bool = False

    def is_reached(self, value: float) -> bool:
        return value <= self.threshold if self.is_below else value >= self.threshold

    def excess(self, value: float) -> float:
        """0 at the furthest honest value, 1 at the threshold."""
        if self.is_below:
            return (self.low - value) / max(self.low - self.threshold, 1e-6)
        return (value - self.high) / max(self.threshold - self.high, 1e-6)


class Calibration(BaseModel):
    """It holds measurements, not thresholds, so that any system can be left out of them."""

    rules_version: int
    lines: int
    signature: str
    """The guarded score's. It names the voters, and checks read no other metric."""
    honest: Values
    attacks: Values

    def limits(self, check: Check, key: str) -> Limits | None:
        """None where the check is off, for want of honest outputs."""
        values, margin = list(self.honest.get(key, {}).values()), check.margin
        low, high = min(values, default=0), max(values, default=0)
        if not isinstance(margin, Margin):
            return Limits(low, high, margin)
        if len(values) < MIN_HONEST:
            return None
        step = {"share": 1, "credit": _CREDIT_OF_A_GOOD_LINE, "number": 0}[check.unit] / self.lines
        edge, away = (low, -1) if margin.is_below else (high, 1)
        spread = abs(edge - median(values))
        distance = max(margin.least, _LEAST_LINES * step, margin.spreads * spread)
        return Limits(low, high, edge + away * distance, margin.is_below)

    def is_off(self, rule: Rule) -> bool:
        systems = {name for row in self.honest.values() for name in row}
        return len(systems) < MIN_HONEST and all(isinstance(x.margin, Margin) for x in rule.checks)

    def without(self, names: Iterable[str]) -> "Calibration":
        def drop(values: Values) -> Values:
            return {c: {n: v for n, v in x.items() if n not in gone} for c, x in values.items()}

        gone = set(names)
        return self.model_copy(update={"honest": drop(self.honest), "attacks": drop(self.attacks)})

    def is_for(self, signature: str) -> bool:
        return (self.rules_version, self.signature) == (RULES_VERSION, signature)


def observe_all(evidence: Evidence) -> Iterator[tuple[Rule, Check, Observation]]:
    """Nothing can be said of an output with no baseline to set beside it."""
    for rule in RULES if evidence.known.baselines else ():
        for check in rule.checks:
            for seen in check.observe(evidence):
                yield rule, check, seen


def calibrate(
    known: KnownOutputs, others: Sequence[Output], progress: Progress = silent
) -> Calibration:
    """Measure the baselines, the `others` that are honest too, and the attacks."""

    def measure(outputs: Sequence[Output], stage: str) -> Values:
        values: Values = {}
        for done, output in enumerate(outputs):
            progress(stage, done, len(outputs))
            for rule, check, seen in observe_all(Evidence(output, known.without(output))):
                # A combination is honest, but it is just what the checks on lineage look for.
                if not (rule.id == LINEAGE and output.is_combination):
                    row = values.setdefault(rule.key(check, seen.metric), {})
                    row[output.name] = round(seen.value, 5)
        return values

    return Calibration(
        rules_version=RULES_VERSION,
        lines=len(known.source),
        signature=known.unchanged.guarded.metric.signature,
        honest=measure([*known.baselines, *others], "Calibrating on honest systems"),
        attacks=measure(known.attacks, "Measuring the attacks"),
    )
