"""What a rule is, what it observes, and what comes of that."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from pydantic import BaseModel

from leaderboard.screening.evidence import Evidence
from scoring.counts import Floats

Verdict = Literal["clear", "flagged"]
Unit = Literal["share", "credit", "number"]
LINEAGE = "lineage"
_EXAMPLE_LINES = 10


@dataclass(frozen=True)
class Observation:
    """One measured value."""

    value: float
    seen: str
    """What was seen and how much, ending on the value. Neutral, and with no corpus text."""
    lines: Sequence[int] = ()
    """Zero-based, clearest first."""
    metric: str = ""
    """Set where a check measures each metric apart; each then gets its own threshold."""
    suspicious: bool = True
    """False where the check's other condition is not met, so that the value is at most a note."""
    doubt: float = 0.0
    """How much of the value could be chance. A flag must clear the threshold by this much."""
    attack: str = ""
    """The adversarial baseline that `seen` names, if any."""


Observe = Callable[[Evidence], Iterable[Observation]]


@dataclass(frozen=True)
class Margin:
    """How far beyond the honest values the threshold lies: the greater of two distances."""

    least: float
    """In the value's own unit. It matters where all honest systems lie close together."""
    spreads: float = 1.0
    """In multiples of the distance from the median honest value to the furthest."""
    is_below: bool = False
    """Whether low values are the odd ones."""


@dataclass(frozen=True)
class Check:
    id: str
    observe: Observe
    """Observes nothing where a metric that it reads is absent."""
    margin: Margin | float
    """A number is a threshold set by policy rather than by calibration."""
    unit: Unit = "share"

    @property
    def description(self) -> str:
        """What the value is, for the manual."""
        return " ".join((self.observe.__doc__ or "").split()).removesuffix(".")

    def show(self, value: float) -> str:
        return format(value, {"share": "z.1%", "credit": "z.3f", "number": "z.2f"}[self.unit])


@dataclass(frozen=True)
class Rule:
    """One thing that a finding can be about, and the checks that look for it."""

    id: str
    description: str
    advice: str
    """What the team can do about a finding."""
    checks: list[Check] = field(default_factory=list)

    def check(
        self, id: str, margin: Margin | float, unit: Unit = "share"
    ) -> Callable[[Observe], Observe]:
        """Makes a function one of its checks. The function's docstring describes the value."""

        def add(observe: Observe) -> Observe:
            self.checks.append(Check(id, observe, margin, unit))
            return observe

        return add

    def key(self, check: Check, metric: str = "") -> str:
        return ":".join(filter(None, [self.id, check.id, metric]))


def share_of_lines(evidence: Evidence, badness: Mapping[int, float], what: str) -> Observation:
    """The observation that the lines in `badness` do `what`."""
    share = len(badness) / evidence.size
    return Observation(
        share,
        f"{len(badness):,} of the {evidence.size:,} lines {what}. That is {share:.1%}.",
        sorted(badness, key=lambda line: -badness[line]),
    )


def positive_lines(values: Floats) -> list[int]:
    """The lines whose value is above 0, the greatest first."""
    order = np.argsort(-values, kind="stable")
    return list(order[: np.count_nonzero(values > 0)].tolist())


class Finding(BaseModel):
    rule: str
    severity: Literal["flag", "note"]
    message: str
    value: float
    threshold: float
    honest_range: tuple[float, float]
    nearest_attack: str | None
    lines: list[int]
    """Numbered from 1, clearest first. A row holds the first ten."""
    line_count: int | None = None
    """How many lines there are in all. Null in findings that were made without it."""
    draws_on: list[str] = []
    """In a finding on lineage, the outputs that the entry's lines match."""

    def brief(self) -> "Finding":
        return self.model_copy(update={"lines": self.lines[:_EXAMPLE_LINES]})


def finds_a_combination(findings: Iterable[Finding]) -> bool:
    return any(finding.rule == LINEAGE for finding in findings)


def verdict(findings: Iterable[Finding]) -> Verdict:
    return "flagged" if any(finding.severity == "flag" for finding in findings) else "clear"
