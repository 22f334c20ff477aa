"""The outputs that come with a benchmark, scored, and the calibration that goes with them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from attacks.kit import Target
from attacks.patches import patched_attacks
from leaderboard.screening.calibration import Calibration, calibrate
from leaderboard.screening.evidence import KnownOutputs, Output
from leaderboard.screening.findings import Screener, screen, screen_bundled
from leaderboard.screening.rule import LINEAGE, Finding
from scoring.corpora.benchmark import Benchmark, System
from scoring.corpora.description import DO_NOTHING
from scoring.progress import Progress, silent
from scoring.ranking.credit import Guard, error_map_of, tokenised_once
from scoring.scorer import Scorer
from scoring.text.respacing import respace

CALIBRATIONS = Path(__file__).parent / "calibrations"
CALIBRATION_FILE = TypeAdapter(list[Calibration])
"""One for each choice among the voters."""


class Shortcuts(BaseModel):
    """Results that are the same for everyone, and would be half the wait for a new board."""

    respaced: dict[str, list[int]] = {}
    """By output, the lines that re-tokenising changes."""
    screener: str = ""
    findings: dict[str, list[Finding]] = {}
    """By output, under the screener with that signature."""

    @classmethod
    def shipped(cls, benchmark: Benchmark) -> "Shortcuts":
        path = shortcuts_file(benchmark)
        is_shipped = benchmark.is_builtin and path.is_file()
        return cls.model_validate_json(path.read_bytes()) if is_shipped else cls()

    @classmethod
    def make(cls, benchmark: Benchmark, screener: Screener) -> "Shortcuts":
        made = cls(screener=screener.signature)
        for system in systems_as_published(benchmark):
            pairs = zip(system.lines, as_submitted(system, benchmark).lines, strict=True)
            made.respaced[system.name] = [i for i, (old, new) in enumerate(pairs) if old != new]
            made.findings[system.name] = screen_bundled(system.name, screener)
        return made


def shortcuts_file(benchmark: Benchmark) -> Path:
    return CALIBRATIONS / f"{benchmark.name}-shortcuts.json"


def systems_as_published(benchmark: Benchmark) -> list[System]:
    """The baselines and the adversarial baselines, as their authors saved them."""
    return [*benchmark.baselines, *benchmark.attacks, *patched_attacks(benchmark)]


@lru_cache(maxsize=4)
def bundled_systems(benchmark: Benchmark) -> tuple[System, ...]:
    """The same as the board has them: read as an upload is, so that one file has one score."""
    systems = systems_as_published(benchmark)
    if not (respaced := Shortcuts.shipped(benchmark).respaced):
        return tuple(as_submitted(system, benchmark) for system in systems)

    def read(system: System) -> System:
        new = {i: respace(system.lines[i], benchmark.source[i]) for i in respaced[system.name]}
        return replace(system, lines=tuple(new.get(i, x) for i, x in enumerate(system.lines)))

    return tuple(map(read, systems))


def as_submitted(system: System, benchmark: Benchmark) -> System:
    """The output as screening would see it if somebody uploaded it."""
    return replace(system, lines=tokenised_once(benchmark.source, system.lines).uniform)


def score_outputs(
    systems: Sequence[System], source: Sequence[str], guard: Guard, progress: Progress = silent
) -> list[Output]:
    scores = guard.score_many(source, [system.lines for system in systems], progress)
    return [
        Output(system.name, system.lines, scored, system.is_combination, system.family)
        for system, scored in zip(systems, scores, strict=True)
    ]


def choices_of_voters(scorer: Scorer) -> Iterator[Scorer]:
    """Every set of voters that `--metrics` can leave, the whole set first and none last."""
    voters = [metric.info for metric in scorer.metrics if metric.info.votes]
    for count in reversed(range(len(voters) + 1)):
        for chosen in combinations(voters, count):
            yield scorer.only(chosen.__contains__)


def load_known_outputs(
    benchmark: Benchmark, guard: Guard, progress: Progress = silent
) -> KnownOutputs:
    systems = bundled_systems(benchmark)
    outputs = {x.name: x for x in score_outputs(systems, benchmark.source, guard, progress)}
    return KnownOutputs(
        unchanged=outputs[DO_NOTHING],
        error_map=error_map_of(benchmark),
        baselines=[outputs[system.name] for system in benchmark.published],
        attacks=[outputs[system.name] for system in systems if system.kind == "attack"],
    )


def load_honest(benchmark: Benchmark, guard: Guard, progress: Progress = silent) -> list[Output]:
    """The honest systems that are not on the board."""
    systems = [as_submitted(system, benchmark) for system in benchmark.honest]
    return score_outputs(systems, benchmark.source, guard, progress)


def shipped_calibrations(benchmark: Benchmark) -> list[Calibration]:
    path = CALIBRATIONS / f"{benchmark.name}.json"
    return CALIBRATION_FILE.validate_json(path.read_bytes()) if path.is_file() else []


def load_screener(benchmark: Benchmark, scorer: Scorer, progress: Progress = silent) -> Screener:
    """Quick under the shipped signatures. Under others it scores and calibrates, resumably."""
    guard = Guard.of(benchmark, scorer, progress)
    known = load_known_outputs(benchmark, guard, progress)
    for shipped in shipped_calibrations(benchmark):
        if shipped.is_for(guard.info.signature):
            return Screener(known, shipped, guard)
    honest = load_honest(benchmark, guard, progress)
    return Screener(known, calibrate(known, honest, progress), guard)


def bundled_findings(benchmark: Benchmark, screener: Screener) -> dict[str, list[Finding]]:
    if (shipped := Shortcuts.shipped(benchmark)).screener == screener.signature:
        return shipped.findings
    return {x.name: screen_bundled(x.name, screener) for x in bundled_systems(benchmark)}


def as_target(screener: Screener, host: Sequence[str]) -> Target:
    """The board as an adaptive attack sees it. A baseline as the host does not mark the map."""
    error_map = screener.known.error_map.for_output(host)
    guard = screener.guard.on(error_map)

    def objections(lines: Sequence[str]) -> list[int] | None:
        [scores] = guard.score_many(screener.known.source, [lines])
        findings = screen(Output("", lines, scores), screener)
        held = [x for x in findings if x.severity == "flag" or x.rule == LINEAGE]
        return [line - 1 for finding in held for line in finding.lines] if held else None

    return Target(guard, error_map, [x.lines for x in screener.known.attacks], objections)
