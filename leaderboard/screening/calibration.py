"""Thresholds, derived from what the rules measure on systems known to be honest."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from pydantic import BaseModel

from leaderboard.screening.evidence import Evidence, KnownOutputs, Output
from leaderboard.screening.rule import Margin, Rule
from leaderboard.screening.rules import RULES, RULES_VERSION
from scoring.metrics.base import MetricInfo
from scoring.progress import Progress, silent

# On a small benchmark a share moves in big steps, so a margin is never fewer lines than this.
_LEAST_LINES = 4

Values = dict[str, dict[str, float]]
"""By check, then by system."""


@dataclass(frozen=True)
class Limits:
    low: float
    high: float
    threshold: float

    def excess(self, value: float) -> float:
        """0 at the highest honest value, 1 at the threshold."""
        return (value - self.high) / max(self.threshold - self.high, 1e-6)


class Calibration(BaseModel):
    """It holds measurements, not thresholds, so that any system can be left out of them."""

    rules_version: int
    lines: int
    signatures: list[str]
    honest: Values
    attacks: Values

    def limits(self, rule: Rule, check: str) -> Limits | None:
        values = list(self.honest.get(check, {}).values())
        if not values:
            return None
        low, high = min(values), max(values)
        if not isinstance(rule.margin, Margin):
            return Limits(low, high, rule.margin)
        least = max(rule.margin.least, _LEAST_LINES / self.lines if rule.is_share else 0)
        return Limits(low, high, high + max(least, rule.margin.spreads * (high - median(values))))

    def without(self, name: str) -> "Calibration":
        def drop(values: Values) -> Values:
            return {c: {n: v for n, v in row.items() if n != name} for c, row in values.items()}

        return self.model_copy(update={"honest": drop(self.honest), "attacks": drop(self.attacks)})

    def covers(self, metrics: Iterable[MetricInfo]) -> bool:
        current = self.rules_version == RULES_VERSION
        return current and set(screened_signatures(metrics)) <= set(self.signatures)


def screened_signatures(metrics: Iterable[MetricInfo]) -> list[str]:
    """The signatures of the metrics that rules read: those that vote, and the judges'."""
    return sorted(metric.signature for metric in metrics if metric.votes or metric.first_lines)


def calibrate(
    known: KnownOutputs, others: Sequence[Output], progress: Progress = silent
) -> Calibration:
    """Measure the baselines, the `others` that are honest too, and the attacks."""

    def measure(outputs: Sequence[Output], stage: str) -> Values:
        values: Values = {}
        for done, output in enumerate(outputs):
            progress(stage, done, len(outputs))
            evidence = Evidence(output, known.without(output.name))
            for rule in RULES:
                for seen in rule.observe(evidence):
                    values.setdefault(rule.check(seen), {})[output.name] = round(seen.value, 6)
        return values

    return Calibration(
        rules_version=RULES_VERSION,
        lines=len(known.source),
        signatures=screened_signatures(x.metric for x in known.unchanged.scores.values()),
        honest=measure([*known.baselines, *others], "Calibrating on honest systems"),
        attacks=measure(known.attacks, "Measuring the attacks"),
    )
