"""The outputs that come with a benchmark, scored, and the calibration that goes with them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from attacks.patches import patched_attacks
from leaderboard.intake import read_hypotheses
from leaderboard.screening import Output, Screener
from leaderboard.screening.calibration import Calibration, calibrate
from leaderboard.screening.evidence import KnownOutputs
from scoring.corpora.benchmark import DO_NOTHING, Benchmark, System
from scoring.progress import Progress, silent
from scoring.ranking.credit import Guard
from scoring.scorer import Scorer

CALIBRATIONS = Path(__file__).parent / "calibrations"


def systems_as_published(benchmark: Benchmark) -> list[System]:
    """The baselines and the adversarial baselines, as their authors saved them."""
    return [*benchmark.baselines, *benchmark.attacks, *patched_attacks(benchmark)]


@lru_cache(maxsize=4)
def bundled_systems(benchmark: Benchmark) -> tuple[System, ...]:
    """The same as the board has them: read as an upload is, so that one file has one score."""
    return tuple(as_submitted(system, benchmark) for system in systems_as_published(benchmark))


def load_guard(benchmark: Benchmark, scorer: Scorer, progress: Progress = silent) -> Guard:
    names = {system.name for system in benchmark.published}
    baselines = [system.lines for system in bundled_systems(benchmark) if system.name in names]
    return Guard.from_baselines(scorer, benchmark.source, baselines, progress)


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


def load_known_outputs(
    benchmark: Benchmark, scorer: Scorer, progress: Progress = silent
) -> KnownOutputs:
    systems = bundled_systems(benchmark)
    outputs = {x.name: x for x in score_systems(systems, benchmark, scorer, progress)}
    return KnownOutputs(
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


def load_screener(benchmark: Benchmark, scorer: Scorer, progress: Progress = silent) -> Screener:
    """Quick under the shipped signatures. Under others it scores and calibrates, resumably."""
    known = load_known_outputs(benchmark, scorer, progress)
    guard = load_guard(benchmark, scorer, progress)
    path = CALIBRATIONS / f"{benchmark.name}.json"
    if path.is_file():
        shipped = Calibration.model_validate_json(path.read_bytes())
        if shipped.covers(metric.info for metric in scorer.metrics):
            return Screener(known, shipped, guard)
    honest = load_honest(benchmark, scorer, progress)
    return Screener(known, calibrate(known, honest, progress), guard)
