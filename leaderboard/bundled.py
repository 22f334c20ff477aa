"""The outputs that come with a benchmark, scored, and the calibration that goes with them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from attacks.patches import patched_attacks
from leaderboard.intake import read_hypotheses
from leaderboard.screening import Field, Output
from leaderboard.screening.calibration import Calibration, calibrate
from leaderboard.screening.evidence import Bundle
from scoring.corpora.benchmark import DO_NOTHING, Benchmark, System
from scoring.progress import Progress, silent
from scoring.scorer import Scorer

CALIBRATIONS = Path(__file__).parent / "screening" / "calibrations"


def bundled_systems(benchmark: Benchmark) -> list[System]:
    """The baselines and the adversarial baselines."""
    return [*benchmark.baselines, *benchmark.attacks, *patched_attacks(benchmark)]


def score_systems(
    systems: Sequence[System], benchmark: Benchmark, scorer: Scorer, progress: Progress = silent
) -> list[Output]:
    scores = scorer.score_many(
        benchmark.source, [x.lines for x in systems], gold=benchmark.gold, progress=progress
    )
    return [
        Output(system.name, system.lines, scored, system.is_ensemble)
        for system, scored in zip(systems, scores, strict=True)
    ]


def load_bundle(benchmark: Benchmark, scorer: Scorer, progress: Progress = silent) -> Bundle:
    systems = bundled_systems(benchmark)
    outputs = {x.name: x for x in score_systems(systems, benchmark, scorer, progress)}
    return Bundle(
        unchanged=outputs[DO_NOTHING],
        reference=benchmark.reference,
        baselines=[outputs[system.name] for system in benchmark.published],
        attacks=[outputs[system.name] for system in systems if system.kind == "attack"],
    )


def as_submitted(system: System, benchmark: Benchmark) -> System:
    """The output as screening would see it if somebody uploaded it."""
    content = "".join(f"{line}\n" for line in system.lines).encode()
    return replace(system, lines=read_hypotheses(content, benchmark.source).lines)


def load_honest(benchmark: Benchmark, scorer: Scorer, progress: Progress = silent) -> list[Output]:
    """The honest systems that are not on the board."""
    systems = [as_submitted(system, benchmark) for system in benchmark.honest]
    return score_systems(systems, benchmark, scorer, progress)


def load_field(benchmark: Benchmark, scorer: Scorer, progress: Progress = silent) -> Field:
    """Quick under the shipped signatures. Under others it scores and calibrates, resumably."""
    bundle = load_bundle(benchmark, scorer, progress)
    path = CALIBRATIONS / f"{benchmark.name}.json"
    if path.is_file():
        shipped = Calibration.model_validate_json(path.read_bytes())
        if shipped.covers(metric.info for metric in scorer.metrics):
            return Field(bundle, shipped)
    return Field(bundle, calibrate(bundle, load_honest(benchmark, scorer, progress), progress))
