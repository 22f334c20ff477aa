"""Who may see which of the corpus's words. Nobody gets corpus text that they did not bring.

A hypothesis is mostly its source, so it is guarded as the source is. docs/board.md has the rules.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, zip_longest

from rapidfuzz.distance import LCSseq

from leaderboard.service.records import Change
from scoring.corpora.benchmark import Benchmark
from scoring.edits import find_edits
from scoring.ranking.explanation import Kind

EXCERPT_WORDS = 100
"""The source lines that anyone may read have fewer words than this, on the whole site."""

_SAMPLE_LINES = 4
_SAMPLE_LINE_TOKENS = range(10, 19)
_CLOSE = 2 / 3
_LINES_BEYOND_LUCK = 50
"""A stock phrase such as "I look forward to ..." is close to a dozen of BEA-dev's lines."""
_EDIT_TOKENS = 3
_EDITS_PER_LINE = 3


@lru_cache(maxsize=2)
def public_sample(benchmark: Benchmark) -> tuple[int, ...]:
    """The lines that anyone may read: the first with two errors in each part of the quotable."""
    quotable, sample = benchmark.quotable, []
    size = max(len(quotable) // _SAMPLE_LINES, 1)
    for part in range(_SAMPLE_LINES):
        for i in quotable[part * size : (part + 1) * size]:
            line = benchmark.source[i]
            is_short = len(line.split()) in _SAMPLE_LINE_TOKENS
            if is_short and len(find_edits(line, benchmark.reference[i])) >= 2:
                sample.append(i)
                break
    return tuple(sample)


@dataclass(frozen=True)
class Hypotheses:
    """An entry's lines beside their source."""

    source: Sequence[str]
    lines: Sequence[str]

    def is_close(self, index: int) -> bool:
        """Whether its writer had the source line. Too few such lines could be lucky guesses."""
        return self._resembles_source(index) and self._is_beyond_luck

    def adds_no_passage(self, index: int) -> bool:
        """Whether the line tells nothing but short edits to one who has seen its source."""
        edits = find_edits(self.source[index], self.lines[index])
        is_short = all(len(edit.correction.split()) <= _EDIT_TOKENS for edit in edits)
        return is_short and self.is_close(index)

    def changes(self, index: int, kinds: Sequence[Kind] = ()) -> list[Change]:
        """A few short edits. All of them could spell the line: a placeholder deletes each word."""
        if not self.is_close(index):
            return []
        tokens = self.source[index].split()
        return [
            Change(deleted=" ".join(tokens[x.start : x.end]), inserted=x.correction, kind=kind)
            for x, kind in zip_longest(find_edits(self.source[index], self.lines[index]), kinds)
            if max(x.end - x.start, len(x.correction.split())) <= _EDIT_TOKENS
        ][:_EDITS_PER_LINE]

    def _resembles_source(self, index: int) -> bool:
        source, line = (text[index].lower().split() for text in (self.source, self.lines))
        return LCSseq.similarity(source, line) >= _CLOSE * max(len(source), len(line))

    @cached_property
    def _is_beyond_luck(self) -> bool:
        needed = min(_LINES_BEYOND_LUCK, len(self.source) // 4)
        resembling = filter(self._resembles_source, range(len(self.source)))
        return len(list(islice(resembling, needed))) == needed
