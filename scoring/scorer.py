"""Runs metrics over outputs, scoring each distinct line once."""

from collections.abc import Callable, Sequence
from copy import copy

import numpy as np

from scoring.cache import LineCache, MemoryCache, Numbers
from scoring.config import ScoringConfig
from scoring.corpora.m2 import M2Sentence
from scoring.errors import InputError
from scoring.heap import release_freed_memory
from scoring.metrics import build_metrics
from scoring.metrics.base import Line, LineScores, Metric, MetricInfo
from scoring.models.shelf import ModelShelf
from scoring.progress import Progress, silent
from scoring.shipped import WithShippedScores

Scores = dict[str, LineScores]
"""An output's per-line numbers, by metric id."""

# Small enough that a crash loses seconds and that the encoder still remembers a chunk's lines when
# the next metric asks for them.
_CHUNK_LINES = 96


class Scorer:
    """Scores hypotheses with the metrics named by id, or with all that are available.

    `cache` defaults to the shipped scores and memory.
    """

    def __init__(
        self,
        metrics: Sequence[str] | None = None,
        *,
        config: ScoringConfig | None = None,
        cache: LineCache | None = None,
    ) -> None:
        self._cache = WithShippedScores(MemoryCache()) if cache is None else cache
        self.models = ModelShelf(config or ScoringConfig(), self._cache)
        self.metrics, self.unavailable = build_metrics(self.models, metrics)

    def only(self, is_wanted: Callable[[MetricInfo], bool]) -> "Scorer":
        """A scorer with some of these metrics, and the same models and cache."""
        fewer = copy(self)
        fewer.metrics = [metric for metric in self.metrics if is_wanted(metric.info)]
        return fewer

    def score(
        self,
        source: Sequence[str],
        hypotheses: Sequence[str],
        *,
        gold: Sequence[M2Sentence] | None = None,
        progress: Progress = silent,
    ) -> Scores:
        """Score tokenised lines. Without `gold`, the metrics that need it are left out."""
        return self.score_many(source, [hypotheses], gold=gold, progress=progress)[0]

    def score_many(
        self,
        source: Sequence[str],
        outputs: Sequence[Sequence[str]],
        *,
        gold: Sequence[M2Sentence] | None = None,
        progress: Progress = silent,
    ) -> list[Scores]:
        """Score several outputs together, which is quicker than one after another."""
        tables = self._look_up(source, outputs, gold)
        for table in tables:
            table.metric.begin(len(table.missing), len(outputs))
        # In source order, so that hypotheses with a common prefix meet in a chunk.
        waiting = sorted({line for table in tables for line in table.missing})
        for start in range(0, len(waiting), _CHUNK_LINES):
            progress("Scoring", start, len(waiting))
            for table in tables:
                table.compute(waiting[start : start + _CHUNK_LINES])
        progress("Scoring", len(waiting), len(waiting))
        return [{t.metric.info.id: t.scores(i) for t in tables} for i in range(len(outputs))]

    def cached(
        self,
        source: Sequence[str],
        hypotheses: Sequence[str],
        *,
        gold: Sequence[M2Sentence] | None = None,
    ) -> Scores:
        """The metrics for which every line is cached. Runs no model."""
        tables = self._look_up(source, [hypotheses], gold)
        return {table.metric.info.id: table.scores(0) for table in tables if not table.missing}

    def warm(self, source: Sequence[str], progress: Progress = silent) -> None:
        """Spend idle time on the source, so that the next output is scored sooner. Resumable."""
        for start in range(0, len(source), _CHUNK_LINES):
            progress("Preparing", start, len(source))
            for metric in self.metrics:
                metric.warm(source[start : start + _CHUNK_LINES])
            release_freed_memory()

    def _look_up(
        self,
        source: Sequence[str],
        outputs: Sequence[Sequence[str]],
        gold: Sequence[M2Sentence] | None,
    ) -> list["_Table"]:
        source = _as_lines("source", source)
        outputs = [_as_lines("output", output) for output in outputs]
        if not source:
            raise InputError("There is nothing to score: the source has no lines.")
        for name, given in [("gold M2", gold), *(("output", output) for output in outputs)]:
            if given is not None and len(given) != len(source):
                raise InputError(
                    f"The {name} has {len(given):,} lines, but the source has {len(source):,}."
                )
        edits = [sentence.edits() for sentence in gold] if gold else [()] * len(source)
        lines = [list(map(Line, source, output, edits)) for output in outputs]
        return [
            _Table(metric, lines, self._cache)
            for metric in self.metrics
            if gold or not metric.info.needs_gold
        ]


def _as_lines(name: str, lines: Sequence[str]) -> list[str]:
    """A bare string would be scored letter by letter, and a line ending would count as an edit."""
    if isinstance(lines, str | bytes):
        raise InputError(f"The {name} must be a list of lines, not one string.")
    for number, line in enumerate(lines, start=1):
        if not isinstance(line, str):
            raise InputError(f"Line {number:,} of the {name} is {line!r:.40}, which is not text.")
    return [line.rstrip("\r\n") for line in lines]


class _Table:
    """One metric's rows for some outputs, filled from the cache and then by the metric."""

    def __init__(self, metric: Metric, outputs: list[list[Line]], cache: LineCache) -> None:
        self.metric = metric
        self._cache = cache
        self._outputs = [lines[: metric.info.first_lines] for lines in outputs]
        distinct = {line for lines in self._outputs for line in lines}
        self._keys = {line: metric.cache_key(line) for line in distinct}
        self._rows = cache.get(metric.info.signature, list(self._keys.values()))
        self.missing = {line for line, key in self._keys.items() if key not in self._rows}

    def compute(self, chunk: Sequence[Line]) -> None:
        if lines := [line for line in chunk if line in self.missing]:
            numbers = self.metric.score_lines(lines)
            rows = {self._keys[line]: row for line, row in zip(lines, numbers, strict=True)}
            self._cache.put(self.metric.info.signature, rows)
            self._rows.update(rows)
            release_freed_memory()

    def scores(self, output: int) -> LineScores:
        rows: list[Numbers] = [self._rows[self._keys[line]] for line in self._outputs[output]]
        return LineScores(self.metric.info, np.array(rows, np.float32))
