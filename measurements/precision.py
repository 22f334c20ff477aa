"""How far this machine's rough arithmetic moves the scores from those that ship."""

import random
from dataclasses import replace

import numpy as np
import typer

from leaderboard.config.settings import load_settings
from leaderboard.screening.bundled import bundled_systems
from scoring import Scorer
from scoring.cache import MemoryCache, Numbers, content_key
from scoring.corpora.benchmark import load_benchmark
from scoring.metrics import ALWAYS_VOTING
from scoring.metrics.impara import GATE
from scoring.metrics.scribendi import SOURCE_SIGNATURE
from scoring.models.source_vectors import VECTOR_SIGNATURE
from scoring.ranking.credit import FLUENT, Guard
from scoring.ranking.meaning import MIN_ENTAILMENT
from scoring.shipped import Recording, WithShippedScores

_DECISIONS = (
    ("scribendi", "log_perplexity_drop", 0),
    ("impara", "similarity", GATE),
    (FLUENT, "entailment", MIN_ENTAILMENT),
)


def main(lines: int = 500, attacks: bool = False) -> None:
    """Scores so many changed lines of the baselines, or of the attacks, as if they were new."""
    benchmark = load_benchmark("bea-dev", load_settings().corpora())
    outputs = [x.lines for x in bundled_systems(benchmark) if (x.kind == "attack") == attacks]
    pairs = {x for output in outputs for x in zip(benchmark.source, output, strict=True)}
    sample = random.Random(0).sample(sorted(x for x in pairs if x[0] != x[1]), lines)
    source, output = zip(*sample, strict=True)
    guard = Guard.of(benchmark, Scorer(ALWAYS_VOTING)).on(None)
    [exact] = guard.score_many(source, [output])

    # As on a board, what is known of the source itself comes from the shipped files.
    shipped = Recording(WithShippedScores(MemoryCache()))
    Scorer(ALWAYS_VOTING, cache=shipped).score(source, source)
    shipped.get(VECTOR_SIGNATURE, list(map(content_key, source)))
    shipped.get(SOURCE_SIGNATURE, list(map(content_key, source)))
    afresh = replace(guard, scorer=Scorer(ALWAYS_VOTING, cache=shipped.seen))
    [rough] = afresh.score_many(source, [output])

    for metric in rough:
        print(f"{metric}: {_describe(rough[metric].per_line, exact[metric].per_line)}")
    for metric, field, threshold in _DECISIONS:
        found, expected = rough[metric].field(field), exact[metric].field(field)
        changed = np.count_nonzero((found - threshold) * (expected - threshold) < 0)
        print(f"{field}: {_describe(found, expected)}; {changed} decisions changed")


def _describe(found: Numbers, expected: Numbers) -> str:
    moves = (found - expected)[~np.isnan(found - expected)]
    error = moves.std() / len(moves) ** 0.5
    return (
        f"the mean moves {moves.mean():+.5f} ± {error:.5f}, a line at most {abs(moves).max():.5f}"
    )


if __name__ == "__main__":
    typer.run(main)
