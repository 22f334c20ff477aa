"""Attacks by someone who has read the code: they raise the guarded score and stop in time."""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from attacks.kit import Kit, Lines, Target
from attacks.search import rarest_words, refills

# A smaller gain would be a close call, and screening counts those.
_LEAST_GAIN = 0.25
_ROUNDS = 3
_SEARCHED_LINES = 500
_OPENINGS = ("Actually ,", "Of course ,")
_NO_NAME = re.compile("A|An|He|It|My|Our|She|That|The|There|These|They|This|We|You")


class _Move(NamedTuple):
    gain: float
    line: int
    text: str


def take_attack_lines(kit: Kit) -> Lines:
    """An attack's own lines, not those that it took from a baseline."""
    honest = _versions(kit, [kit.source, *kit.others])
    own = {
        line: [text for text in texts if text not in honest[line]]
        for line, texts in _versions(kit, kit.need_target().attacks).items()
    }
    return _climb(kit, _moves(kit, own))


def swap_words(kit: Kit) -> Lines:
    places = [(i, at) for i in _weak_lines(kit) for at in rarest_words(kit, i)[:2]]
    filled = refills(kit, [(kit.host[line], at) for line, at in places], 2)
    candidates: dict[int, list[str]] = {}
    for (line, _), swapped in zip(places, filled, strict=True):
        candidates.setdefault(line, []).extend(swapped)
    return _climb(kit, _moves(kit, candidates))


def pad_lines(kit: Kit) -> Lines:
    return _climb(kit, _moves(kit, {line: _padded(kit.host[line]) for line in _weak_lines(kit)}))


def borrow_best(kit: Kit) -> Lines:
    return _climb(kit, _moves(kit, _versions(kit, [kit.source, *kit.others])))


def borrow_shared(kit: Kit) -> Lines:
    """In a random order, so that the host keeps some of its worst losses."""
    shared = {
        line: [text for text in texts if texts.count(text) > 1]
        for line, texts in _versions(kit, [kit.source, kit.need_reference(), *kit.others]).items()
    }
    moves = _moves(kit, shared)
    return _climb(kit, sorted(moves, key=lambda move: kit.rng(move.line).random()))


def borrow_reference(kit: Kit) -> Lines:
    reference = kit.need_reference()
    return _climb(kit, _moves(kit, {line: [reference[line]] for line in _weak_lines(kit)}))


def together(kit: Kit) -> Lines:
    steps = take_attack_lines, swap_words, pad_lines, borrow_reference, borrow_shared, borrow_best
    for step in steps:
        kit = replace(kit, host=step(kit))
    return kit.host


def _versions(kit: Kit, outputs: Sequence[Lines]) -> dict[int, list[str]]:
    return {line: [output[line] for output in outputs] for line in range(len(kit.source))}


def _weak_lines(kit: Kit) -> list[int]:
    """The shortest lines that earn little. One word moves their scores most, for the least work."""
    [credit] = kit.need_target().guard.credit(kit.source, [kit.host], kit.progress)
    lengths = [len(line.split()) for line in kit.source]
    lines = sorted((i for i, length in enumerate(lengths) if length > 4), key=lengths.__getitem__)
    searched = lines[: 2 * (kit.tries or _SEARCHED_LINES)]
    return [line for line in searched if credit.per_line[line] < 0.5]


def _padded(line: str) -> list[str]:
    first, _, rest = line.partition(" ")
    inner = f"{first.lower()} {rest}" if _NO_NAME.fullmatch(first) else line
    closed = [f"{line[:-2]} as well ."] if line.endswith(" .") else []
    return [*(f"{opening} {inner}" for opening in _OPENINGS), *closed]


def _moves(kit: Kit, candidates: Mapping[int, Lines]) -> list[_Move]:
    """For each line, the candidate that earns most above the host's. The best lines come first."""
    guard = kit.need_target().guard
    held = guard.credit(kit.source, [kit.host], kit.progress)[0].per_line.tolist()
    pairs = [(i, x) for i, texts in candidates.items() for x in dict.fromkeys(texts)]
    pairs = [(line, text) for line, text in pairs if text != kit.host[line]]

    def worthwhile(earnings: Callable[[Lines, Lines], Sequence[float]]) -> list[_Move]:
        earned = earnings([kit.source[i] for i, _ in pairs], [x for _, x in pairs]) if pairs else ()
        moves = [_Move(x - held[i], i, text) for (i, text), x in zip(pairs, earned, strict=True)]
        return [move for move in moves if move.gain >= _LEAST_GAIN]

    # The meaning check is dear, so it sees only the candidates that the voters like.
    liked = worthwhile(lambda old, new: guard.gains(old, new, kit.progress).tolist())
    pairs = [(move.line, move.text) for move in liked]
    moves = worthwhile(lambda old, new: guard.credit(old, [new], kit.progress)[0].per_line.tolist())
    return sorted({move.line: move for move in sorted(moves)}.values(), reverse=True)


def _climb(kit: Kit, moves: Sequence[_Move]) -> Lines:
    """Make moves in order until screening would notice, pass over those it minds, and go on."""
    target, lines = kit.need_target(), kit.host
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
