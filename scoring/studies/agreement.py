"""Each measure's agreement with people, beside how far the attacks fool it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import or_

import numpy as np
from scipy.stats import pearsonr, spearmanr

from scoring.corpora.benchmark import Benchmark
from scoring.corpora.m2 import M2Sentence
from scoring.counts import Floats
from scoring.metrics import ALWAYS_VOTING
from scoring.metrics.base import LineScores
from scoring.progress import Progress
from scoring.ranking.credit import Guard, error_map_of
from scoring.ranking.ensembles import ENSEMBLES
from scoring.ranking.ranks import Ranks, mean_rank, rank
from scoring.scorer import Scorer, Scores
from scoring.studies.judgments import JudgedOutputs, Judgments, Preference
from scoring.studies.paper import totals
from scoring.studies.results import StudyResult, figure

_ENSEMBLES = {kind: ENSEMBLES[kind].label for kind in ("absolute", "relative")}
_SENTENCE_COLUMNS = {
    "SEEDA-S base": "Sentences, S base",
    "SEEDA-E base": "Sentences, E base",
    "GJG15": "Sentences, GJG15",
}

Systems = Mapping[str, Scores]


@dataclass(frozen=True)
class Agreement:
    """Every figure but the attacks' places is by setting, such as "SEEDA-S base"."""

    id: str
    label: str
    pearson: dict[str, float]
    spearman: dict[str, float]
    sentence_accuracy: dict[str, float]
    """Empty for an ensemble of ranks, which gives a line no score."""
    attack_places: dict[str, int]
    """The place that each attack would take among the honest baselines, by this alone."""


def score_systems(
    outputs: Mapping[str, Sequence[str]],
    gold: Sequence[M2Sentence],
    scorer: Scorer,
    guard: Guard | None,
    progress: Progress,
) -> dict[str, Scores]:
    source, texts = [sentence.source for sentence in gold], list(outputs.values())
    scores = scorer.score_many(source, texts, gold=gold, progress=progress)
    if guard:
        scores = list(map(or_, scores, guard.score_many(source, texts, progress)))
    return dict(zip(outputs, scores, strict=True))


def score_judged(
    judged: JudgedOutputs, conll: Benchmark, scorer: Scorer, guard: Guard | None, progress: Progress
) -> dict[str, tuple[Judgments, Systems]]:
    """By setting. The guard keeps its units, and takes CoNLL-2014's error map."""
    guard = guard and guard.on(error_map_of(conll).of_lines(judged.lines))
    gold = [conll.gold[line] for line in judged.lines]
    scores = score_systems(judged.outputs, gold, scorer, guard, progress)
    return {setting: (people, scores) for setting, people in judged.settings.items()}


def meta_evaluate(
    settings: Mapping[str, tuple[Judgments, Systems]], baselines: Systems, attacks: Systems
) -> list[Agreement]:
    """The baselines and the attacks are those of a benchmark."""
    infos = [x.metric for x in next(iter(baselines.values())).values() if x.metric.ranked]
    labels = {info.id: info.label for info in infos}
    if voters := [info.id for info in infos if info.votes]:
        note = "" if set(ALWAYS_VOTING) <= set(voters) else f" ({', '.join(voters)} only)"
        labels |= {kind: label + note for kind, label in _ENSEMBLES.items()}

    def measure(systems: list[Scores], pool_size: int) -> dict[str, tuple[Floats, Ranks]]:
        values = {info.id: np.array([x[info.id].score for x in systems]) for info in infos}
        ensembles = totals(systems, pool_size) if voters else {}
        found = {id: (x, rank(x, pool_size)) for id, x in values.items()}
        return found | {kind: mean_rank(x, pool_size) for kind, x in ensembles.items()}

    results = []
    for id, (_, ranks) in measure([*baselines.values(), *attacks.values()], len(baselines)).items():
        places = dict(zip(attacks, ranks[len(baselines) :].tolist(), strict=True))
        results.append(Agreement(id, labels[id], {}, {}, {}, places))
    for setting, (people, scores) in settings.items():
        measured = measure([scores[name] for name in people.ratings], len(people.ratings))
        for result in results:
            pair = measured[result.id][0], list(people.ratings.values())
            result.pearson[setting] = float(pearsonr(*pair).statistic)
            result.spearman[setting] = float(spearmanr(*pair).statistic)
            if result.id not in _ENSEMBLES:
                column = {name: scores[name][result.id] for name in people.ratings}
                result.sentence_accuracy[setting] = sentence_accuracy(column, people.preferences)
    return results


def sentence_accuracy(scores: Mapping[str, LineScores], people: Sequence[Preference]) -> float:
    """As in SEEDA's script, a tie goes to the system that comes second by name."""
    lines = {name: x.per_line for name, x in scores.items()}
    agreed = [
        (gap > 0) == x.first_is_better
        for x in people
        if x.line < len(lines[x.first])
        and not np.isnan(gap := lines[x.first][x.line] - lines[x.second][x.line])
    ]
    return float(np.mean(agreed)) if agreed else np.nan


def as_table(results: Sequence[Agreement], baselines: int) -> StudyResult:
    def cells(x: Agreement) -> dict[str, str]:
        row = {name: f"{r:.3f} / {x.spearman[name]:.3f}" for name, r in x.pearson.items()}
        row |= {y: figure(x.sentence_accuracy.get(name)) for name, y in _SENTENCE_COLUMNS.items()}
        places = ", ".join(map(str, x.attack_places.values()))
        return {"Measure": x.label, **row, "Places of the attacks": places}

    attacks = ", ".join(name.removeprefix("Adversarial-") for name in results[0].attack_places)
    return StudyResult.of(
        "Agreement with people, and robustness",
        "In SEEDA, people ranked systems by their sentences (S) or by their edits (E); in GJG15, "
        "they ranked the 13 outputs of the CoNLL-2014 shared task. The first five columns give the "
        "Pearson / Spearman correlation with those rankings, for SEEDA over the 12 base systems "
        "and with two fluent ones added. The next three give the share of pairs of sentences that "
        "the measure orders as a person did. The last gives the place that each attack would take "
        f"among the {baselines} honest baselines of BEA-dev by that measure alone, in the order "
        f"{attacks}; {baselines + 1} is last. About 30 variants of the guarded score were compared "
        "on SEEDA, so its figures there are optimistic.",
        map(cells, results),
    )
