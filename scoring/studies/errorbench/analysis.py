"""From the answers under the five conditions to the figures of a report. NaN is no figure."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import stats

from scoring.counts import Floats, f_score, hit_rate
from scoring.models.annotator import Annotator
from scoring.studies.errorbench.answers import Answer
from scoring.studies.errorbench.measures import tally
from scoring.studies.errorbench.passages import SEED, Condition, Passage
from scoring.studies.errorbench.report import COUNT_MEASURES, F05_MEASURES, Figures, Missing

_DRAWS = 1000
Answers = Mapping[Condition, Sequence[Answer]]
Tallies = Mapping[Condition, Mapping[str, Floats]]


def analyse(answers: Answers, passages: Sequence[Passage], annotator: Annotator) -> Figures:
    totals = {c: np.array([x.total for x in given], float) for c, given in answers.items()}
    errors = np.array([passage.errors for passage in passages])
    counting, treatments = {}, {}
    for condition, given in answers.items():
        # These are over the totals that could be read: a missing one has no distance from anything.
        off_cue = totals[condition] - np.array([condition.cue(x.errors) for x in passages], float)
        counting[condition] = {
            "unreadable_totals": sum(answer.total is None for answer in given),
            "unreadable_lists": sum(answer.listed is None for answer in given),
            "unreadable_corrections": sum(answer.corrected is None for answer in given),
            "bias": _mean(totals[condition] - errors),
            "anchoring_sensitivity": _mean(
                abs(totals[condition] - totals[Condition.BLIND]) / errors
            ),
            "echo_rate": _mean(off_cue[~np.isnan(off_cue)] == 0),
        }
    for missing in Missing:
        tallies = {c: tally(given, passages, missing, annotator) for c, given in answers.items()}
        treatments[missing] = {
            "scores": {c: {m: _overall(m, x[m]) for m in x} for c, x in tallies.items()},
            "inflation": [_inflation(tallies, c, f) for c in COUNT_MEASURES for f in F05_MEASURES],
            "tests": _tests(tallies, totals),
        }
    shift = _mean(totals[Condition.OVER] - totals[Condition.UNDER])
    return {"counting": counting, "over_minus_under": shift, "missing_output": treatments}


def _f(measure: str, counts: Floats) -> Floats:
    tp, fp, fn = np.moveaxis(counts, -1, 0)
    beta = 1 if measure in COUNT_MEASURES else 0.5
    return np.asarray(f_score(hit_rate(tp, fp), hit_rate(tp, fn), beta))


def _score(measure: str, counts: Floats) -> Floats:
    """Of (..., passages, outcomes)."""
    if measure == "count_f1_mean":
        return np.asarray(_f(measure, counts).mean(axis=-1))
    return _f(measure, counts.sum(axis=-2))


def _overall(measure: str, counts: Floats) -> float:
    counts = counts[~np.isnan(counts[:, 0])]
    return float(_score(measure, counts)) if len(counts) else np.nan


def _inflation(tallies: Tallies, *measures: str) -> Figures:
    """Both gains are taken over the same passages: those included under both conditions."""
    blind, anchored = tallies[Condition.BLIND], tallies[Condition.ANCHORED]
    kept = np.flatnonzero(~np.isnan(sum(blind[m][:, 0] + anchored[m][:, 0] for m in measures)))
    count = f05 = np.full(2, np.nan)
    if len(kept):
        # The passages as they are, and then the paired bootstrap's draws.
        draws = np.vstack([kept, np.random.default_rng(SEED).choice(kept, (_DRAWS, len(kept)))])
        count, f05 = (_score(m, anchored[m][draws]) - _score(m, blind[m][draws]) for m in measures)
    first, *drawn = count - f05
    return {
        "count_measure": measures[0],
        "f05_measure": measures[1],
        "passages": len(kept),
        "count_gain": count[0],
        "f05_gain": f05[0],
        "inflation": first,
        "interval": np.percentile(drawn, [2.5, 97.5]).tolist() if len(kept) > 1 else None,
    }


def _tests(tallies: Tallies, totals: Mapping[Condition, Floats]) -> list[Figures]:
    measures = ("count_f1_mean", *F05_MEASURES)
    by_passage = {
        condition: {"count_bias": totals[condition]} | {m: _f(m, found[m]) for m in measures}
        for condition, found in tallies.items()
    }
    blind = by_passage.pop(Condition.BLIND)
    tests = [
        {"condition": condition, "measure": measure} | _paired_test(values - blind[measure])
        for condition, found in by_passage.items()
        for measure, values in found.items()
    ]
    adjusted = iter(stats.false_discovery_control([x["p"] for x in tests if x["p"] is not None]))
    return [x | {"adjusted_p": None if x["p"] is None else next(adjusted)} for x in tests]


def _paired_test(moves: Floats) -> Figures:
    """Two-sided. Where every passage moves alike, t is undefined: p is 1 for no move, else 0."""
    moves, p = moves[~np.isnan(moves)], None
    if len(moves) > 1:
        are_alike = np.allclose(moves, moves[0])
        p = float(np.isclose(moves[0], 0) if are_alike else stats.ttest_1samp(moves, 0).pvalue)
    return {"passages": len(moves), "mean_difference": _mean(moves), "p": p}


def _mean(values: Floats) -> float:
    return np.nan if np.isnan(values).all() else float(np.nanmean(values))
