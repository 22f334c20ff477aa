"""Keeps corpus text and keys out of the dataset, even where a person pasted them into a field."""

import re
from collections.abc import Iterable

from leaderboard.service.details import KEY_PATTERN

_MARK = "[…]"
# Clitics stand apart, so that a quotation matches whether it is tokenised or not.
_WORD = re.compile(r"\w+?(?=n['’]t\b)|\w+")
# Shorter runs turn up in anyone's prose.
_RUN_WORDS = 8
_WHOLE_LINE_WORDS = 5


class Redactor:
    def __init__(self, corpus: Iterable[str]) -> None:
        self._runs: set[str] = set()
        for line in corpus:
            words = _WORD.findall(line.lower())
            if len(words) >= _WHOLE_LINE_WORDS:
                starts = range(max(len(words) - _RUN_WORDS, 0) + 1)
                self._runs.update(" ".join(words[i : i + _RUN_WORDS]) for i in starts)

    def __call__(self, text: str) -> str:
        text = KEY_PATTERN.sub(_MARK, text)
        for start, end in reversed(self._quotations(text)):
            text = text[:start] + _MARK + text[end:]
        return text

    def _quotations(self, text: str) -> list[tuple[int, int]]:
        matches = list(_WORD.finditer(text))
        words = [match[0].lower() for match in matches]
        spans: list[tuple[int, int]] = []
        for first in range(len(words)):
            for stop in range(first + _WHOLE_LINE_WORDS, min(first + _RUN_WORDS, len(words)) + 1):
                if " ".join(words[first:stop]) in self._runs:
                    start, end = matches[first].start(), matches[stop - 1].end()
                    if spans and start < spans[-1][1]:
                        start, end = spans[-1][0], max(end, spans.pop()[1])
                    spans.append((start, end))
        return spans
