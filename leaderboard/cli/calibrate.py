from typing import Annotated

import typer

from leaderboard.cli.context import for_shipping, load_home, offline_scorer
from leaderboard.cli.output import remark
from scoring.atomic import write_atomically
from scoring.progress import show_progress
from scoring.ranking.credit import Guard
from scoring.scorer import Scorer
from scoring.shipped import WithShippedScores

_KEEP = "Keep the shipped values of the honest outputs whose scores don't ship; measure the rest."


def calibrate(keep: Annotated[bool, typer.Option("--keep", help=_KEEP)] = False) -> None:
    """Measure the screening's checks on the benchmark's honest outputs. Resumable.

    For a built-in benchmark, this rewrites the calibration that ships with the package, and
    the findings on the bundled outputs.
    """
    from leaderboard.screening import bundled, calibration

    home = load_home()
    benchmark = home.benchmark
    if not benchmark.is_builtin:
        with show_progress() as progress:
            screener = bundled.load_screener(benchmark, offline_scorer(home.settings), progress)
        remark(screener.rules_off_notice or "There are enough honest outputs for every rule.")
        return
    settings, cache = for_shipping(home.settings)
    scorer = Scorer(settings.metrics or None, config=settings, cache=WithShippedScores(cache))
    bundled.shortcuts_file(benchmark).unlink(missing_ok=True)
    made = []
    with show_progress() as progress:
        for voters in bundled.choices_of_voters(scorer):
            guard = Guard.of(benchmark, voters, progress)
            known = bundled.load_known_outputs(benchmark, guard, progress)
            honest = [] if keep else bundled.load_honest(benchmark, guard, progress)
            made.append(calibration.calibrate(known, honest, progress))
    if keep:
        for new, old in zip(made, bundled.shipped_calibrations(benchmark), strict=True):
            new.honest = old.honest | {k: old.honest.get(k, {}) | x for k, x in new.honest.items()}
    content = bundled.CALIBRATION_FILE.dump_json(made) + b"\n"
    write_atomically(bundled.CALIBRATIONS / f"{benchmark.name}.json", content)
    shortcuts = bundled.Shortcuts.make(benchmark, bundled.load_screener(benchmark, scorer))
    write_atomically(bundled.shortcuts_file(benchmark), f"{shortcuts.model_dump_json()}\n".encode())
    remark(f"Wrote the files of {benchmark.name} in {bundled.CALIBRATIONS}.")
