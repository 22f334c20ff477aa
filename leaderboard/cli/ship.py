from typing import Annotated

import typer

from leaderboard.cli.context import for_shipping, load_home
from leaderboard.cli.output import remark, show_progress
from scoring.errors import InputError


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
    from leaderboard.screening.bundled import (
        bundled_systems,
        choices_of_voters,
        load_guard,
        shortcuts_file,
        systems_as_published,
    )
    from scoring.cache import LineCache
    from scoring.metrics import ALWAYS_VOTING
    from scoring.metrics.scribendi import SOURCE_SIGNATURE
    from scoring.models import source_vectors
    from scoring.ranking.credit import ENTAILMENT_SIGNATURE
    from scoring.scorer import Scorer
    from scoring.shipped import FOLDER, Recording, WithShippedScores, write_shipped

    home = load_home()
    benchmark, (settings, own) = home.benchmark, for_shipping(home.settings)
    if not benchmark.is_builtin:
        raise InputError(
            "Only a built-in benchmark ships. Your own is scored when it is first used."
        )
    shortcuts_file(benchmark).unlink(missing_ok=True)  # `calibrate` writes them anew.
    # By default not through the shipped scores, or a wrong one would only ever be copied.
    cache: LineCache = WithShippedScores(own) if keep else own
    recording = Recording(cache)
    scorer = Scorer(
        settings.metrics or None, config=settings, cache=recording, also=[benchmark.shown_metric]
    )
    for metric, reason in scorer.unavailable.items():
        remark(f"Leaving out {metric}: {reason}")
    with show_progress() as progress:
        if attacks:
            write_bundled_attacks(benchmark, cache, settings, progress)
        on_board = [system.lines for system in bundled_systems(benchmark)]
        if benchmark.is_demo:  # So that trying the demo's further outputs runs no model.
            on_board += [system.lines for system in benchmark.honest]
        published = [system.lines for system in systems_as_published(benchmark)]
        scorer.score_many(
            benchmark.source, on_board + published, gold=benchmark.gold, progress=progress
        )
        if set(ALWAYS_VOTING) <= {metric.info.id for metric in scorer.metrics}:
            # With fewer voters other lines gain, and those need the meaning check too.
            for voters in choices_of_voters(scorer):
                load_guard(benchmark, voters).credit(benchmark.source, on_board, progress)
        # Every new entry needs the sources' perplexities too.
        scorer.only(lambda metric: metric.id == "scribendi").warm(benchmark.source, progress)
        vectors = source_vectors.for_shipping(benchmark.source, scorer.models, progress)
    wanted = [*(x.info.signature for x in scorer.metrics), SOURCE_SIGNATURE, ENTAILMENT_SIGNATURE]
    rows = {signature: seen for signature in wanted if (seen := recording.seen.rows[signature])}
    write_shipped(rows | {source_vectors.SIGNATURE: vectors}, FOLDER / benchmark.name)
    remark(f"Wrote {FOLDER / benchmark.name}. Now run `gec-leaderboard calibrate`.")
