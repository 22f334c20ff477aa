"""How closely a line follows a source line, whatever its spacing, case and punctuation."""

import re
from collections.abc import Sequence
from statistics import fmean

from rapidfuzz.distance import Indel

RELATED = 0.6
"""Corrections of a line are nearly always this like it, and unrelated sentences seldom."""

_NOT_A_LETTER = re.compile(r"[\W_]+")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_COMPARED_CHARACTERS = 300
_SAMPLED_LINES = 100


def letters(text: str) -> str:
    """Its letters and digits, in lower case."""
    if text.isascii():  # the same, five times as fast
        return text.lower().encode().translate(None, _ASCII_MARKS).decode()
    return _NOT_A_LETTER.sub("", text.lower())


def skeleton(line: str) -> str:
    """The letters at the start of a line; or its punctuation, if it has nothing else."""
    start = line[: 4 * _COMPARED_CHARACTERS]
    return (letters(start) or "".join(start.split()))[:_COMPARED_CHARACTERS]


def likeness(skeleton_a: str, skeleton_b: str) -> float:
    return Indel.normalized_similarity(skeleton_a, skeleton_b)


def follows(line: str, source: str) -> bool:
    return likeness(skeleton(line), skeleton(source)) > RELATED


def mean_likeness(lines: Sequence[str], source: Sequence[str]) -> float:
    """Line against line, on an even sample."""
    count = min(len(lines), len(source))
    sample = range(0, count, count // _SAMPLED_LINES + 1)
    return fmean([likeness(skeleton(lines[i]), skeleton(source[i])) for i in sample] or [0])
