"""Intervals for scored outputs, and paired tests of each against the first."""

from collections.abc import Sequence
from dataclasses import dataclass

from leaderboard.screening import Output
from scoring.metrics.base import LineScores
from scoring.metrics.errant import by_error_type
from scoring.ranking.bootstrap import Difference, interval, paired_test


@dataclass(frozen=True)
class TypeDifference:
    """ERRANT on one error type. A difference is this output's figure minus the first's."""

    error_type: str
    f05: float
    first_f05: float
    tp_delta: int
    fp_delta: int
    p_value: float


@dataclass(frozen=True)
class Tested:
    """What a comparison adds to an output's row, by metric id or `guarded`."""

    intervals: dict[str, tuple[float, float]]
    differences: dict[str, Difference]
    """This output minus the first. Empty for the first."""
    error_types: list[TypeDifference]
    """Those with the most hits and false alarms gained or lost come first."""


def intervals_of(output: Output) -> Tested:
    return Tested({metric: interval(lines) for metric, lines in output.scores.items()}, {}, [])


def against_first(outputs: Sequence[Output]) -> list[Tested]:
    first = outputs[0].scores
    return [intervals_of(outputs[0])] + [
        Tested(
            intervals_of(output).intervals,
            {metric: paired_test(lines, first[metric]) for metric, lines in output.scores.items()},
            _error_types(output.scores["errant"], first["errant"]) if "errant" in first else [],
        )
        for output in outputs[1:]
    ]


def _error_types(scores: LineScores, first: LineScores) -> list[TypeDifference]:
    found = []
    theirs = by_error_type(first)
    for name, own in by_error_type(scores).items():
        tp, fp = (int(own.details[x] - theirs[name].details[x]) for x in ("tp", "fp"))
        if tp or fp:
            p_value = paired_test(own, theirs[name]).p_value
            found.append(TypeDifference(name, own.score, theirs[name].score, tp, fp, p_value))
    return sorted(found, key=lambda x: -abs(x.tp_delta) - abs(x.fp_delta))
