"""What a rule is, what it observes, and what comes of that."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from leaderboard.screening.evidence import Evidence

Verdict = Literal["clear", "flagged"]
LINEAGE = "lineage"
_EXAMPLE_LINES = 10


@dataclass(frozen=True)
class Observation:
    """One measured value. Higher is always further from honest."""

    value: float
    seen: str
    """What was seen, as a neutral sentence with no corpus text."""
    lines: Sequence[int] = ()
    """Zero-based, worst first."""
    aspect: str = ""
    """Tells apart the values of a rule that has several; each gets its own threshold."""
    suspicious: bool = True
    """False where the rule's other condition is not met, so that the value is at most a note."""
    doubt: float = 0.0
    """How much of the value could be chance. A flag must clear the threshold by this much."""


@dataclass(frozen=True)
class Margin:
    """How far above the highest honest value the threshold lies: the greater of two distances."""

    least: float
    """In the value's own unit. It matters where all honest systems lie close together."""
    spreads: float = 1.0
    """In multiples of the distance from the median honest value to the highest."""


@dataclass(frozen=True)
class Rule:
    id: str
    description: str
    observe: Callable[[Evidence], Iterable[Observation]]
    """Observes nothing where a metric that it reads is absent."""
    margin: Margin | float
    """A number is a threshold set by policy rather than by calibration."""
    is_share: bool = True
    """Whether values are shares of the lines, shown as percentages."""

    def check(self, observation: Observation) -> str:
        return f"{self.id}:{observation.aspect}" if observation.aspect else self.id

    def show(self, value: float) -> str:
        return f"{value:z.2%}" if self.is_share else f"{value:z.2f}"


def share_of_lines(
    evidence: Evidence, badness: Mapping[int, float], what: str, aspect: str = ""
) -> Observation:
    """The observation that the lines in `badness` do `what`."""
    return Observation(
        len(badness) / evidence.size,
        f"{len(badness):,} of {evidence.size:,} lines {what}.",
        sorted(badness, key=lambda line: -badness[line]),
        aspect,
    )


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
