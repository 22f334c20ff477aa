"""Agreement with people on SEEDA (Kobayashi et al. 2024), beside robustness to the attacks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scipy.stats import pearsonr, spearmanr

from scoring.corpora.benchmark import System
from scoring.corpora.download import Corpora
from scoring.corpora.m2 import M2Sentence, parse_m2
from scoring.corpora.manifest import names_with_role
from scoring.progress import Progress, silent
from scoring.ranking.pool import Placing, rank_pool
from scoring.scorer import Scorer, Scores
from scoring.studies.results import StudyResult

_RATINGS = {"SEEDA-S": "human-TS_sent", "SEEDA-E": "human-TS_edit"}
_LEFT_OUT = {"base": {"INPUT", "GPT-3.5", "REF-F"}, "+fluent": {"INPUT"}}
_ENSEMBLES = {"absolute": "Absolute ensemble", "relative": "Relative ensemble"}


@dataclass(frozen=True)
class Agreement:
    id: str
    label: str
    pearson: dict[str, float]
    spearman: dict[str, float]
    attack_places: dict[str, int]
    """The place that each attack would take among the honest baselines, by this alone."""


def meta_evaluate(
    corpora: Corpora,
    scorer: Scorer,
    board: Sequence[tuple[System, Scores]],
    progress: Progress = silent,
) -> list[Agreement]:
    """`board` holds the scored baselines and attacks of BEA-dev."""
    # The human scores are listed in this order.
    names = sorted(set(names_with_role("seeda")) - set(_RATINGS.values()), key=str.casefold)
    source = corpora.lines("INPUT")
    outputs = [corpora.lines(name) for name in names]
    scored = scorer.score_many(source, outputs, gold=_gold(corpora, source), progress=progress)
    scores = dict(zip(names, scored, strict=True))
    labels = {m: x.metric.label for m, x in scored[0].items() if x.metric.ranked} | _ENSEMBLES
    attacks = {system.name: x for system, x in board if system.kind == "attack"}
    honest = {system.name: x for system, x in board if system.kind == "baseline"}
    placings = rank_pool(honest, attacks)
    results = [
        Agreement(id, label, {}, {}, {name: _place(placings[name], id) for name in attacks})
        for id, label in labels.items()
    ]
    for subset, left_out in _LEFT_OUT.items():
        pool = {name: scores[name] for name in names if name not in left_out}
        values = _system_values(pool)
        for ratings, file in _RATINGS.items():
            by_name = dict(zip(names, map(float, corpora.lines(file)), strict=True))
            people, setting = [by_name[name] for name in pool], f"{ratings} {subset}"
            for result in results:
                result.pearson[setting] = float(pearsonr(values[result.id], people).statistic)
                result.spearman[setting] = float(spearmanr(values[result.id], people).statistic)
    return results


def as_table(results: Sequence[Agreement], baselines: int) -> StudyResult:
    settings = list(results[0].pearson)
    attacks = ", ".join(name.removeprefix("Adversarial-") for name in results[0].attack_places)
    return StudyResult(
        title="Agreement with people, and robustness",
        caption="System-level Pearson / Spearman with the sentence-based (S) and edit-based (E) "
        "human rankings of SEEDA, over its 12 base systems and with two fluent ones. Last comes "
        f"the place among the {baselines} honest baselines of BEA-dev that each attack would take "
        f"by that measure alone, in the order {attacks}; {baselines + 1} is last.",
        columns=["Measure", *settings, "Places of the attacks"],
        rows=[
            [
                result.label,
                *(f"{result.pearson[x]:.3f} / {result.spearman[x]:.3f}" for x in settings),
                ", ".join(map(str, result.attack_places.values())),
            ]
            for result in results
        ],
    )


def _gold(corpora: Corpora, source: Sequence[str]) -> list[M2Sentence] | None:
    """SEEDA's sentences come from CoNLL-2014, whose first annotator serves as the reference."""
    by_source = {x.source: x for x in parse_m2(corpora.text("conll14-reference"))}
    return [by_source[line] for line in source] if set(source) <= set(by_source) else None


def _system_values(pool: Mapping[str, Scores]) -> dict[str, list[float]]:
    placings = rank_pool(pool, {}).values()
    values = {m: [x[m].score for x in pool.values()] for m in next(iter(pool.values()))}
    return values | {kind: [getattr(x, kind).score for x in placings] for kind in _ENSEMBLES}


def _place(placing: Placing, measure: str) -> int:
    if measure in _ENSEMBLES:
        return int(getattr(placing, measure).rank)
    return placing.metric_ranks[measure]
