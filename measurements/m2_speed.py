"""M2's figures and CPU seconds on CoNLL-2014's baselines, and on a line that loops."""

import time
from collections.abc import Sequence

from leaderboard.config.settings import load_settings
from scoring import Scorer
from scoring.cache import MemoryCache
from scoring.corpora.benchmark import load_benchmark
from scoring.scorer import Gold


def report(name: str, lines: Sequence[str], gold: Gold) -> None:
    start = time.process_time()
    afresh = Scorer(["m2"], cache=MemoryCache())
    m2 = afresh.score([sentence.source for sentence in gold], lines, gold=gold)["m2"]
    figures = m2.details["precision"], m2.details["recall"], m2.score
    print(name, *(f"{x:.4f}" for x in figures), f"{time.process_time() - start:.2f} s", sep="\t")


if __name__ == "__main__":
    benchmark = load_benchmark("conll14", load_settings().corpora())
    for system in benchmark.published:
        report(system.name, system.lines, benchmark.gold)
    sentence = next(x for x in benchmark.gold if len(x.source.split()) >= 60)
    tokens = sentence.source.split()
    report(
        "A 60-token line that loops to 500",
        [" ".join(tokens[:20] + tokens[16:20] * 120)],
        [sentence],
    )
