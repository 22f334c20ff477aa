"""Where a test set's source is known to need correcting."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from scoring.cache import content_key
from scoring.edits import Edit, apply_edits, find_edits

Lines = Sequence[str]
VOTES_TO_MARK = 2
"""A baseline that edits a place gives it one, and a reference all."""
# Of the lines that a baseline changes. Other systems, and even combinations, repeat far fewer.
SHARE_OF_A_COPY = 0.9


class _Witness(NamedTuple):
    family: str | None
    """None for a reference."""
    growth: int


class ErrorMap:
    """A place is a token of the source, or the gap before or after one.

    `baselines` holds the outputs of single systems, by family.
    """

    def __init__(
        self, source: Lines, references: Sequence[Lines], baselines: Mapping[str, Sequence[Lines]]
    ) -> None:
        self.source, self.references, self.baselines = source, references, baselines
        self._left_out = ""
        self._witnesses: dict[int, Mapping[int, list[_Witness]]] = {}

    @cached_property
    def digest(self) -> str:
        """Names all that decides which edits are on it."""
        texts = map("\n".join, chain(self.references, *self.baselines.values()))
        return content_key(f"{VOTES_TO_MARK} {SHARE_OF_A_COPY}", *self.baselines, *texts).hex()[:8]

    def for_output(self, output: Lines) -> "ErrorMap":
        """A baseline may not vouch for itself, its family, or a copy with a few lines altered."""

        def share_repeated(baseline: Lines) -> float:
            lines = zip(self.source, baseline, output, strict=True)
            changed = [theirs == own for source, theirs, own in lines if theirs != source]
            return sum(changed) / max(len(changed), 1)

        shares = {x: max(map(share_repeated, members)) for x, members in self.baselines.items()}
        if max(shares.values(), default=0) < SHARE_OF_A_COPY:
            return self
        without = copy(self)
        without._left_out = max(shares, key=shares.__getitem__)
        return without

    def of_lines(self, lines: Sequence[int]) -> "ErrorMap":
        def pick(outputs: Sequence[Lines]) -> list[Lines]:
            return [[output[line] for line in lines] for output in outputs]

        baselines = {family: pick(members) for family, members in self.baselines.items()}
        return ErrorMap(pick([self.source])[0], pick(self.references), baselines)

    def holds(self, line: int, edit: Edit) -> bool:
        """Whether it is at or beside a marked place, and adds no more tokens than others do there.

        `line` counts from 0, and the edit is one of `find_edits`.
        """
        by_place, own = self._witnesses_of(line), _places(edit)
        near = [
            [x for x in by_place[place] if x.family != self._left_out]
            for place in range(own[0] - 1, own[-1] + 2)
            if place in by_place
        ]
        is_marked = any(
            len(at) >= VOTES_TO_MARK or any(x.family is None for x in at) for at in near
        )
        return is_marked and edit.growth <= max(0, *(x.growth for at in near for x in at))

    def trim(self, output: Lines) -> list[str]:
        """The output with only its edits on the map."""
        trimmed = list(output)
        for line, edits in enumerate(map(find_edits, self.source, output)):
            if len(kept := [edit for edit in edits if self.holds(line, edit)]) < len(edits):
                trimmed[line] = apply_edits(self.source[line], kept)
        return trimmed

    def _witnesses_of(self, line: int) -> Mapping[int, list[_Witness]]:
        if line not in self._witnesses:
            by_place = defaultdict(list)
            for family, outputs in [(None, self.references), *self.baselines.items()]:
                for output in outputs:
                    for edit in find_edits(self.source[line], output[line]):
                        for place in _places(edit):
                            by_place[place].append(_Witness(family, edit.growth))
            self._witnesses[line] = by_place
        return self._witnesses[line]


def _places(edit: Edit) -> Sequence[int]:
    """Gaps have the even numbers and tokens the odd ones, so that neighbours differ by one."""
    return range(2 * edit.start + 1, 2 * edit.end, 2) or [2 * edit.start]
