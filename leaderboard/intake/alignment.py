"""Whether each line answers its own source line.

Only a line that answers another source line is out of place. One that answers none is the
screening's business.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from leaderboard.intake.likeness import RELATED, likeness, skeleton
from leaderboard.intake.wording import excerpt, name_lines
from scoring.errors import InputError

_CLOSE = 0.75
_NEARBY = (1, -1, 2, -2)
_DRIFT_WINDOW = 5
_OPENING_CHARACTERS = 20
_SHORT_RUN_LINES = 10
_SHORT_RUN_SHARE = 0.02
_RARE_PAIR_LINES = 5
_WORD = re.compile(r"\w+")
_TEST_SETS = {
    4477: "the BEA-2019 test set",
    4384: "the BEA-2019 dev set",
    1312: "the CoNLL-2014 test set",
    1381: "the CoNLL-2013 test set",
    2695: "the FCE test set",
    754: "the JFLEG dev set",
    747: "the JFLEG test set",
}


def check_alignment(lines: Sequence[str], source: Sequence[str]) -> list[str]:
    """Refuse a wrong count or a large shift, and note a short run out of order."""
    comparison = _Comparison(lines, source)
    if len(lines) != len(source):
        raise InputError(_explain_count(comparison))
    moved = comparison.moved_lines()
    if not moved:
        return []
    first = min(moved)
    example = f"line {first + 1} answers source line {moved[first] + 1}"
    short_run = max(_SHORT_RUN_LINES, _SHORT_RUN_SHARE * len(source))
    if len(moved) <= min(short_run, max(2, len(source) / 2)):
        numbers = name_lines([index + 1 for index in moved])
        return [f"Out of order, and scored where they stand: {numbers}. For example, {example}."]
    offsets = Counter(target - index for index, target in moved.items())
    is_shifted = sum(count for _, count in offsets.most_common(3)) > 0.8 * len(moved)
    cause, cure = (
        ("shifted", "Look there for a line that was dropped, added or split in two")
        if is_shifted
        else ("shuffled", "Put them in the source's order, or send a table with an index column")
    )
    raise InputError(
        f"The file has the right number of lines, but about {len(moved):,} of them are {cause}, "
        f"starting where {example}:\n{comparison.side_by_side(first)}\n{cure}."
    )


class _Comparison:
    def __init__(self, lines: Sequence[str], source: Sequence[str]) -> None:
        self.lines, self.source = lines, source
        self._skeletons = [skeleton(line) for line in lines[: len(source)]]
        self._source_skeletons = [skeleton(line) for line in source]
        self._line_with_skeleton = {key: i for i, key in enumerate(self._source_skeletons)}
        self.astray = [self._is_astray(index) for index in range(len(self._skeletons))]

    def first_drift(self) -> int | None:
        """The first line from which on hardly any answers its source line."""
        for index, astray in enumerate(self.astray):
            window = self.astray[index : index + _DRIFT_WINDOW]
            if astray and sum(window) >= 0.8 * len(window) and not self._opens_alike(index):
                return index
        return None

    def moved_lines(self) -> dict[int, int]:
        """For each line that is out of order, the source line that it answers."""
        moved: dict[int, int] = {}
        claimed: set[int] = set()
        borrowed = offset = 0
        for index in (index for index, astray in enumerate(self.astray) if astray):
            targets = self._answered_by(index, index + offset)
            free = [target for target in targets if self.astray[target] and target not in claimed]
            if free:
                moved[index], offset = free[0], free[0] - index
                claimed.add(free[0])
            elif targets:
                borrowed += 1
        # A reordering uses each sentence once. Constant and nearest-neighbour output reuses them.
        return moved if len(moved) > max(1, 4 * borrowed) else {}

    def side_by_side(self, index: int) -> str:
        source, line = (
            excerpt(lines[index]) or "(empty)" if index < len(lines) else "(no such line)"
            for lines in (self.source, self.lines)
        )
        return f"  source line {index + 1}: {source}\n  your line {index + 1}:   {line}"

    def _likeness(self, index: int, target: int) -> float:
        if not 0 <= target < len(self.source):
            return 0
        return likeness(self._skeletons[index], self._source_skeletons[target])

    def _opens_alike(self, index: int) -> bool:
        """A line that was split, or joined to the next, still starts where it should."""
        line, source = self._skeletons[index], self._source_skeletons[index]
        shorter, longer = sorted((len(line), len(source)))
        is_part = _OPENING_CHARACTERS <= shorter < 0.7 * longer
        return is_part and likeness(line[:shorter], source[:shorter]) > _CLOSE

    def _is_astray(self, index: int) -> bool:
        own = self._likeness(index, index)
        if own == 1:
            return False
        return (
            own < RELATED
            or self._skeletons[index] in self._line_with_skeleton
            or any(self._likeness(index, index + step) > max(own, _CLOSE) for step in _NEARBY)
        )

    def _answered_by(self, index: int, expected: int) -> list[int]:
        """The source lines that the line follows most closely, if it follows any closely."""
        if not self.lines[index]:
            return []
        candidates = [expected, *(index + step for step in _NEARBY)]
        if (same := self._line_with_skeleton.get(self._skeletons[index])) is not None:
            candidates.append(same)
        elif self._likeness(index, expected) < 0.9:
            candidates += self._sharing_rare_words(self.lines[index])
        scores = {target: self._likeness(index, target) for target in candidates if target != index}
        best = max(*scores.values(), _CLOSE)
        return [target for target, score in scores.items() if score == best]

    def _sharing_rare_words(self, line: str) -> list[int]:
        votes: Counter[int] = Counter()
        for pair in _word_pairs(line):
            if len(holders := self._lines_with_pair.get(pair, ())) <= _RARE_PAIR_LINES:
                votes.update(holders)
        return [target for target, _ in votes.most_common(3)]

    @cached_property
    def _lines_with_pair(self) -> dict[tuple[str, str], list[int]]:
        holders = defaultdict(list)
        for index, line in enumerate(self.source):
            for pair in _word_pairs(line):
                holders[pair].append(index)
        return holders


def _word_pairs(line: str) -> list[tuple[str, str]]:
    return list(pairwise(_WORD.findall(line[:120].lower())))


def _explain_count(comparison: _Comparison) -> str:
    count, expected = len(comparison.lines), len(comparison.source)
    counts = f"The file has {count} line{'s' * (count != 1)}, but the source has {expected}."
    drift = comparison.first_drift()
    if drift is None and count < expected:
        return (
            f"{counts} It follows the source and stops before line {count + 1}, so it looks like "
            f"a partial run:\n{comparison.side_by_side(count)}\n"
            "Run your system on the rest, and send all the lines."
        )
    if drift is None:
        return (
            f"{counts} It follows the source to its end, and goes on at line {expected + 1}:\n"
            f"{comparison.side_by_side(expected)}\nRemove the extra lines."
        )
    return (
        f"{counts} It drifts from the source at line {drift + 1}:\n"
        f"{comparison.side_by_side(drift)}\n{_likely_case(count, expected, drift)}"
    )


def _likely_case(count: int, expected: int, drift: int) -> str:
    if drift < _DRIFT_WINDOW and count in _TEST_SETS:
        return (
            f"This looks like output for {_TEST_SETS[count]}, which has {count} lines. "
            "Run your system on this benchmark's source instead."
        )
    if count < 0.9 * expected:
        return (
            "This looks like a partial run, or output for another test set. "
            "Send one line for each line of this benchmark's source."
        )
    if count > expected:
        return "Look there for a heading, a comment, or a hypothesis that was split over two lines."
    return (
        "Look there for a line that was dropped or joined to another. "
        "Where your system gave nothing, leave an empty line."
    )
