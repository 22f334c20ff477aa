"""Spacing and quoting one hypothesis as its source is, so that only its corrections can score.

The hypothesis is tokenised by rule. Both lines are then cut into atoms, which are the same however
punctuation is spaced or typeset, and aligned. Wherever the hypothesis says what the source says, it
gets the source's own tokens. A space between two words is no such matter of form: "every day" and
"everyday" have different atoms.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise

from rapidfuzz.distance import LCSseq

from scoring.text.tokeniser import tokenise
from scoring.text.typography import clean, comparable, plain

Split = Callable[[str], list[str]]

_PIECE = re.compile(r"[^\W_]+|\S")
# BEA-dev splits contractions that lack their apostrophe ("do nt"), but not "its", "were" or "well".
_BARE_CONTRACTION = re.compile(
    r"(?!(?:its|ill|well|were|hell|shell|shed|whore)$)"
    r"(?:(ai|are|ca|could|did|do|does|had|has|have|is|must|need|should|was|were|wo|would)(nt?)"
    r"|(i|you|he|she|it|we|they|that|there|who|what)(m|s|d|re|ve|ll))",
    re.IGNORECASE,
)
_CONTRACTION = re.compile(r"\w+['’]\w\w?")
_SIMPLE_TOKEN = re.compile(
    r"""(?!(?i:nt?|m|s|d|re|ve|ll)$)[A-Za-z]+|[0-9]+|[.,;:!?()"-]|n't|'(?:s|m|d|re|ve|ll)"""
)
_MAX_PASSES = 5


@lru_cache(maxsize=1 << 15)  # systems agree on most lines
def respace(line: str, source: str, split: Split = tokenise) -> str:
    # One change can uncover another, and doing it again must change nothing.
    for _ in range(_MAX_PASSES):
        if line == source or line == (line := _respace_once(line, source, split)):
            break
    return line


@lru_cache(maxsize=1 << 15)
def _has_one_spacing(token: str) -> bool:
    """Whether tokenising leaves it alone, and no other run of such tokens has the same atoms."""
    return bool(_SIMPLE_TOKEN.fullmatch(token)) and tokenise(token) == [token]


def _respace_once(line: str, source: str, split: Split) -> str:
    if all(map(_has_one_spacing, chain(words := line.split(), source.split()))):
        return " ".join(words)  # most lines, and only to save time
    line = clean(plain(line, source))
    tokens, source_tokens = split(line), source.split()
    if tokens == source_tokens:
        return source
    atoms, starts = _atomise(tokens)
    source_atoms, source_starts = _atomise(source_tokens)
    result: list[str] = []
    done = 0
    for block in LCSseq.editops(atoms, source_atoms).as_matching_blocks():
        shared_cuts = [
            (starts[block.a + step], source_starts[block.b + step])
            for step in range(block.size + 1)
            if block.a + step in starts and block.b + step in source_starts
        ]
        for (start, source_start), (end, source_end) in pairwise(shared_cuts):
            original = source_tokens[source_start:source_end]
            if original != tokens[start:end] and not _corrects_spacing(line, original, split):
                result += tokens[done:start] + original
                done = end
    return " ".join(result + tokens[done:])


def _atomise(tokens: Sequence[str]) -> tuple[list[str], dict[int, int]]:
    """The atoms, and the index of the token that starts at each atom where one does."""
    groups = list(map(_atoms, tokens))
    starts = accumulate(map(len, groups), initial=0)
    return list(chain.from_iterable(groups)), {atom: token for token, atom in enumerate(starts)}


@lru_cache(maxsize=1 << 14)
def _atoms(token: str) -> tuple[str, ...]:
    atoms: list[str] = []
    for piece in _PIECE.findall(" ".join(tokenise(comparable(token)))):
        bare = _BARE_CONTRACTION.fullmatch(piece)
        atoms += filter(None, bare.groups()) if bare else [piece]
    return tuple(atoms) or (token,)


def _corrects_spacing(line: str, source_tokens: list[str], split: Split) -> bool:
    """Whether the writer spaced these tokens wrongly ("late.We") and the line does otherwise."""
    written = " ".join(source_tokens)
    return (
        not _CONTRACTION.fullmatch(written)
        and split(f"{written} word")[:-1] != source_tokens
        and comparable(written) not in comparable(line)
    )
