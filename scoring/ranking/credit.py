"""The guarded score, line by line: the voters' median gain, unless the meaning has changed."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain
from weakref import WeakKeyDictionary

import numpy as np

from scoring.cache import content_key, through_cache
from scoring.corpora.benchmark import Benchmark
from scoring.counts import Floats
from scoring.edits import find_edits
from scoring.metrics.base import LineScores, MetricInfo, signature
from scoring.models.pinned import NLI
from scoring.progress import Progress, silent
from scoring.ranking.long_lines import (
    CONTEXT_TOKENS,
    READING_SIGNATURE,
    LongLine,
    Pair,
    find_long_lines,
    partly_read,
)
from scoring.scorer import Scorer, Scores
from scoring.text.retokenising import Tokenised, retokenise

GUARDED = "guarded"
MEANING_STAGE = "Checking the meaning"
ENTAILMENT_SIGNATURE = signature("entailment", model=NLI)
MIN_ENTAILMENT = 0.5
_CUT_TOKENS = 4

Lines = Sequence[str]
_UNITS = WeakKeyDictionary[Benchmark, dict[tuple[str, ...], Mapping[str, float]]]()
"""By benchmark and by the voters' signatures."""


class Guard:
    """Turns outputs into credit. `units` holds each voter's gain for a typical baseline."""

    def __init__(self, scorer: Scorer, units: Mapping[str, float]) -> None:
        self.units = units
        self.voters = scorer.only(lambda metric: metric.id in units)
        self.info = MetricInfo(
            id=GUARDED,
            label="Guarded",
            description="The mean credit of a line: 0 for doing nothing, about 1 for a typical "
            "baseline. A line earns the median of the voting metrics' gains over its source, and "
            "nothing if it changes the meaning or is cut short.",
            signature=signature(
                GUARDED,
                voters=content_key(*(x.info.signature for x in self.voters.metrics)).hex()[:8],
                units=",".join(f"{metric}={unit}" for metric, unit in units.items()),
                meaning=NLI,
                threshold=MIN_ENTAILMENT,
                cut=_CUT_TOKENS,
                long=content_key(READING_SIGNATURE, str(CONTEXT_TOKENS)).hex()[:8],
            ),
            fields=("credit", "gain", "entailment"),
        )

    @classmethod
    def of(cls, benchmark: Benchmark, scorer: Scorer, progress: Progress = silent) -> "Guard":
        """With the units of a benchmark's baselines, which a process measures once."""
        voters = tuple(metric.info.signature for metric in scorer.metrics if metric.info.votes)
        known = _UNITS.setdefault(benchmark, {})
        if voters not in known:
            published = benchmark.published if voters else ()
            baselines = [tokenised_once(benchmark.source, x.lines).uniform for x in published]
            known[voters] = cls.from_baselines(scorer, benchmark.source, baselines, progress).units
        return cls(scorer, known[voters])

    @classmethod
    def from_baselines(
        cls, scorer: Scorer, source: Lines, baselines: Sequence[Lines], progress: Progress = silent
    ) -> "Guard":
        """A voter that sees no gain in the typical baseline has no unit, and is left out.

        Where that leaves no voter, `units` is empty and every credit is 0.
        """
        voters = scorer.only(lambda metric: metric.votes)
        unchanged, *scored = voters.score_many(source, [source, *baselines], progress=progress)
        medians = {
            metric: float(np.median([np.nanmean(_gain(x, unchanged, metric)) for x in scored] or 0))
            for metric in unchanged
        }
        # Rounded, so that the signature can state them and is the same on every machine.
        units = {metric: float(f"{unit:.3g}") for metric, unit in medians.items() if unit > 0}
        return cls(scorer, units)

    def credit(
        self, source: Lines, outputs: Sequence[Lines], progress: Progress = silent
    ) -> list[LineScores]:
        """Each output's lines, on any source. Entailment is NaN where no credit hangs on it."""
        return [scores[GUARDED] for scores in self.score_many(source, outputs, progress)]

    def score_many(
        self, source: Lines, outputs: Sequence[Lines], progress: Progress = silent
    ) -> list[Scores]:
        """The voters' scores, and beside them the credit."""
        scored, gains, long = self._gains(source, outputs, progress)
        gaining = {
            (source[line], output[line])
            for output, gain in zip(outputs, gains, strict=True)
            for line in np.flatnonzero(gain > 0).tolist()
        }
        entailment = self._meaning(sorted(x for x in gaining if not is_cut(*x)), long, progress)
        for output, scores, gain in zip(outputs, scored, gains, strict=True):
            kept = np.array([entailment.get(x, np.nan) for x in zip(source, output, strict=True)])
            credit = np.where(kept >= MIN_ENTAILMENT, gain, np.minimum(gain, 0))
            numbers = np.column_stack([credit, gain, kept]).astype(np.float32)
            scores[GUARDED] = LineScores(self.info, numbers)
        return scored

    def gains(self, source: Lines, output: Lines, progress: Progress = silent) -> Floats:
        """The most that each line can earn: its credit before the meaning is checked."""
        _, [gains], _ = self._gains(source, [output], progress)
        return gains

    def _gains(
        self, source: Lines, outputs: Sequence[Lines], progress: Progress
    ) -> tuple[list[Scores], list[Floats], dict[Pair, LongLine]]:
        """A long line gains no more than the part that is read, so the rest can only lose."""
        unchanged, *scored = self.voters.score_many(source, [source, *outputs], progress=progress)
        gains = [self._median_gain(scores, unchanged, len(source)) for scores in scored]
        pairs = [list(zip(source, output, strict=True)) for output in outputs]
        long = find_long_lines(chain(*pairs), self.voters.models.cache) if self.units else {}
        if long:
            old, new = zip(*(part for line in long.values() for part in line.read), strict=True)
            before, after = self.voters.score_many(old, [old, new], progress=progress)
            least = self._median_gain(after, before, len(old)).reshape(len(long), -1).min(axis=1)
            most = dict(zip(long, least.tolist(), strict=True))
            ceilings = ([most.get(pair, np.inf) for pair in output] for output in pairs)
            gains = list(map(np.minimum, gains, ceilings))
        return scored, gains, long

    def _median_gain(self, scores: Scores, unchanged: Scores, size: int) -> Floats:
        # A judge that votes rates only the first lines, and may leave some of those unrated.
        gains = np.full((len(self.units), size), np.nan)
        for row, (metric, unit) in zip(gains, self.units.items(), strict=True):
            gain = _gain(scores, unchanged, metric)
            row[: len(gain)] = gain / unit
        is_rated = ~np.isnan(gains).all(axis=0)
        median = np.zeros(size)
        if is_rated.any():
            median[is_rated] = np.nanmedian(gains[:, is_rated], axis=0)
        return median

    def _meaning(
        self, pairs: Sequence[Pair], long: Mapping[Pair, LongLine], progress: Progress
    ) -> dict[Pair, float]:
        """The least entailment, both ways, of a line and of each of its unread edits in context."""
        parts = {pair: [pair, *(long[pair].unread if pair in long else ())] for pair in pairs}
        forward = self._entailment(list(chain.from_iterable(parts.values())), progress)
        passed = [(new, old) for (old, new), value in forward.items() if value >= MIN_ENTAILMENT]
        backward = self._entailment(passed, progress)
        # An edit that is itself too long to be read is no correction.
        edits = [part for own in parts.values() for part in own[1:]]
        too_long = partly_read(chain.from_iterable(edits), self.voters.models.cache).keys()
        forward |= {part: 0 for part in edits if too_long & {*part}}
        return {
            pair: min(min(forward[part], backward.get(part[::-1], 1)) for part in own)
            for pair, own in parts.items()
        }

    def _entailment(self, pairs: Sequence[Pair], progress: Progress) -> dict[Pair, float]:
        models = self.voters.models
        rows = through_cache(
            models.cache,
            ENTAILMENT_SIGNATURE,
            {pair: content_key(*pair) for pair in pairs},
            lambda chunk: models.entailment.probabilities(chunk)[:, None],
            partial(progress, MEANING_STAGE),
        )
        return {pair: float(row[0]) for pair, row in rows.items()}


@lru_cache(maxsize=64)
def tokenised_once(source: tuple[str, ...], output: tuple[str, ...]) -> Tokenised:
    """For the bundled outputs, which the guard, screening and the board all read."""
    return retokenise(source, output)


def uncredited_lines(guarded: LineScores) -> list[int]:
    """The lines that gain on the voters but change the meaning or are cut. Counted from 0."""
    return [int(line) for line in np.flatnonzero(guarded.field("gain") > guarded.per_line)]


def is_cut(source: str, hypothesis: str) -> bool:
    """Whether the line is empty, has lost half its tokens, or stops well before its source does.

    The metrics like short lines, and the model does not always miss what was there. A gap in the
    middle is left to the model, since a fluent rewrite often drops a wordy phrase.
    """
    before, after = len(source.split()), len(hypothesis.split())
    if 2 * after <= before:
        return True
    return before - after >= _CUT_TOKENS and any(
        edit.end - edit.start - len(edit.correction.split()) >= _CUT_TOKENS
        for edit in find_edits(source, hypothesis)
        if edit.end >= before - 1  # The closing full stop may have been kept.
    )


def _gain(scores: Scores, unchanged: Scores, metric: str) -> Floats:
    return scores[metric].per_line.astype(np.float64) - unchanged[metric].per_line
