"""Who may see which of the corpus's words. Nobody gets corpus text that they did not bring.

A hypothesis is mostly its source, so it is guarded as the source is. docs/api.md has the rules.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rapidfuzz.distance import LCSseq

from leaderboard.service.records import Change
from scoring.corpora.benchmark import Benchmark
from scoring.edits import find_edits

EXCERPT_WORDS = 100
"""The source lines that anyone may read have fewer words than this, on the whole site."""

_SAMPLE_LINES = 4
_SAMPLE_LINE_TOKENS = range(10, 19)
_CLOSE = 2 / 3
_GUESSABLE_TOKENS = 6
_PROBED_LINES = 200
_SHARE_THAT_PROVES_POSSESSION = 0.25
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
        """Whether whoever wrote this line had its source: the two share two thirds of their tokens.

        A stock phrase can match a short line by luck, so there the other lines must bear it out.
        """
        shared = self._shared_if_close(index)
        return shared > _GUESSABLE_TOKENS or (shared > 0 and self._follows_the_source)

    def adds_no_passage(self, index: int) -> bool:
        """Whether the line tells nothing but short edits to one who has seen its source."""
        edits = find_edits(self.source[index], self.lines[index])
        is_short = all(len(edit.correction.split()) <= _EDIT_TOKENS for edit in edits)
        return is_short and self.is_close(index)

    def changes(self, index: int) -> list[Change]:
        """A few short edits. All of them could spell the line: a placeholder deletes each word."""
        if not self.is_close(index):
            return []
        tokens = self.source[index].split()
        return [
            Change(deleted=" ".join(tokens[edit.start : edit.end]), inserted=edit.correction)
            for edit in find_edits(self.source[index], self.lines[index])
            if max(edit.end - edit.start, len(edit.correction.split())) <= _EDIT_TOKENS
        ][:_EDITS_PER_LINE]

    def _shared_if_close(self, index: int) -> int:
        source, line = (text[index].lower().split() for text in (self.source, self.lines))
        shared = LCSseq.similarity(source, line)
        return shared if shared >= _CLOSE * max(len(source), len(line)) else 0

    @cached_property
    def _follows_the_source(self) -> bool:
        probed = range(0, len(self.source), len(self.source) // _PROBED_LINES + 1)
        close = sum(self._shared_if_close(index) > 0 for index in probed)
        return close >= _SHARE_THAT_PROVES_POSSESSION * len(probed)
