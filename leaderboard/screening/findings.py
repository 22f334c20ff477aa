"""Applies every rule to an entry and words the findings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from leaderboard.screening.calibration import MIN_HONEST, Calibration, Limits, observe_all
from leaderboard.screening.evidence import EarlierEntry, Evidence, KnownOutputs, Output
from leaderboard.screening.rule import LINEAGE, Check, Finding, Observation, Rule
from leaderboard.screening.rules import RULES
from leaderboard.screening.rules.lineage import outputs_drawn_on
from scoring.cache import content_key
from scoring.counts import Floats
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
        margins = [f"{rule.key(check)} {check.margin}" for rule in RULES for check in rule.checks]
        return content_key(self.calibration.model_dump_json(), *margins).hex()

    @property
    def rules_off(self) -> list[str]:
        return [
            rule.id for rule in RULES if not self.known.baselines or self.calibration.is_off(rule)
        ]

    @property
    def rules_off_notice(self) -> str:
        if not self.rules_off:
            return ""
        if not self.known.baselines:
            return "No entry is screened, since this benchmark has no baselines to compare it with."
        return (
            f"These screening rules are off: {', '.join(self.rules_off)}. Their thresholds come "
            f"from honest outputs, and this benchmark has fewer than {MIN_HONEST}."
        )

    def without(self, output: Output) -> "Screener":
        """As if neither this output nor its siblings were known."""
        known = self.known.without(output)
        gone = [x.name for x in [output, *known.left_out]]
        return Screener(known, self.calibration.without(gone), self.guard)


@dataclass(frozen=True)
class _Measured:
    rule: Rule
    check: Check
    seen: Observation
    limits: Limits

    @property
    def key(self) -> str:
        return self.rule.key(self.check, self.seen.metric)

    @property
    def excess(self) -> float:
        return self.limits.excess(self.seen.value)

    @property
    def is_over(self) -> bool:
        return self.seen.suspicious and self.limits.is_reached(self.seen.value - self.seen.doubt)

    @property
    def is_flag(self) -> bool:
        return self.is_over and self.rule.id != LINEAGE

    @property
    def is_worth_telling(self) -> bool:
        return self.is_over or (self.excess >= _NOTE_FROM and self.rule.id != LINEAGE)


def screen(
    output: Output, screener: Screener, earlier: Sequence[EarlierEntry] = ()
) -> list[Finding]:
    """At most one finding a rule, flags first."""
    evidence, calibration = Evidence(output, screener.known, earlier), screener.calibration
    measured = [
        _Measured(rule, check, seen, limits)
        for rule, check, seen in observe_all(evidence)
        if (limits := calibration.limits(check, rule.key(check, seen.metric)))
    ]
    nearest = _nearest_attack(measured, calibration)
    by_rule = groupby(measured, lambda each: each.rule.id)
    worst = [max(group, key=lambda each: (each.is_over, each.excess)) for _, group in by_rule]
    worst.sort(key=lambda each: not each.is_flag)
    return [_word(x, nearest, evidence, calibration) for x in worst if x.is_worth_telling]


def screen_bundled(name: str, screener: Screener) -> list[Finding]:
    """Screen a baseline or an adversarial baseline, left out of its own comparison."""
    known = screener.known
    output = next((x for x in [*known.baselines, *known.attacks] if x.name == name), None)
    return screen(output, screener.without(output)) if output else []


def _nearest_attack(measured: Sequence[_Measured], calibration: Calibration) -> str | None:
    """The one that the entry is found to be near, or else that is odd on the same checks."""
    for each in sorted(measured, key=lambda each: (not each.is_over, -each.excess)):
        if each.seen.attack and each.is_worth_telling:
            return each.seen.attack

    def direction(excesses: Iterable[float]) -> Floats:
        vector = np.log1p(np.maximum(list(excesses), 0))
        return np.asarray(vector / (np.linalg.norm(vector) or 1))

    def excess(each: _Measured, attack: str) -> float:
        value = calibration.attacks.get(each.key, {}).get(attack)
        return 0 if value is None else each.limits.excess(value)

    own = direction(each.excess for each in measured)
    names = sorted({name for row in calibration.attacks.values() for name in row})
    likeness = {name: float(own @ direction(excess(x, name) for x in measured)) for name in names}
    name = max(likeness, key=lambda name: likeness[name], default=None)
    return name if name and likeness[name] > 0 else None


def _word(
    measured: _Measured, nearest: str | None, evidence: Evidence, calibration: Calibration
) -> Finding:
    rule, seen, limits, show = measured.rule, measured.seen, measured.limits, measured.check.show
    sentences, draws_on = [seen.seen], []
    if calibration.honest.get(measured.key):
        who = "Independent" if rule.id == LINEAGE else "Honest"
        ends = dict.fromkeys([show(limits.low), show(limits.high)])
        sentences.append(f"{who} systems show {' to '.join(ends)}.")
    bound = f"{show(limits.threshold)} or {'less' if limits.is_below else 'more'}"
    if rule.id == LINEAGE:
        nearest, draws_on = None, outputs_drawn_on(evidence, seen.lines)
        sentences.append(f"At {bound}, an entry counts as a combination of public outputs.")
        if draws_on:
            sentences.append(f"Its lines match {', '.join(f'“{name}”' for name in draws_on)}.")
        sentences.append(rule.advice)
    elif measured.is_flag:
        sentences += [f"At {bound}, a maintainer looks before the entry is ranked.", rule.advice]
    else:
        sentences.append("This is only a note: it changes nothing, and there is nothing to do.")
    return Finding(
        rule=rule.id,
        severity="flag" if measured.is_flag else "note",
        message=" ".join(sentences),
        value=seen.value,
        threshold=limits.threshold,
        honest_range=(limits.low, limits.high),
        nearest_attack=nearest,
        lines=[line + 1 for line in seen.lines],
        line_count=len(seen.lines),
        draws_on=draws_on,
    )
