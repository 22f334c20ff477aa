"""The guarded score, line by line: the voters' median gain, for edits on the error map only."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from scoring.cache import content_key
from scoring.corpora.benchmark import Benchmark
from scoring.counts import Floats
from scoring.metrics.base import LineScores, MetricInfo, signature
from scoring.models.pinned import NLI
from scoring.progress import Progress, silent
from scoring.ranking.gains import Lines, Units, measure_gains
from scoring.ranking.long_lines import CONTEXT_TOKENS, READING_SIGNATURE
from scoring.ranking.meaning import CUT_TOKENS, MIN_ENTAILMENT, check_meaning
from scoring.scorer import Scorer, Scores
from scoring.text.error_map import ErrorMap
from scoring.text.retokenising import Tokenised, retokenise

GUARDED = "guarded"
FLUENT = "fluent"
CREDITS = (GUARDED, FLUENT)

_UNITS = WeakKeyDictionary[Benchmark, dict[tuple[str, ...], tuple[Units, Units]]]()
"""By benchmark and by the voters' signatures."""


@dataclass(frozen=True, eq=False)
class Guard:
    """Turns outputs into credit. With no error map, it gives only the score with rewrites."""

    scorer: Scorer
    units: Units
    """Empty where no voter sees a gain in the typical baseline. Every credit is then 0."""
    fluent_units: Units
    error_map: ErrorMap | None = None

    @classmethod
    def of(cls, benchmark: Benchmark, scorer: Scorer, progress: Progress = silent) -> "Guard":
        """With a benchmark's error map and its baselines' units, which a process measures once."""
        voters = tuple(metric.info.signature for metric in scorer.metrics if metric.info.votes)
        known, error_map = _UNITS.setdefault(benchmark, {}), error_map_of(benchmark)
        if voters not in known:
            published = benchmark.published if voters else ()
            baselines = [tokenised_once(benchmark.source, x.lines).uniform for x in published]
            guard = cls.from_baselines(scorer, error_map, baselines, progress)
            known[voters] = guard.units, guard.fluent_units
        return cls(scorer, *known[voters], error_map)

    @classmethod
    def from_baselines(
        cls,
        scorer: Scorer,
        error_map: ErrorMap,
        baselines: Sequence[Lines],
        progress: Progress = silent,
    ) -> "Guard":
        """A voter that sees no gain in the typical baseline has no unit, and is left out."""
        voters = scorer.only(lambda metric: metric.votes)
        texts = [*baselines, *(error_map.for_output(x).trim(x) for x in baselines)]
        gains = measure_gains(voters, error_map.source, texts, progress) if texts else []
        units, fluent_units = {}, {}
        for metric in gains[0].by_voter if gains else ():
            written, trimmed = np.split(np.array([x.by_voter[metric][0] for x in gains]), 2)
            if (unit := _unit(np.minimum(written, trimmed))) > 0:
                units[metric], fluent_units[metric] = unit, _unit(written)
        return cls(scorer, units, fluent_units, error_map)

    @cached_property
    def voters(self) -> Scorer:
        return self.scorer.only(lambda metric: metric.id in self.units)

    @cached_property
    def info(self) -> MetricInfo:
        error_map = self.error_map.digest if self.error_map else ""
        return MetricInfo(
            id=GUARDED,
            label="Guarded",
            description="The mean credit of a line: 0 for doing nothing, about 1 for a typical "
            "baseline. A line earns the median of the voting metrics' gains over its source, only "
            "for edits where the source is known to need one, and nothing if it changes the "
            "meaning or is cut short.",
            signature=self._signature(GUARDED, self.units, map=error_map),
            fields=("credit", "gain", "entailment", "as_written"),
        )

    @cached_property
    def fluent_info(self) -> MetricInfo:
        return MetricInfo(
            id=FLUENT,
            label="With rewrites",
            description="The guarded score without the error map: an edit can earn credit "
            "anywhere, also where the source was right.",
            signature=self._signature(FLUENT, self.fluent_units),
            fields=("credit", "gain", "entailment"),
        )

    def score_many(
        self, source: Lines, outputs: Sequence[Lines], progress: Progress = silent
    ) -> list[Scores]:
        """The voters' scores and both credits. Entailment is NaN where no credit hangs on it."""
        if not outputs:
            return []
        trimmed = self._trim(outputs)
        found = measure_gains(self.voters, source, [*outputs, *trimmed], progress)
        written, on_map = np.split(np.array([x.median(self.units) for x in found]), 2)
        fluent = np.array([x.median(self.fluent_units) for x in found[: len(outputs)]])
        kept = self._meaning(source, outputs, (written > 0) | (fluent > 0), progress)
        as_written = _credit(written, kept)
        kept_on_map = self._meaning(source, trimmed, (as_written > 0) & (on_map > 0), progress)
        credit = np.minimum(as_written, _credit(on_map, kept_on_map))
        fields = {self.fluent_info: [_credit(fluent, kept), fluent, kept]}
        if self.error_map:
            # A line that passed as written is not to blame for the meaning of what the map left.
            gain = np.where(as_written > 0, credit, np.minimum(written, on_map))
            fields = {self.info: [credit, gain, kept, as_written]} | fields
        numbers = {info: np.stack(x, axis=-1).astype(np.float32) for info, x in fields.items()}
        return [
            found[i].scores | {info.id: LineScores(info, x[i]) for info, x in numbers.items()}
            for i in range(len(outputs))
        ]

    def gains(self, source: Lines, outputs: Sequence[Lines], progress: Progress = silent) -> Floats:
        """The most that each output's lines can earn: the credit before the meaning is checked."""
        found = measure_gains(self.voters, source, [*outputs, *self._trim(outputs)], progress)
        return np.asarray(np.minimum(*np.split(np.array([x.median(self.units) for x in found]), 2)))

    def on(self, error_map: ErrorMap | None) -> "Guard":
        """With the same units, for another map or for a source that has none."""
        return replace(self, error_map=error_map)

    def _trim(self, outputs: Sequence[Lines]) -> list[Lines]:
        known = self.error_map
        return [known.for_output(x).trim(x) if known and self.units else x for x in outputs]

    def _meaning(
        self, source: Lines, outputs: Sequence[Lines], wanted: NDArray[np.bool_], progress: Progress
    ) -> Floats:
        """The entailment of the wanted lines of each output, and NaN for the others."""
        pairs = [(source[line], outputs[i][line]) for i, line in np.argwhere(wanted).tolist()]
        found = check_meaning(pairs, self.scorer.models, progress)
        entailment = np.full(wanted.shape, np.nan)
        entailment[wanted] = [found.get(pair, np.nan) for pair in pairs]
        return entailment

    def _signature(self, name: str, units: Units, **more: str) -> str:
        return signature(
            name,
            voters=content_key(*(x.info.signature for x in self.voters.metrics)).hex()[:8],
            units=",".join(f"{metric}={unit}" for metric, unit in units.items()),
            meaning=NLI,
            threshold=MIN_ENTAILMENT,
            cut=CUT_TOKENS,
            long=content_key(READING_SIGNATURE, str(CONTEXT_TOKENS)).hex()[:8],
            **more,
        )


def error_map_for(benchmark: Benchmark, output: Lines) -> ErrorMap:
    """The map on which these lines are scored."""
    return error_map_of(benchmark).for_output(output)


@lru_cache(maxsize=4)
def error_map_of(benchmark: Benchmark) -> ErrorMap:
    """A combination repeats other baselines' edits, so it marks nothing."""
    families: dict[str, list[Lines]] = {}
    for system in benchmark.published:
        if not system.is_combination:
            lines = tokenised_once(benchmark.source, system.lines).uniform
            families.setdefault(system.family or system.name, []).append(lines)
    return ErrorMap(benchmark.source, benchmark.references, families)


@lru_cache(maxsize=64)
def tokenised_once(source: tuple[str, ...], output: tuple[str, ...]) -> Tokenised:
    """For the bundled outputs, which the guard, screening and the board all read."""
    return retokenise(source, output)


def uncredited_lines(guarded: LineScores) -> list[int]:
    """The lines that gain on the voters but change the meaning or are cut. Counted from 0."""
    return [int(line) for line in np.flatnonzero(guarded.field("gain") > guarded.per_line)]


def _unit(gains: Floats) -> float:
    """Rounded, so that the signature can state it and is the same on every machine."""
    return float(f"{np.median(np.nanmean(gains, axis=1)):.3g}")


def _credit(gain: Floats, entailment: Floats) -> Floats:
    return np.where(entailment >= MIN_ENTAILMENT, gain, np.minimum(gain, 0))
