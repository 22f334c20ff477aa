"""What a rule may look at: the entry, and the outputs that it is compared with."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scoring.edits import Edit, find_edits
from scoring.metrics.base import Floats
from scoring.scorer import Scores

LineHashes = NDArray[np.uint64]


def line_hashes(lines: Sequence[str]) -> LineHashes:
    """Enough to tell where two outputs agree, without their text."""
    digests = (hashlib.blake2b(line.encode(), digest_size=8).digest() for line in lines)
    return np.frombuffer(b"".join(digests), "<u8")


@dataclass(frozen=True, eq=False)
class Output:
    name: str
    lines: Sequence[str]
    scores: Scores
    is_ensemble: bool = False

    @cached_property
    def hashes(self) -> LineHashes:
        return line_hashes(self.lines)


@dataclass(frozen=True, eq=False)
class Bundle:
    """The scored outputs that come with a benchmark."""

    unchanged: Output
    reference: Sequence[str]
    baselines: Sequence[Output]
    attacks: Sequence[Output]

    @property
    def source(self) -> Sequence[str]:
        return self.unchanged.lines

    def without(self, name: str) -> "Bundle":
        """For screening a bundled output, which must not be compared with itself."""
        if all(output.name != name for output in [*self.baselines, *self.attacks]):
            return self
        return replace(
            self,
            baselines=[output for output in self.baselines if output.name != name],
            attacks=[output for output in self.attacks if output.name != name],
        )

    @cached_property
    def single_systems(self) -> list[Output]:
        return [output for output in self.baselines if not output.is_ensemble]

    @cached_property
    def witnesses(self) -> list[frozenset[str]]:
        """For each line, what the reference and the single-system baselines make of it."""
        outputs = [self.reference, *(system.lines for system in self.single_systems)]
        return [frozenset(versions) for versions in zip(*outputs, strict=True)]

    @cached_property
    def witnessed_edits(self) -> list[frozenset[Edit]]:
        return [
            frozenset(edit for version in versions for edit in find_edits(line, version))
            for line, versions in zip(self.source, self.witnesses, strict=True)
        ]

    @cached_property
    def reference_edits(self) -> list[tuple[Edit, ...]]:
        return list(map(find_edits, self.source, self.reference))

    @cached_property
    def system_edits(self) -> list[Counter[Edit]]:
        """For each line, how many single-system baselines make each edit."""
        return [
            Counter(e for system in self.single_systems for e in find_edits(line, system.lines[i]))
            for i, line in enumerate(self.source)
        ]


@dataclass(frozen=True, eq=False)
class Evidence:
    entry: Output
    bundle: Bundle
    rivals: Mapping[str, LineHashes] = field(default_factory=dict)
    """Other teams' earlier entries, by name."""

    @property
    def size(self) -> int:
        return len(self.entry.lines)

    @cached_property
    def voting(self) -> list[str]:
        """The ids of the voting metrics that the entry and the bundle both have."""
        known = self.bundle.unchanged.scores
        return [m for m, x in self.entry.scores.items() if x.metric.votes and m in known]

    @cached_property
    def edits(self) -> list[tuple[Edit, ...]]:
        return list(map(find_edits, self.bundle.source, self.entry.lines))

    @cached_property
    def changed(self) -> list[int]:
        return [i for i, edits in enumerate(self.edits) if edits]

    @cached_property
    def novel(self) -> list[tuple[int, str, str]]:
        """(number, source, hypothesis) for each changed line that no witness writes the same."""
        source, lines = self.bundle.source, self.entry.lines
        return [
            (i, source[i], lines[i])
            for i in self.changed
            if lines[i] not in self.bundle.witnesses[i]
        ]

    def label(self, metric: str) -> str:
        return self.entry.scores[metric].metric.label

    def gain(self, metric: str, output: Output | None = None) -> Floats:
        """For each scored line, how far the entry (or `output`) is above the unchanged source."""
        scores = (output or self.entry).scores[metric].per_line.astype(np.float64)
        return np.nan_to_num(scores - self.bundle.unchanged.scores[metric].per_line)

    def usual_gain(self, metric: str) -> float:
        """The median baseline's mean gain: a unit in which the metrics can be compared."""
        gains = [self.gain(metric, baseline).mean() for baseline in self.bundle.baselines]
        return max(float(np.median(gains)), 1e-6)

    def standing(self, metric: str, output: Output | None = None) -> float:
        """0 for doing nothing, 1 for the median baseline."""
        return float(self.gain(metric, output).mean()) / self.usual_gain(metric)
