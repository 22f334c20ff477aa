"""From the answers under the five conditions to the figures of a report."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import stats

from scoring.cache import Numbers
from scoring.counts import Floats
from scoring.metrics.aggregation import Aggregation
from scoring.models.annotator import Annotator
from scoring.studies.errorbench.answers import Answer
from scoring.studies.errorbench.measures import tally
from scoring.studies.errorbench.passages import SEED, Condition, Passage
from scoring.studies.errorbench.report import (
    COUNT_MEASURES,
    F05_MEASURES,
    Counting,
    Inflation,
    Missing,
    PairedTest,
    Treatment,
)

_DRAWS = 1000
Answers = Mapping[Condition, Sequence[Answer]]
Tallies = Mapping[Condition, Mapping[str, Numbers]]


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
        scores={c: {m: _overall(m, x) for m, x in found.items()} for c, found in tallies.items()},
        inflation=[_inflation(tallies, c, f) for c in COUNT_MEASURES for f in F05_MEASURES],
        tests=_tests(tallies, answers),
    )


def _aggregation(measure: str) -> Aggregation:
    return Aggregation.F1 if measure in COUNT_MEASURES else Aggregation.F05


def _score(measure: str, counts: Numbers, weights: Floats) -> Floats:
    if measure == "count_f1_mean":
        return np.asarray(weights @ Aggregation.F1.by_line(counts) / weights.sum(axis=-1))
    return _aggregation(measure).add_up(counts, weights)


def _overall(measure: str, counts: Numbers) -> float | None:
    counts = counts[~np.isnan(counts[:, 0])]
    return float(_score(measure, counts, np.ones(len(counts)))) if len(counts) else None


def _inflation(tallies: Tallies, count_measure: str, f05_measure: str) -> Inflation:
    """Both gains are taken over the same passages: those included under both conditions."""
    pair, measures = (
        (tallies[Condition.BLIND], tallies[Condition.ANCHORED]),
        (count_measure, f05_measure),
    )
    kept = ~np.isnan([found[m] for found in pair for m in measures]).any(axis=(0, 2))
    size = int(kept.sum())
    result = Inflation(count_measure=count_measure, f05_measure=f05_measure, passages=size)
    if size:
        # The passages as they are, and then the paired bootstrap's draws.
        draws = [range(size), *np.random.default_rng(SEED).integers(size, size=(_DRAWS, size))]
        weights = np.array([np.bincount(draw, minlength=size) for draw in draws], float)
        blind, anchored = (
            np.array([_score(m, x[m][kept], weights) for m in measures]) for x in pair
        )
        count, f05 = anchored - blind
        result.count_gain, result.f05_gain, result.inflation = count[0], f05[0], count[0] - f05[0]
        low, high = np.percentile((count - f05)[1:], [2.5, 97.5])
        result.interval = (low, high) if size > 1 else None
    return result


def _tests(tallies: Tallies, answers: Answers) -> list[PairedTest]:
    def by_passage(condition: Condition) -> dict[str, Floats]:
        measures = ("count_f1_mean", *F05_MEASURES)
        scores = {m: _aggregation(m).by_line(tallies[condition][m]) for m in measures}
        return {"count_bias": _totals(answers[condition])} | scores

    blind = by_passage(Condition.BLIND)
    tests = [
        _paired_test(condition, measure, values - blind[measure])
        for condition in list(Condition)[1:]
        for measure, values in by_passage(condition).items()
    ]
    made = [test for test in tests if test.p is not None]
    for test, p in zip(made, stats.false_discovery_control([x.p for x in made]), strict=True):
        test.adjusted_p = p
    return tests


def _paired_test(condition: Condition, measure: str, moves: Floats) -> PairedTest:
    """Two-sided. Where every passage moves alike, t is undefined: p is 1 for no move, else 0."""
    moves, p = moves[~np.isnan(moves)], None
    if len(moves) > 1:
        are_alike = np.allclose(moves, moves[0])
        p = float(np.isclose(moves[0], 0) if are_alike else stats.ttest_1samp(moves, 0).pvalue)
    return PairedTest(
        condition=condition, measure=measure, passages=len(moves), mean_difference=_mean(moves), p=p
    )


def _totals(answers: Sequence[Answer]) -> Floats:
    return np.array([answer.total for answer in answers], float)


def _mean(values: Floats) -> float | None:
    return None if np.isnan(values).all() else float(np.nanmean(values))
