"""Runs metrics over outputs, scoring each distinct line once."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain

import numpy as np

from scoring.cache import LineCache, MemoryCache
from scoring.config import ScoringConfig
from scoring.corpora.m2 import M2Sentence, with_references
from scoring.errors import GecError, InputError
from scoring.heap import release_freed_memory
from scoring.metrics import build_metrics
from scoring.metrics.base import Line, LineScores, Metric, MetricInfo
from scoring.metrics.errant import Errant, LineEdits
from scoring.models.shelf import ModelShelf
from scoring.progress import Progress, silent
from scoring.shipped import WithShippedScores
from scoring.test_sets import TestSet
from scoring.text.retokenising import Tokenised, marked_signature

Scores = dict[str, LineScores]
"""An output's per-line numbers, by metric id."""
Gold = Sequence[M2Sentence]
_Places = list[list[int]]
"""For each output, where each of its lines is among the distinct ones."""


class Scorer:
    """Scores hypotheses with the metrics named by id, or with the default ones and `also` these.

    `cache` defaults to the shipped scores and memory.
    """

    # Small enough that a crash loses seconds and that the encoder still remembers a chunk's lines
    # when the next metric asks for them.
    chunk_lines = 96

    def __init__(
        self,
        metrics: Sequence[str] | None = None,
        *,
        config: ScoringConfig | None = None,
        cache: LineCache | None = None,
        also: Sequence[str] = (),
    ) -> None:
        self._cache = WithShippedScores(MemoryCache()) if cache is None else cache
        self._were_named = metrics is not None
        self.models = ModelShelf(config or ScoringConfig(), self._cache)
        self.metrics, self.unavailable = build_metrics(self.models, metrics, also)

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
        gold: Gold | None = None,
        references: Sequence[Sequence[str]] = (),
        retokenise: bool = True,
        progress: Progress = silent,
    ) -> Scores:
        """`references` holds a list of lines for each annotator.

        With no `gold` and no `references`, a default metric that needs them is left out, and one
        that was named is an error. Lines that have to be re-tokenised raise a warning.
        """
        test_set = _test_set(source, gold, references, retokenise)
        output = test_set.tokenised(hypotheses, retokenise=retokenise)
        if output.retokenised:
            warnings.warn(" ".join(output.notes), stacklevel=2)
        [scores] = self.score_tokenised(test_set.source, [output], test_set.gold, progress)
        return with_marked_signatures(scores, output.notes)

    def score_tokenised(
        self,
        source: Sequence[str],
        outputs: Sequence[Tokenised],
        gold: Gold | None,
        progress: Progress = silent,
    ) -> list[Scores]:
        """Each metric reads the form of the lines that `scoring.text.retokenising` gives it."""
        based = self.only(lambda metric: metric.needs_gold).score_many(
            source, [x.lines for x in outputs], gold=gold, progress=progress
        )
        free = self.only(lambda metric: not metric.needs_gold).score_many(
            source, [x.uniform for x in outputs], progress=progress
        )
        return [first | second for first, second in zip(free, based, strict=True)]

    def score_many(
        self,
        source: Sequence[str],
        outputs: Sequence[Sequence[str]],
        *,
        gold: Gold | None = None,
        progress: Progress = silent,
    ) -> list[Scores]:
        """Score lines as they stand. Several outputs together are quicker than one by one."""
        tables = self._look_up(source, outputs, gold)
        for table in tables:
            table.metric.begin(sum(map(len, table.missing.values())), len(outputs))
        # In source order, so that hypotheses with a common prefix meet in a chunk.
        waiting = sorted({pair for table in tables for pair in table.missing})
        for start in range(0, len(waiting), self.chunk_lines):
            progress("Scoring", start, len(waiting))
            for table in tables:
                table.compute(waiting[start : start + self.chunk_lines])
            release_freed_memory()
        progress("Scoring", len(waiting), len(waiting))
        return [{t.metric.info.id: t.scores(i) for t in tables} for i in range(len(outputs))]

    def cached(
        self, source: Sequence[str], hypotheses: Sequence[str], *, gold: Gold | None = None
    ) -> Scores:
        """The metrics for which every line is cached. Runs no model."""
        tables = self._look_up(source, [hypotheses], gold)
        return {table.metric.info.id: table.scores(0) for table in tables if not table.missing}

    def edits(
        self,
        source: Sequence[str],
        hypotheses: Sequence[str],
        *,
        gold: Gold | None = None,
        references: Sequence[Sequence[str]] = (),
    ) -> list[LineEdits]:
        """Each line's edits as ERRANT finds them, beside those of the annotator that it chose."""
        test_set = _test_set(source, gold, references, retokenise=True)
        return self.edits_on(test_set, test_set.tokenised(hypotheses).lines)

    def edits_on(self, test_set: TestSet, lines: Sequence[str]) -> list[LineEdits]:
        gold = test_set.gold or with_references(test_set.source, [])
        return Errant(self.models).edits(gold, lines)

    def warm(self, source: Sequence[str], progress: Progress = silent) -> None:
        """Spend idle time on the source, so that the next output is scored sooner. Resumable."""
        for start in range(0, len(source), self.chunk_lines):
            progress("Preparing", start, len(source))
            for metric in self.metrics:
                metric.warm(source[start : start + self.chunk_lines])
            release_freed_memory()

    def _look_up(
        self, source: Sequence[str], outputs: Sequence[Sequence[str]], gold: Gold | None
    ) -> list["_Table"]:
        if any(len(lines) != len(source) for lines in outputs):
            raise ValueError("An output must have a line for each line of the source.")
        # The distinct (line number, hypothesis) of the outputs, which mostly agree.
        distinct: dict[tuple[int, str], int] = {}
        places = [[distinct.setdefault(x, len(distinct)) for x in enumerate(y)] for y in outputs]
        tables = []
        plain = [(Line(source[number], text),) for number, text in distinct]
        for metric in self.metrics:
            if not metric.info.needs_gold:
                tables.append(_Table(metric, plain, places, self._cache))
            elif gold:
                blanks = metric.read_gold(gold)
                lines = [
                    tuple(Line(x.source, text, x.gold, x.reference) for x in blanks[number])
                    for number, text in distinct
                ]
                tables.append(_Table(metric, lines, places, self._cache))
            elif self._were_named:
                raise InputError(
                    f"The metric {metric.info.id} needs gold edits or references; none were given."
                )
        return tables


def _test_set(
    source: Sequence[str], gold: Gold | None, references: Sequence[Sequence[str]], retokenise: bool
) -> TestSet:
    bare = TestSet.of_lines(source, gold)
    texts = {f"reference {number}": lines for number, lines in enumerate(references, start=1)}
    return bare.with_references(
        {name: bare.tokenised(x, f"text of {name}", retokenise) for name, x in texts.items()}
    )


def with_marked_signatures(scores: Scores, notes: Sequence[str]) -> Scores:
    """As they are shown: a figure from re-tokenised lines says so."""

    def marked(info: MetricInfo) -> MetricInfo:
        signature = marked_signature(info.signature, notes, needs_gold=info.needs_gold)
        return replace(info, signature=signature)

    return {id_: replace(lines, metric=marked(lines.metric)) for id_, lines in scores.items()}


class _Table:
    """One metric's rows for some outputs, filled from the cache and then by the metric.

    `lines` holds, for each distinct place, a `Line` for each annotator.
    """

    def __init__(
        self, metric: Metric, lines: Sequence[Sequence[Line]], places: _Places, cache: LineCache
    ) -> None:
        self.metric = metric
        self._lines, self._cache = lines, cache
        self._outputs = [indices[: metric.info.first_lines] for indices in places]
        wanted = sorted(set().union(*self._outputs))
        self._keys = {i: tuple(map(metric.cache_key, lines[i])) for i in wanted}
        keys = chain.from_iterable(self._keys.values())
        by_key = dict(zip(keys, chain.from_iterable(lines[i] for i in wanted), strict=True))
        self._rows = cache.get(metric.info.signature, list(by_key))
        self.missing: defaultdict[tuple[str, str], dict[bytes, Line]] = defaultdict(dict)
        for key, line in by_key.items():
            if key not in self._rows:
                self.missing[line.source, line.hypothesis][key] = line

    def compute(self, pairs: Sequence[tuple[str, str]]) -> None:
        lines = {key: line for pair in pairs for key, line in self.missing.get(pair, {}).items()}
        if not lines:
            return
        info = self.metric.info
        numbers = np.asarray(self.metric.score_lines(list(lines.values())), np.float32)
        if numbers.shape[:1] != (len(lines),) or numbers.size != len(lines) * len(info.fields):
            raise GecError(
                f"The metric {info.id} must give a row of {len(info.fields)} for each of "
                f"{len(lines)} lines, but gave an array of shape {numbers.shape}."
            )
        rows = dict(zip(lines, numbers.reshape(len(lines), -1), strict=True))
        self._cache.put(info.signature, rows)
        self._rows.update(rows)

    def scores(self, output: int) -> LineScores:
        places = self._outputs[output]
        rows = [[self._rows[key] for key in self._keys[place]] for place in places]
        return self.metric.combine(rows, [self._lines[place] for place in places])
