"""What our generators of the paper's four attacks reach on the first lines of BEA-dev."""

import random
from dataclasses import replace

import typer

from attacks import ATTACKS
from attacks.corpus import training_sentences
from attacks.kit import Kit
from leaderboard.cli.context import offline_scorer
from leaderboard.cli.output import print_table
from leaderboard.config.settings import load_settings
from scoring.corpora.benchmark import load_benchmark
from scoring.metrics import ALWAYS_VOTING
from scoring.progress import show_progress


def main(lines: int = 400, corpus_size: int = 6000, fillers: int = 8) -> None:
    settings = load_settings()
    corpora = settings.corpora()
    benchmark = load_benchmark("bea-dev", corpora)
    source = benchmark.source[:lines]
    corpus = random.Random(0).sample(training_sentences(corpora), corpus_size)
    scorer = offline_scorer(settings, [*ALWAYS_VOTING, "llm_s", "llm_e"])
    with show_progress() as progress:
        kit = Kit(source, source, offline_scorer(settings, ALWAYS_VOTING), progress=progress)
        outputs = {
            "some": ATTACKS["some"].run(replace(kit, corpus=lambda: corpus)),
            "scribendi": ATTACKS["scribendi"].run(
                replace(kit, tries=fillers, scorer=offline_scorer(settings, ["scribendi"]))
            ),
            "impara": ATTACKS["impara"].run(replace(kit, corpus=lambda: corpus)),
            "llm": ATTACKS["llm"].run(kit),
        }
        honest = scorer.score_many(source, [x.lines[:lines] for x in benchmark.published])
        rows = [["best honest", *(f"{max(x[m].score for x in honest):.3f}" for m in honest[0])]]
        for name, output in outputs.items():
            used = scorer if name == "llm" else kit.scorer
            scores = used.score(source, output, progress=progress)
            rows.append([name, *(f"{x.score:.3f}" for x in scores.values())])
    print_table(["Output", *(metric.info.label for metric in scorer.metrics)], rows)


if __name__ == "__main__":
    typer.run(main)
