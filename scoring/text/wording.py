"""Pieces of notes and refusals. All are short, because anyone may see them."""

from collections.abc import Sequence

_LISTED = 10


def name_lines(numbers: Sequence[int]) -> str:
    """For example "line 4" or "6 lines (4, 9-12 and 30)"."""
    if len(numbers) == 1:
        return f"line {numbers[0]}"
    runs = runs_of(numbers)
    names: list[str] = []
    for run in runs[:_LISTED]:
        names += [f"{run[0]}-{run[-1]}"] if len(run) > 3 else map(str, run)
    if rest := sum(map(len, runs[_LISTED:])):
        names.append(f"{rest:,} more")
    return f"{len(numbers):,} lines ({_join(names)})"


def runs_of(numbers: Sequence[int], step: int = 1) -> list[list[int]]:
    """Rising numbers, parted wherever they rise by more than `step`."""
    runs: list[list[int]] = []
    for number in numbers:
        if not runs or number - runs[-1][-1] > step:
            runs.append([])
        runs[-1].append(number)
    return runs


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
