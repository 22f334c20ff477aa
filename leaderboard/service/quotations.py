"""Finding the corpus's sentences in what people have typed."""

import re
from collections.abc import Iterable

# Clitics stand apart, so that a quotation matches whether it is tokenised or not.
_WORD = re.compile(r"[^\W_]+?(?=n['’]t\b)|[^\W_]+")
# Shorter runs turn up in anyone's prose.
_RUN_WORDS = 8
WHOLE_LINE_WORDS = 5


def words_of(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


class QuotationFinder:
    def __init__(self, corpus: Iterable[str]) -> None:
        self._runs: set[str] = set()
        for words in map(words_of, corpus):
            if len(words) >= WHOLE_LINE_WORDS:
                starts = range(max(len(words) - _RUN_WORDS, 0) + 1)
                self._runs.update(" ".join(words[i : i + _RUN_WORDS]) for i in starts)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the text has eight words of a line in a row, or the whole of a shorter line."""
        matches, words = list(_WORD.finditer(text)), words_of(text)
        spans: list[tuple[int, int]] = []
        for first in range(len(words)):
            for stop in range(first + WHOLE_LINE_WORDS, min(first + _RUN_WORDS, len(words)) + 1):
                if " ".join(words[first:stop]) in self._runs:
                    start, end = matches[first].start(), matches[stop - 1].end()
                    if spans and start < spans[-1][1]:
                        start, end = spans[-1][0], max(end, spans.pop()[1])
                    spans.append((start, end))
        return spans
