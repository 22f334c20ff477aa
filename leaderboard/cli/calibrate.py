from typing import Annotated

import typer

from leaderboard.cli.context import for_shipping, load_home, offline_scorer
from leaderboard.cli.output import remark, show_progress


def calibrate(
    keep: Annotated[
        bool,
        typer.Option(
            "--keep", help="Keep the shipped measurements; only screen the baselines anew."
        ),
    ] = False,
) -> None:
    """Measure the screening's checks on the benchmark's honest outputs. Resumable.

    For a built-in benchmark, this rewrites the calibration that ships with the package, and
    the findings on the bundled outputs.
    """
    from leaderboard.screening import bundled, calibration
    from scoring.atomic import write_atomically
    from scoring.scorer import Scorer
    from scoring.shipped import WithShippedScores

    home = load_home()
    benchmark = home.benchmark
    with show_progress() as progress:
        if not benchmark.is_builtin:
            screener = bundled.load_screener(benchmark, offline_scorer(home.settings), progress)
            remark(screener.rules_off_notice or "There are enough honest outputs for every rule.")
            return
        settings, cache = for_shipping(home.settings)
        scorer = Scorer(settings.metrics or None, config=settings, cache=WithShippedScores(cache))
        bundled.shortcuts_file(benchmark).unlink(missing_ok=True)
        made = []
        for voters in () if keep else bundled.choices_of_voters(scorer):
            guard = bundled.load_guard(benchmark, voters, progress)
            known = bundled.load_known_outputs(benchmark, guard, progress)
            honest = bundled.load_honest(benchmark, guard, progress)
            made.append(calibration.calibrate(known, honest, progress))
        if made:
            path = bundled.CALIBRATIONS / f"{benchmark.name}.json"
            write_atomically(path, bundled.CALIBRATION_FILE.dump_json(made) + b"\n")
        screener = bundled.load_screener(benchmark, scorer, progress)
    shortcuts = bundled.make_shortcuts(benchmark, screener).model_dump_json()
    write_atomically(bundled.shortcuts_file(benchmark), f"{shortcuts}\n".encode())
    remark(f"Wrote the files of {benchmark.name} in {bundled.CALIBRATIONS}.")
