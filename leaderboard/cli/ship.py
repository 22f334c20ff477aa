from typing import Annotated

import typer

from leaderboard.cli.context import load_home
from leaderboard.cli.output import remark, show_progress
from leaderboard.config.home import line_scores_file


def ship(
    attacks: Annotated[
        bool, typer.Option("--attacks", help="First make our own adversarial baselines anew.")
    ] = False,
) -> None:
    """For developers: rewrite the per-line scores that ship with the package. Resumable."""
    from attacks.recipes import write_bundled_attacks
    from leaderboard.screening.bundled import bundled_systems, score_systems
    from scoring.cache import FileCache
    from scoring.scorer import Scorer
    from scoring.shipped import FOLDER, Recording, write_shipped

    home = load_home()
    settings, benchmark = home.settings, home.benchmark
    # Not through the shipped scores, or a wrong one would only ever be copied.
    cache = FileCache(line_scores_file(settings))
    recording = Recording(cache)
    scorer = Scorer(settings.metrics or None, config=settings, cache=recording)
    for metric, reason in scorer.unavailable.items():
        remark(f"Leaving out {metric}: {reason}")
    with show_progress() as progress:
        if attacks:
            write_bundled_attacks(benchmark, cache, settings, progress)
        score_systems(bundled_systems(benchmark), benchmark, scorer, progress)
        # Every new entry needs the sources' perplexities too.
        sources = Recording(cache)
        Scorer(["scribendi"], config=settings, cache=sources).warm(benchmark.source, progress)
    rows = {x.info.signature: recording.seen.rows[x.info.signature] for x in scorer.metrics}
    write_shipped(rows | sources.seen.rows, FOLDER / benchmark.name)
    remark(f"Wrote {FOLDER / benchmark.name}. Now run `gec-leaderboard calibrate`.")
