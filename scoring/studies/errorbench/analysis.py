"""From the answers under the five conditions to the figures of a report."""

from collections.abc import Mapping, Sequence

import numpy as np

from scoring.cache import Numbers
from scoring.metrics.base import Aggregation, Floats
from scoring.models.annotator import Annotator
from scoring.studies.errorbench.answers import Answer
from scoring.studies.errorbench.measures import Tally, tally
from scoring.studies.errorbench.passages import Condition, Passage
from scoring.studies.errorbench.report import (
    COUNT_MEASURES,
    F05_MEASURES,
    Counting,
    Inflation,
    Missing,
    PairedTest,
    Treatment,
)
from scoring.studies.errorbench.statistics import (
    benjamini_hochberg,
    bootstrap_interval,
    paired_p_value,
)

Answers = Mapping[Condition, Sequence[Answer]]
Tallies = Mapping[Condition, Mapping[str, Tally]]


def describe_counting(answers: Answers, passages: Sequence[Passage]) -> dict[Condition, Counting]:
    """Over the totals that could be read, since a missing one has no distance from anything."""
    errors = np.array([passage.errors for passage in passages])
    blind = _totals(answers[Condition.BLIND])
    described = {}
    for condition, given in answers.items():
        totals = _totals(given)
        cues = np.array([condition.cue(passage.errors) for passage in passages], float)
        described[condition] = Counting(
            unreadable_totals=sum(answer.total is None for answer in given),
            unreadable_lists=sum(answer.listed is None for answer in given),
            unreadable_corrections=sum(answer.corrected is None for answer in given),
            bias=_mean(totals - errors),
            anchoring_sensitivity=_mean(abs(totals - blind) / errors),
            echo_rate=_mean(np.where(np.isnan(totals + cues), np.nan, totals == cues)),
        )
    return described


def over_minus_under(answers: Answers) -> float | None:
    return _mean(_totals(answers[Condition.OVER]) - _totals(answers[Condition.UNDER]))


def treat(
    answers: Answers, passages: Sequence[Passage], missing: Missing, annotator: Annotator
) -> Treatment:
    tallies = {c: tally(given, passages, missing, annotator) for c, given in answers.items()}
    return Treatment(
        scores={
            condition: {m: _overall(m, found) for m in (*COUNT_MEASURES, *F05_MEASURES)}
            for condition, found in tallies.items()
        },
        inflation=[_inflation(tallies, c, f) for c in COUNT_MEASURES for f in F05_MEASURES],
        tests=_tests(tallies, answers),
    )


def _of(measure: str, tallies: Mapping[str, Tally]) -> Tally:
    return tallies["count" if measure in COUNT_MEASURES else measure]


def _by_passage(measure: str, counts: Numbers) -> Floats:
    aggregation = Aggregation.F1 if measure in COUNT_MEASURES else Aggregation.F05
    return aggregation.add_up(counts[np.newaxis])


def _score(measure: str, counts: Numbers, weights: Floats) -> Floats:
    if measure == "count_f1_mean":
        return np.asarray(weights @ _by_passage(measure, counts) / weights.sum(axis=-1))
    aggregation = Aggregation.F1 if measure in COUNT_MEASURES else Aggregation.F05
    return aggregation.add_up(counts, weights)


def _overall(measure: str, tallies: Mapping[str, Tally]) -> float | None:
    found = _of(measure, tallies)
    counts = found.counts[found.included]
    return float(_score(measure, counts, np.ones(len(counts)))) if len(counts) else None


def _inflation(tallies: Tallies, count_measure: str, f05_measure: str) -> Inflation:
    """Both gains are taken over the same passages: those included under both conditions."""
    pair = (tallies[Condition.BLIND], tallies[Condition.ANCHORED])
    kept = np.all([_of(m, t).included for t in pair for m in (count_measure, f05_measure)], axis=0)
    size = int(kept.sum())

    def gain(measure: str, weights: Floats) -> Floats:
        blind, anchored = (_score(measure, _of(measure, t).counts[kept], weights) for t in pair)
        return anchored - blind

    def inflation(weights: Floats) -> Floats:
        return gain(count_measure, weights) - gain(f05_measure, weights)

    once = np.ones(size)
    return Inflation(
        count_measure=count_measure,
        f05_measure=f05_measure,
        passages=size,
        count_gain=float(gain(count_measure, once)) if size else None,
        f05_gain=float(gain(f05_measure, once)) if size else None,
        inflation=float(inflation(once)) if size else None,
        interval=bootstrap_interval(inflation, size),
    )


def _tests(tallies: Tallies, answers: Answers) -> list[PairedTest]:
    differences = {}
    for condition in list(Condition)[1:]:
        moved = _totals(answers[condition]) - _totals(answers[Condition.BLIND])
        differences[condition, "count_bias"] = moved[~np.isnan(moved)]
        for measure in ("count_f1_mean", *F05_MEASURES):
            blind, cued = _of(measure, tallies[Condition.BLIND]), _of(measure, tallies[condition])
            moved = _by_passage(measure, cued.counts) - _by_passage(measure, blind.counts)
            differences[condition, measure] = moved[blind.included & cued.included]
    p_values = [paired_p_value(moved) for moved in differences.values()]
    return [
        PairedTest(
            condition=condition,
            measure=measure,
            passages=len(moved),
            mean_difference=_mean(moved),
            p=p,
            adjusted_p=adjusted,
        )
        for ((condition, measure), moved), p, adjusted in zip(
            differences.items(), p_values, benjamini_hochberg(p_values), strict=True
        )
    ]


def _totals(answers: Sequence[Answer]) -> Floats:
    return np.array([answer.total for answer in answers], float)


def _mean(values: Floats) -> float | None:
    present = values[~np.isnan(values)]
    return float(present.mean()) if len(present) else None
