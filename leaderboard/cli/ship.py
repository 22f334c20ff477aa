from itertools import chain
from typing import Annotated

import typer

from leaderboard.cli.context import for_shipping, load_home
from leaderboard.cli.output import remark
from scoring.corpora.benchmark import load_benchmark
from scoring.errors import InputError
from scoring.metrics import ALWAYS_VOTING
from scoring.metrics.errant import Errant
from scoring.metrics.scribendi import SOURCE_SIGNATURE
from scoring.models.source_vectors import VECTOR_SIGNATURE
from scoring.progress import show_progress
from scoring.ranking.credit import Guard
from scoring.ranking.long_lines import READING_SIGNATURE
from scoring.ranking.meaning import ENTAILMENT_SIGNATURE
from scoring.scorer import Scorer
from scoring.shipped import FOLDER, Recording, WithShippedScores, write_shipped


def ship(
    attacks: Annotated[
        bool, typer.Option("--attacks", help="First make our own adversarial baselines anew.")
    ] = False,
    keep: Annotated[
        bool, typer.Option("--keep", help="Keep the lines that ship already; score only the rest.")
    ] = False,
) -> None:
    """For developers: rewrite the per-line scores that ship with the package. Resumable."""
    from attacks.recipes import write_bundled_attacks
    from leaderboard.screening import bundled

    home = load_home()
    benchmark, (settings, own) = home.benchmark, for_shipping(home.settings)
    if not benchmark.is_builtin:
        raise InputError(
            "Only a built-in benchmark ships. Your own is scored when it is first used."
        )
    bundled.shortcuts_file(benchmark).unlink(missing_ok=True)  # `calibrate` writes them anew.
    # By default not through the shipped scores, or a wrong one would only ever be copied.
    cache = WithShippedScores(own) if keep else own
    recording = Recording(cache)
    scorer = Scorer(
        settings.metrics or None, config=settings, cache=recording, also=[benchmark.shown_metric]
    )
    errant = Errant(scorer.models)
    for metric, reason in scorer.unavailable.items():
        remark(f"Leaving out {metric}: {reason}")
    with show_progress() as progress:
        if attacks:
            voters = Scorer(ALWAYS_VOTING, config=settings, cache=cache)
            write_bundled_attacks(benchmark, voters, progress)
        on_board = [system.lines for system in bundled.bundled_systems(benchmark)]
        if benchmark.is_demo:  # So that trying the demo's further outputs runs no model.
            on_board += [system.lines for system in benchmark.honest]
        published = [system.lines for system in bundled.systems_as_published(benchmark)]
        scorer.score_many(
            benchmark.source, on_board + published, gold=benchmark.gold, progress=progress
        )
        if benchmark.name == "conll14":  # Its gold gets ERRANT's types, as do ten annotators'.
            ten = load_benchmark("conll14-10", settings.corpora())
            errant.typed([*chain.from_iterable(errant.read_gold([*benchmark.gold, *ten.gold]))])
        if set(ALWAYS_VOTING) <= {metric.info.id for metric in scorer.metrics}:
            # With fewer voters other lines gain, and those need the meaning check too.
            for voters in bundled.choices_of_voters(scorer):
                Guard.of(benchmark, voters).score_many(benchmark.source, on_board, progress)
        scorer.warm(benchmark.source, progress)  # Every new entry needs this work on the sources.
    seen = recording.seen.rows
    # Half the digits halve the largest file.
    seen[VECTOR_SIGNATURE] = {key: x.astype("float16") for key, x in seen[VECTOR_SIGNATURE].items()}
    wanted = [SOURCE_SIGNATURE, VECTOR_SIGNATURE, ENTAILMENT_SIGNATURE, READING_SIGNATURE]
    wanted += [errant.types_signature, *(x.info.signature for x in scorer.metrics)]
    write_shipped({x: seen[x] for x in wanted if seen[x]}, FOLDER / benchmark.name)
    remark(f"Wrote {FOLDER / benchmark.name}. Now run `gec-leaderboard calibrate`.")
