"""Applies every rule to an entry and words the findings."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from leaderboard.screening.calibration import Calibration, Limits
from leaderboard.screening.evidence import Bundle, Evidence, LineHashes, Output
from leaderboard.screening.rule import Finding, Observation, Rule
from leaderboard.screening.rules import RULES
from scoring.cache import content_key

_EXAMPLE_LINES = 10


@dataclass(frozen=True, eq=False)
class Field:
    """All that an entry is screened against."""

    bundle: Bundle
    calibration: Calibration

    @cached_property
    def signature(self) -> str:
        """Changes whenever a verdict could, and so tells when to screen entries again."""
        parts = [x.metric.signature for x in self.bundle.unchanged.scores.values()]
        parts += [f"{rule.id} {rule.margin}" for rule in RULES]
        return content_key(self.calibration.model_dump_json(), *parts).hex()

    def without(self, name: str) -> "Field":
        return Field(self.bundle.without(name), self.calibration.without(name))


def screen(
    output: Output, field: Field, rivals: Mapping[str, LineHashes] | None = None
) -> list[Finding]:
    """Flags first. `rivals` are other teams' earlier entries, by name."""
    evidence = Evidence(output, field.bundle, rivals or {})
    findings = [
        finding
        for rule in RULES
        for observation in rule.observe(evidence)
        if (finding := _judge(rule, observation, field.calibration))
    ]
    return sorted(findings, key=lambda finding: finding.severity != "flag")


def screen_bundled(name: str, field: Field) -> list[Finding]:
    """Screen a baseline or an adversarial baseline, left out of its own comparison."""
    outputs = {output.name: output for output in [*field.bundle.baselines, *field.bundle.attacks]}
    return screen(outputs[name], field.without(name)) if name in outputs else []


def _judge(rule: Rule, observation: Observation, calibration: Calibration) -> Finding | None:
    """A flag from the threshold up; a note from halfway between it and the honest range."""
    check, value = rule.check(observation), observation.value
    limits = calibration.limits(rule, check)
    if limits is None or value < min(limits.threshold, (limits.high + limits.threshold) / 2):
        return None
    attacks = {n: v for n, v in calibration.attacks.get(check, {}).items() if v > limits.high}
    nearest = min(attacks, key=lambda name: abs(attacks[name] - value), default=None)
    message = f"{observation.seen} {_compare(rule, value, limits)}"
    if nearest:
        message += f" The nearest adversarial baseline is {nearest}: {rule.show(attacks[nearest])}."
    return Finding(
        rule=rule.id,
        severity="flag" if value >= limits.threshold and observation.suspicious else "note",
        message=message,
        value=value,
        threshold=limits.threshold,
        honest_range=(limits.low, limits.high),
        nearest_attack=nearest,
        lines=[int(line) + 1 for line in observation.lines[:_EXAMPLE_LINES]],
    )


def _compare(rule: Rule, value: float, limits: Limits) -> str:
    return (
        f"The value is {rule.show(value)}; honest systems range from {rule.show(limits.low)} to "
        f"{rule.show(limits.high)}, and the threshold is {rule.show(limits.threshold)}."
    )
