"""Ships an output with no corpus text: as choices among downloaded outputs, plus its own edits."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel

from attacks.kit import Lines
from scoring.corpora.benchmark import Benchmark, System
from scoring.edits import Edit, apply_edits, find_edits
from scoring.errors import DataUnavailableError

FOLDER = Path(__file__).parent / "bundled"


class Patch(BaseModel):
    name: str
    description: str
    sha256: str
    bases: list[str]
    picks: list[int]
    """For each line, the base that it starts from."""
    edits: dict[int, list[tuple[int, int, str]]]

    @classmethod
    def make(cls, system: System, benchmark: Benchmark) -> "Patch":
        bases = _bases(benchmark)
        picks, edits = [], {}
        for i, line in enumerate(system.lines):
            options = [find_edits(base[i], line) for base in bases.values()]
            sizes = [sum(1 + len(edit.correction) for edit in option) for option in options]
            picks.append(sizes.index(min(sizes)))
            if needed := options[picks[-1]]:
                edits[i] = [(edit.start, edit.end, edit.correction) for edit in needed]
        return cls(
            name=system.name,
            description=system.description,
            sha256=_checksum(system.lines),
            bases=list(bases),
            picks=picks,
            edits=edits,
        )

    def apply(self, benchmark: Benchmark) -> System:
        bases = _bases(benchmark)
        lines = [bases[self.bases[pick]][i] for i, pick in enumerate(self.picks)]
        for i, edits in self.edits.items():
            lines[i] = apply_edits(lines[i], [Edit(*edit) for edit in edits])
        if _checksum(lines) != self.sha256:
            raise DataUnavailableError(
                f"The patch for {self.name} gives the wrong checksum. Install the package again."
            )
        return System(self.name, "attack", tuple(lines), self.description)


def patched_attacks(benchmark: Benchmark) -> list[System]:
    """This project's own adversarial baselines."""
    paths = sorted((FOLDER / benchmark.name).glob("*.json"))
    return [Patch.model_validate_json(path.read_bytes()).apply(benchmark) for path in paths]


def _bases(benchmark: Benchmark) -> Mapping[str, Lines]:
    return {system.name: system.lines for system in [*benchmark.baselines, *benchmark.attacks]}


def _checksum(lines: Lines) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()
