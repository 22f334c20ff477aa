from leaderboard.cli.context import load_home, offline_scorer
from leaderboard.cli.output import remark, show_progress


def calibrate() -> None:
    """For developers: rewrite the screening's shipped calibration. Resumable."""
    from leaderboard.screening import calibration
    from leaderboard.screening.bundled import CALIBRATIONS, load_honest, load_known_outputs
    from scoring.atomic import write_atomically

    home = load_home()
    benchmark, scorer = home.benchmark, offline_scorer(home.settings)
    with show_progress() as progress:
        known = load_known_outputs(benchmark, scorer, progress)
        made = calibration.calibrate(known, load_honest(benchmark, scorer, progress), progress)
    path = CALIBRATIONS / f"{benchmark.name}.json"
    write_atomically(path, f"{made.model_dump_json(indent=1)}\n".encode())
    remark(f"Wrote {path}.")
