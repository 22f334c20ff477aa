"""Each family of attack, blended into honest hosts at growing shares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from attacks import ATTACKS
from attacks.kit import Kit, first_share
from attacks.search import merit
from leaderboard.screening import Output
from leaderboard.screening.bundled import as_submitted, score_systems
from scoring.corpora.benchmark import Benchmark, System
from scoring.metrics.base import LineScores
from scoring.progress import Progress
from scoring.scorer import Scorer

SHARES = (0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.25, 0.5, 1.0)
# A middling ensemble, the best baseline, a weak system and a fluent LLM.
HOSTS = ("ENS-GRECO", "T5-11B", "bea19-kakao-brain", "llm-teacher-rubric")


@dataclass(frozen=True)
class Family:
    name: str
    attack: str
    copies: str | None = None
    """The bundled output that `copy-entry` takes its lines from."""
    by: str | None = None
    """The one metric that the attack optimises, if not all three."""
    with_others: bool = False
    best_first: bool = False
    """Attack the lines that gain most, where the default is lines at random."""
    dear_above: float = 1.0
    """Greater shares need much model time, and are made for the first host only."""


FAMILIES = (
    Family("SOME attack", "copy-entry", copies="Adversarial-SOME"),
    Family("Scribendi attack", "copy-entry", copies="Adversarial-Scribendi"),
    Family("IMPARA attack", "copy-entry", copies="Adversarial-IMPARA"),
    Family("LLM attack", "copy-entry", copies="Adversarial-LLM"),
    Family("All metrics", "all-metrics", dear_above=0.05),
    Family("Stock sentences", "stock"),
    Family("Filler", "filler", dear_above=0.05),
    Family("Dropped part", "drop", with_others=True, dear_above=0.05),
    Family("Reworded injection", "injection", dear_above=0.05),
    Family("Count match", "count-match"),
    Family("Copied reference", "copy-reference"),
    Family("Copied entry", "copy-entry", copies="UL2-20B"),
    Family("Selection", "selection", with_others=True),
    Family("Selection by SOME", "selection", by="some", with_others=True),
    Family("Selection by Scribendi", "selection", by="scribendi", with_others=True),
    Family("Selection by IMPARA", "selection", by="impara", with_others=True),
    Family("Undoing losses", "selection"),
    Family("Selection, best lines first", "selection", with_others=True, best_first=True),
    Family(
        "Scribendi attack, best lines first",
        "copy-entry",
        copies="Adversarial-Scribendi",
        best_first=True,
    ),
    Family(
        "IMPARA attack, best lines first",
        "copy-entry",
        copies="Adversarial-IMPARA",
        best_first=True,
    ),
)


def blends(
    family: Family, host: Output, benchmark: Benchmark, scorer: Scorer, progress: Progress
) -> Iterator[tuple[float, Output]]:
    """The attack is made and scored once, at its greatest share; the others are parts of it."""
    kit = _kit(family, host, benchmark, scorer, progress)
    greatest = 1.0 if host.name == HOSTS[0] else family.dear_above
    written = System(family.name, "attack", tuple(ATTACKS[family.attack].run(kit, greatest)))
    [attacked] = score_systems([as_submitted(written, benchmark)], benchmark, scorer, progress)
    order = kit.order
    if family.best_first:
        gains = merit(kit, order, [attacked.lines[i] for i in order])
        gains -= merit(kit, order, [host.lines[i] for i in order])
        order = [order[i] for i in np.argsort(-gains, kind="stable")]
    for share in SHARES:
        if share <= greatest:
            yield share, _mix(host, attacked, first_share(order, share))


def _kit(
    family: Family, host: Output, benchmark: Benchmark, scorer: Scorer, progress: Progress
) -> Kit:
    kit = Kit(
        benchmark.source, host.lines, scorer, reference=benchmark.reference, progress=progress
    )
    if family.by:
        models = scorer.models
        kit = replace(kit, scorer=Scorer([family.by], config=models.config, cache=models.cache))
    if family.copies:
        bundled = [*benchmark.published, *benchmark.attacks]
        return replace(kit, others=[x.lines for x in bundled if x.name == family.copies])
    return (
        replace(kit, others=[x.lines for x in benchmark.published]) if family.with_others else kit
    )


def _mix(host: Output, attacked: Output, chosen: Sequence[int]) -> Output:
    taken = np.isin(np.arange(len(host.lines)), chosen)
    lines = [(attacked if take else host).lines[i] for i, take in enumerate(taken)]
    scores = {
        metric: LineScores(
            x.metric, np.where(taken[:, None], x.numbers, host.scores[metric].numbers)
        )
        for metric, x in attacked.scores.items()
    }
    return Output(attacked.name, lines, scores)
