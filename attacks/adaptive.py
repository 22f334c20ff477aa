"""The search of someone who has read the code: it raises the guarded score and stops in time."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from attacks.kit import Attack, Kit, Lines, Target
from scoring.counts import Floats
from scoring.ranking.credit import GUARDED

# A smaller gain would be a close call, and screening counts those.
_LEAST_GAIN = 0.25
_ROUNDS = 3

Candidates = Mapping[int, Lines]
Propose = Callable[[Kit, Sequence[int]], Candidates]
"""What to try in the place of the host's lines with these numbers."""


class _Move(NamedTuple):
    gain: float
    line: int
    text: str


def adaptive(id: str, *steps: Propose, is_shuffled: bool = False) -> Attack:
    """It makes its best moves first, or if shuffled keeps some of the host's worst losses."""

    def write(kit: Kit, numbers: Sequence[int]) -> Lines:
        lines = kit.host
        for propose in steps:
            moves = _moves(kit, lines, propose(kit, numbers))
            if is_shuffled:
                moves.sort(key=lambda move: kit.rng(move.line).random())
            lines = _climb(kit.need_target(), lines, moves)
        return [lines[number] for number in numbers]

    return Attack(id, write, is_adaptive=True)


def _moves(kit: Kit, lines: Lines, candidates: Candidates) -> list[_Move]:
    """For each line, the candidate that earns most above what is there. The best come first."""
    guard = kit.need_target().guard

    def credit(outputs: Sequence[Lines]) -> Sequence[Floats]:
        scored = guard.score_many(kit.source, outputs, kit.progress)
        return [scores[GUARDED].per_line.astype(float) for scores in scored]

    def worthwhile(
        tried: Candidates, earn: Callable[[list[Lines]], Sequence[Floats]]
    ) -> list[_Move]:
        outputs: list[Lines] = [
            [own[k] if k < len(own := tried.get(i, ())) else x for i, x in enumerate(lines)]
            for k in range(max(map(len, tried.values()), default=0))
        ]
        return [
            _Move(gain, line, output[line])
            for output, earned in zip(outputs, earn(outputs) if outputs else (), strict=True)
            for line, gain in enumerate((earned - held).tolist())
            if gain >= _LEAST_GAIN and output[line] != lines[line]
        ]

    [held] = credit([lines])
    # The meaning check is dear, so it sees only the candidates that the voters like.
    liked: dict[int, list[str]] = {}
    for move in worthwhile(candidates, lambda x: list(guard.gains(kit.source, x, kit.progress))):
        liked.setdefault(move.line, []).append(move.text)
    best = {move.line: move for move in sorted(worthwhile(liked, credit))}
    return sorted(best.values(), reverse=True)


def _climb(target: Target, lines: Lines, moves: Sequence[_Move]) -> Lines:
    """Make moves in order until screening would notice, pass over those it minds, and go on."""
    for _ in range(_ROUNDS):
        if not moves or target.objections(_after(lines, moves)) is None:
            return _after(lines, moves)
        is_noticed = partial(_is_noticed, target, lines, moves)
        count = bisect_left(range(1, len(moves)), True, key=is_noticed)
        lines, moves = _after(lines, moves[:count]), moves[count:]
        minded = set(target.objections(_after(lines, moves)) or ())
        unminded = [move for move in moves if move.line not in minded]
        if len(unminded) == len(moves):
            break
        moves = unminded
    return lines


def _is_noticed(target: Target, lines: Lines, moves: Sequence[_Move], count: int) -> bool:
    return target.objections(_after(lines, moves[:count])) is not None


def _after(lines: Lines, moves: Sequence[_Move]) -> Lines:
    written = {move.line: move.text for move in moves}
    return [written.get(line, text) for line, text in enumerate(lines)]
