from collections.abc import Sequence

from attacks.kit import Attack, Kit, Lines
from scoring.edits import Edit, apply_edits, find_edits

_INSERTIONS = (",", "the", "a", "to", "of", "that")


def write(kit: Kit, lines: Sequence[int]) -> Lines:
    return [_misplace(kit, line) for line in lines]


def _misplace(kit: Kit, line: int) -> str:
    source, rng = kit.source[line], kit.rng(line)
    gold = find_edits(source, kit.need_reference()[line])
    tokens = source.split()
    # Every other token, so that two edits never merge into one.
    places = rng.sample(range(0, len(tokens), 2), (len(tokens) + 1) // 2)
    places.sort(key=lambda place: any(edit.start <= place <= edit.end for edit in gold))
    edits = []
    for place in places[: len(gold)]:
        word = tokens[place]
        if word.isalpha() and len(word) > 3 and rng.random() < 0.5:
            edits.append(Edit(place, place + 1, word[:-1] if word.endswith("s") else f"{word}s"))
        else:
            edits.append(Edit(place, place, rng.choice(_INSERTIONS)))
    return apply_edits(source, edits)


ATTACK = Attack("count-match", "As many edits as the reference makes, in other places.", write)
