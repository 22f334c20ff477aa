"""What a rule may look at: the entry, and the outputs that it is compared with."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from leaderboard.screening.words import Change, changes, share_missing, words
from scoring.counts import Floats
from scoring.edits import Edit, find_edits
from scoring.metrics.aggregation import Aggregation
from scoring.metrics.base import LineScores
from scoring.ranking.credit import GUARDED
from scoring.scorer import Scores
from scoring.text.error_map import ErrorMap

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
    """The voters' and the guarded score's. Others are not read."""
    is_combination: bool = False
    family: str = ""

    @cached_property
    def hashes(self) -> LineHashes:
        return line_hashes(self.lines)

    @property
    def guarded(self) -> LineScores:
        return self.scores[GUARDED]

    @cached_property
    def credit(self) -> Floats:
        return self.guarded.per_line.astype(np.float64)


@dataclass(frozen=True, eq=False)
class EarlierEntry:
    """A submission that came before the entry, and is live or was rejected."""

    name: str
    hashes: LineHashes
    is_rejected: bool = False
    is_own_team: bool = False
    links_to_code: bool = False
    """The site never gives out an entry's text, so only then could another team have had it."""


@dataclass(frozen=True, eq=False)
class KnownOutputs:
    """The scored outputs that come with a benchmark."""

    unchanged: Output
    error_map: ErrorMap
    baselines: Sequence[Output]
    attacks: Sequence[Output]
    left_out: Sequence[Output] = ()
    """Baselines that the entry is not compared with. Attacks may still hold their lines."""

    @property
    def source(self) -> Sequence[str]:
        return self.unchanged.lines

    @property
    def references(self) -> Sequence[Sequence[str]]:
        return self.error_map.references

    def without(self, output: Output) -> "KnownOutputs":
        """For measuring a known output, which must be compared with neither itself nor siblings."""

        def others(outputs: Sequence[Output]) -> list[Output]:
            kin = {output.family} - {""}
            return [x for x in outputs if x.name != output.name and x.family not in kin]

        baselines = others(self.baselines)
        left_out = [*self.left_out, *(x for x in self.baselines if x not in baselines)]
        error_map = self.error_map.for_output(output.lines)
        fewer = KnownOutputs(self.unchanged, error_map, baselines, others(self.attacks), left_out)
        if sum(not x.is_combination for x in baselines) == len(self.single_systems):
            # Aligning every witness again would take most of the time of a screening.
            vars(fewer).update(witnesses=self.witnesses, witnessed_edits=self.witnessed_edits)
        return fewer

    @cached_property
    def single_systems(self) -> list[Output]:
        return [output for output in self.baselines if not output.is_combination]

    @cached_property
    def witnesses(self) -> list[frozenset[str]]:
        """For each line, what the witnesses make of it: the references and the single systems."""
        outputs = [*self.references, *(system.lines for system in self.single_systems)]
        return [frozenset(versions) for versions in zip(*outputs, strict=True)]

    @cached_property
    def witnessed_edits(self) -> list[frozenset[Edit]]:
        return [
            frozenset(edit for version in versions for edit in find_edits(line, version))
            for line, versions in zip(self.source, self.witnesses, strict=True)
        ]

    @cached_property
    def usual_credit(self) -> Floats:
        """For each line, the median of the single systems' credits."""
        return np.asarray(np.median([x.credit for x in self.single_systems], axis=0))

    @cached_property
    def are_shared(self) -> NDArray[np.bool_]:
        """For each single system and line, whether a second witness or the source has it too."""
        hashes = np.array([system.hashes for system in self.single_systems])
        return np.array([((hashes == own).sum(axis=0) > 1) | self.is_given(own) for own in hashes])

    def is_given(self, hashes: LineHashes) -> NDArray[np.bool_]:
        """For each line, whether it is the source's or a reference's."""
        return np.asarray((self._given_hashes == hashes).any(axis=0))

    @cached_property
    def _given_hashes(self) -> LineHashes:
        return np.array([self.unchanged.hashes, *map(line_hashes, self.references)])


@dataclass(frozen=True, eq=False)
class Evidence:
    entry: Output
    known: KnownOutputs
    earlier: Sequence[EarlierEntry] = ()

    @property
    def size(self) -> int:
        return len(self.entry.lines)

    @cached_property
    def voting(self) -> list[str]:
        """The ids of the voting metrics that the entry and the known outputs both have."""
        known = self.known.unchanged.scores
        return [m for m, x in self.entry.scores.items() if x.metric.votes and m in known]

    @cached_property
    def counting(self) -> list[str]:
        """The voters that count wins and losses, where the others grade each line."""
        scores = self.entry.scores
        return [m for m in self.voting if scores[m].metric.aggregation is Aggregation.SUM]

    @cached_property
    def edits(self) -> list[tuple[Edit, ...]]:
        return list(map(find_edits, self.known.source, self.entry.lines))

    @cached_property
    def changed(self) -> list[int]:
        return [i for i, edits in enumerate(self.edits) if edits]

    @cached_property
    def writers(self) -> NDArray[np.intp]:
        """For each line, how many single-system baselines write it as the entry does."""
        same = [system.hashes == self.entry.hashes for system in self.known.single_systems]
        return np.asarray(np.sum(same, axis=0))

    @property
    def changes_little(self) -> bool:
        """A system that makes only the surest corrections agrees with all, and ranks low."""
        source = self.known.unchanged.hashes
        fewest = min(np.count_nonzero(x.hashes != source) for x in self.known.baselines)
        return bool(2 * len(self.changed) <= fewest)

    @cached_property
    def novel(self) -> list[tuple[int, str, str]]:
        """(number, source, hypothesis) for each changed line that no witness writes the same."""
        source, lines = self.known.source, self.entry.lines
        return [
            (i, source[i], lines[i])
            for i in self.changed
            if lines[i] not in self.known.witnesses[i]
        ]

    @cached_property
    def lone_edits(self) -> dict[int, list[Edit]]:
        """The edits that no witness makes, for each line that has any."""
        witnessed = self.known.witnessed_edits
        lone = {i: [e for e in self.edits[i] if e not in witnessed[i]] for i, _, _ in self.novel}
        return {line: edits for line, edits in lone.items() if edits}

    @cached_property
    def unrelated(self) -> dict[int, float]:
        """The lines that lose most of their words and bring mostly new ones; with how much so."""
        found = {}
        for line, source, hypothesis in self.novel:
            lost = share_missing(words(source), set(words(hypothesis)))
            if lost > 0.5 and words(hypothesis):
                new = share_missing(words(hypothesis), self.known_words(line))
                if new > 0.5:
                    found[line] = lost + new
        return found

    def known_words(self, line: int) -> set[str]:
        """The words that the source or a witness has on this line."""
        texts = (self.known.source[line], *self.known.witnesses[line])
        return {word for text in texts for word in words(text)}

    def witnessed_changes(self, line: int) -> list[Change]:
        source = self.known.source[line]
        return [change for text in self.known.witnesses[line] for change in changes(source, text)]

    def label(self, metric: str) -> str:
        return self.entry.scores[metric].metric.label

    def gain(self, metric: str, output: Output | None = None) -> Floats:
        """For each scored line, how far the entry (or `output`) is above the unchanged source."""
        scores = (output or self.entry).scores[metric].per_line.astype(np.float64)
        return np.nan_to_num(scores - self.known.unchanged.scores[metric].per_line)

    def relative_gain(self, metric: str, output: Output | None = None) -> Floats:
        """The gain in units of the median baseline's mean gain, which makes metrics comparable."""
        return self.gain(metric, output) / self._usual_gains[metric]

    def standing(self, metric: str, output: Output | None = None) -> float:
        """0 for doing nothing, 1 for the median baseline."""
        return float(self.relative_gain(metric, output).mean())

    @cached_property
    def _usual_gains(self) -> dict[str, float]:
        baselines = self.known.baselines
        means = {m: [self.gain(m, x).mean() for x in baselines] for m in self.voting}
        return {metric: max(float(np.median(x)), 1e-6) for metric, x in means.items()}
