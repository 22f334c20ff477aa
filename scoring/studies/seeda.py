"""Each measure's agreement with people on SEEDA, beside how far the attacks fool it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import pearsonr, spearmanr

from scoring.corpora.m2 import M2Sentence
from scoring.counts import Floats
from scoring.metrics import ALWAYS_VOTING
from scoring.metrics.base import LineScores
from scoring.progress import Progress
from scoring.ranking.credit import GUARDED, Guard, Lines
from scoring.ranking.ensembles import ENSEMBLES
from scoring.ranking.ranks import Ranks, mean_rank, rank
from scoring.scorer import Scorer, Scores
from scoring.studies.paper import totals
from scoring.studies.results import StudyResult, figure
from scoring.studies.seeda_data import Judgments, Preference

_ENSEMBLES = {kind: ENSEMBLES[kind].label for kind in ("absolute", "relative")}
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


def score_systems(
    outputs: Mapping[str, Lines],
    gold: Sequence[M2Sentence],
    scorer: Scorer,
    guard: Guard | None,
    progress: Progress,
) -> dict[str, Scores]:
    source, texts = [sentence.source for sentence in gold], list(outputs.values())
    scores = scorer.score_many(source, texts, gold=gold, progress=progress)
    for i, credit in enumerate(guard.credit(source, texts, progress) if guard else ()):
        scores[i][GUARDED] = credit
    return dict(zip(outputs, scores, strict=True))


def meta_evaluate(
    settings: Mapping[str, Judgments], scores: Systems, baselines: Systems, attacks: Systems
) -> list[Agreement]:
    """`scores` are of SEEDA's systems. The baselines and the attacks are those of a benchmark."""
    infos = [x.metric for x in next(iter(scores.values())).values() if x.metric.ranked]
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
    for setting, people in settings.items():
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
    def cells(x: Agreement) -> dict[str, str]:
        row = {name: f"{r:.3f} / {x.spearman[name]:.3f}" for name, r in x.pearson.items()}
        row |= {y: figure(x.sentence_accuracy.get(name)) for name, y in _SENTENCE_COLUMNS.items()}
        places = ", ".join(map(str, x.attack_places.values()))
        return {"Measure": x.label, **row, "Places of the attacks": places}

    attacks = ", ".join(name.removeprefix("Adversarial-") for name in results[0].attack_places)
    return StudyResult.of(
        "Agreement with people, and robustness",
        "In SEEDA, people ranked systems by their sentences (S) or by their edits (E). The "
        "first four columns give the Pearson / Spearman correlation with those rankings, over the "
        "12 base systems and with two fluent ones added. The next two give the share of pairs of "
        "sentences that the measure orders as a person did. The last gives the place that each "
        f"attack would take among the {baselines} honest baselines of BEA-dev by that measure "
        f"alone, in the order {attacks}; {baselines + 1} is last. About 25 variants of the guarded "
        "score were compared on SEEDA, so its figures are optimistic.",
        map(cells, results),
    )
