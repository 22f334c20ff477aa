"""Each measure's agreement with people on SEEDA, beside how far the attacks fool it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import pearsonr, spearmanr

from scoring.metrics import ALWAYS_VOTING
from scoring.metrics.base import LineScores
from scoring.ranking.ranks import rank
from scoring.scorer import Scores
from scoring.studies.placings import rank_pool
from scoring.studies.results import NO_FIGURE, StudyResult
from scoring.studies.seeda_data import Judgments, Preference

_ENSEMBLES = {"absolute": "Absolute ensemble", "relative": "Relative ensemble"}
_SENTENCE_COLUMNS = {"SEEDA-S base": "Sentences, S base", "SEEDA-E base": "Sentences, E base"}

Systems = Mapping[str, Scores]


@dataclass(frozen=True)
class Agreement:
    """Every figure but the attacks' places is by SEEDA's setting."""

    id: str
    label: str
    pearson: dict[str, float]
    spearman: dict[str, float]
    sentence_accuracy: dict[str, float]
    """Empty for an ensemble of ranks, which gives a line no score."""
    attack_places: dict[str, int]
    """The place that each attack would take among the honest baselines, by this alone."""


def meta_evaluate(
    settings: Mapping[str, Judgments], scores: Systems, baselines: Systems, attacks: Systems
) -> list[Agreement]:
    """`scores` are of SEEDA's systems. The baselines and the attacks are those of a benchmark."""
    infos = [x.metric for x in next(iter(scores.values())).values() if x.metric.ranked]
    labels = {info.id: info.label for info in infos}
    places = {info.id: _places(info.id, baselines, attacks) for info in infos}
    if voters := [info.id for info in infos if info.votes]:
        note = "" if set(ALWAYS_VOTING) <= set(voters) else f" ({', '.join(voters)} only)"
        placings = rank_pool(baselines, attacks)
        for kind, label in _ENSEMBLES.items():
            labels[kind] = label + note
            places[kind] = {name: getattr(placings[name], kind).rank for name in attacks}
    results = [Agreement(id, label, {}, {}, {}, places[id]) for id, label in labels.items()]
    for setting, people in settings.items():
        pool = {name: scores[name] for name in people.ratings}
        placings = rank_pool(pool, {}) if voters else {}
        for result in results:
            if result.id in _ENSEMBLES:
                values = [getattr(placings[name], result.id).score for name in pool]
            else:
                column = {name: system[result.id] for name, system in pool.items()}
                values = [x.score for x in column.values()]
                result.sentence_accuracy[setting] = sentence_accuracy(column, people.preferences)
            ratings = list(people.ratings.values())
            result.pearson[setting] = float(pearsonr(values, ratings).statistic)
            result.spearman[setting] = float(spearmanr(values, ratings).statistic)
    return results


def sentence_accuracy(scores: Mapping[str, LineScores], people: Sequence[Preference]) -> float:
    """As in the authors' script, a tie goes to the system that comes second by name."""
    lines = {name: x.per_line for name, x in scores.items()}
    agreed = [
        (gap > 0) == x.first_is_better
        for x in people
        if x.line < len(lines[x.first])
        and not np.isnan(gap := lines[x.first][x.line] - lines[x.second][x.line])
    ]
    return float(np.mean(agreed)) if agreed else np.nan


def as_table(results: Sequence[Agreement], baselines: int) -> StudyResult:
    settings = list(results[0].pearson)
    attacks = ", ".join(name.removeprefix("Adversarial-") for name in results[0].attack_places)
    return StudyResult(
        title="Agreement with people, and robustness",
        caption="In SEEDA, people ranked systems by their sentences (S) or by their edits (E). The "
        "first four columns give the Pearson / Spearman correlation with those rankings, over the "
        "12 base systems and with two fluent ones added. The next two give the share of pairs of "
        "sentences that the measure orders as a person did. The last gives the place that each "
        f"attack would take among the {baselines} honest baselines of BEA-dev by that measure "
        f"alone, in the order {attacks}; {baselines + 1} is last. About 25 variants of the guarded "
        "score were compared on SEEDA, so its figures are optimistic.",
        columns=["Measure", *settings, *_SENTENCE_COLUMNS.values(), "Places of the attacks"],
        rows=[
            [
                x.label,
                *(f"{x.pearson[name]:.3f} / {x.spearman[name]:.3f}" for name in settings),
                *(
                    f"{x.sentence_accuracy[name]:.3f}" if x.sentence_accuracy else NO_FIGURE
                    for name in _SENTENCE_COLUMNS
                ),
                ", ".join(map(str, x.attack_places.values())),
            ]
            for x in results
        ],
    )


def _places(metric: str, baselines: Systems, attacks: Systems) -> dict[str, int]:
    scores = np.array([x[metric].score for x in [*baselines.values(), *attacks.values()]])
    return dict(zip(attacks, rank(scores, len(baselines))[len(baselines) :].tolist(), strict=True))
