"""Pieces of notes and refusals. All are short, because anyone may see them."""

from collections.abc import Sequence
from itertools import groupby

_LISTED = 10


def name_lines(numbers: Sequence[int]) -> str:
    """For example "line 4" or "6 lines (4, 9-12 and 30)"."""
    if len(numbers) == 1:
        return f"line {numbers[0]}"
    # In a run of numbers, each is as far from its place in the list.
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda x: x[1] - x[0])]
    names: list[str] = []
    for run in runs[:_LISTED]:
        names += [f"{run[0]}-{run[-1]}"] if len(run) > 3 else map(str, run)
    if rest := sum(map(len, runs[_LISTED:])):
        names.append(f"{rest:,} more")
    return f"{len(numbers):,} lines ({_join(names)})"


def name_candidates(names: Sequence[str]) -> str:
    shown = [f"'{excerpt(name[-100:], words=6)}'" for name in names[:_LISTED]]
    if len(names) > _LISTED:
        shown.append(f"{len(names) - _LISTED:,} more")
    return _join(shown)


def excerpt(text: str, words: int = 16) -> str:
    """The start of `text`, on one line and without characters that steer a terminal."""
    start = " ".join(text[:120].split()[:words])
    shown = "".join(char if char.isprintable() else "?" for char in start)
    return shown if len(text) <= 120 and len(text.split()) <= words else f"{shown} …"


def _join(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
