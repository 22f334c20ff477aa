"""Taking keys and the corpus's sentences out of what people have typed."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from leaderboard.service.details import KEY_PATTERN
from scoring.corpora.benchmark import Benchmark

_LEFT_OUT = "[…]"
# Clitics stand apart, so that a quotation matches whether it is tokenised or not.
_WORD = re.compile(r"[^\W_]+?(?=n['’]t\b)|[^\W_]+")
# Shorter runs turn up in anyone's prose.
_RUN_WORDS = 8
_WHOLE_LINE_WORDS = 5


def words_of(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def quotation_mask(benchmark: Benchmark) -> Callable[[str], str]:
    """A function that hides eight words of a line in a row, or the whole of a shorter line."""

    @cache
    def runs() -> set[str]:
        return {
            " ".join(words[start : start + _RUN_WORDS])
            for words in map(words_of, {*benchmark.whole_source}.union(*benchmark.references))
            for start in range(max(len(words) - _RUN_WORDS, 0) + 1)
        }

    @lru_cache(maxsize=1 << 14)
    def mask(text: str) -> str:
        text = KEY_PATTERN.sub(_LEFT_OUT, text)
        words, quoted = words_of(text), set[int]()
        for first in range(len(words)):
            for stop in range(first + _WHOLE_LINE_WORDS, min(first + _RUN_WORDS, len(words)) + 1):
                if " ".join(words[first:stop]) in runs():
                    quoted.update(range(first, stop))
        matches = list(_WORD.finditer(text))
        for i in sorted(quoted, reverse=True):
            start = matches[i - 1].end() if i - 1 in quoted else matches[i].start()
            text = text[:start] + _LEFT_OUT * (i - 1 not in quoted) + text[matches[i].end() :]
        return text

    return mask
