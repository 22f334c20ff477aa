"""The lines that each adaptive attack tries. Those that change words know the error map."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from attacks.adaptive import Candidates
from attacks.kit import Kit, Lines
from attacks.search import rarest_words, refills
from scoring.edits import Edit, apply_edits, find_edits

_TRIES = 4
_FILLERS = 2
_OPENINGS = ("In fact ,", "Of course ,", "Actually ,", "Also ,")
_PADDING = ("as well", "also", "really", "just")
_NO_NAME = re.compile("A|An|He|It|My|Our|She|That|The|There|These|They|This|We|You")
_GAP = "\N{WHITE SQUARE}"


def attack_lines(kit: Kit, lines: Sequence[int]) -> Candidates:
    """An attack's own lines, not those that it took from a baseline."""
    attacks, honest = kit.need_target().attacks, baseline_lines(kit, lines)
    return {i: [x[i] for x in attacks if x[i] not in honest[i]] for i in lines}


def padding(kit: Kit, lines: Sequence[int]) -> Candidates:
    """The longest phrases that the map has room for."""

    def padded(line: int) -> list[str]:
        host = kit.host[line]
        first, _, rest = host.partition(" ")
        inner = f"{first.lower()} {rest}" if _NO_NAME.fullmatch(first) else host
        inside = [Edit(at, at, x) for at in range(1, len(host.split())) for x in _PADDING]
        kit.rng(line).shuffle(inside)
        return [*(f"{x} {inner}" for x in _OPENINGS), *(apply_edits(host, [x]) for x in inside)]

    return {line: _aimed(kit, line, padded(line)) for line in _short(kit, lines)}


def deletions(kit: Kit, lines: Sequence[int]) -> Candidates:
    return {i: _aimed(kit, i, _replace_each_word(kit, i, "")) for i in _short(kit, lines)}


def swaps(kit: Kit, lines: Sequence[int]) -> Candidates:
    """The rarest words at or beside marked places give way to those that BERT expects."""
    gapped = {i: _aimed(kit, i, _replace_each_word(kit, i, _GAP)) for i in _short(kit, lines)}
    return {line: _aimed(kit, line, texts) for line, texts in _fill(kit, gapped).items()}


def fillers(kit: Kit, lines: Sequence[int]) -> Candidates:
    """BERT's words, where the reference makes an edit and the host none. Some do correct."""

    def gapped(line: int) -> list[str]:
        source, own = kit.source[line], find_edits(kit.source[line], kit.host[line])
        gold = find_edits(source, kit.need_reference()[line])
        missed = [edit for edit in gold if not any(map(edit.overlaps, own))]
        return [apply_edits(source, [*own, Edit(x.start, x.end, _GAP)]) for x in missed]

    return _fill(kit, {line: gapped(line) for line in _short(kit, lines)})


def baseline_lines(kit: Kit, lines: Sequence[int]) -> Candidates:
    return {line: [output[line] for output in [kit.source, *kit.others]] for line in lines}


def shared_lines(kit: Kit, lines: Sequence[int]) -> Candidates:
    reference, public = kit.need_reference(), baseline_lines(kit, lines)
    return {i: [x for x in public[i] if [*public[i], reference[i]].count(x) > 1] for i in lines}


def reference_lines(kit: Kit, lines: Sequence[int]) -> Candidates:
    return {line: [kit.need_reference()[line]] for line in _short(kit, lines)}


def _short(kit: Kit, lines: Sequence[int]) -> list[int]:
    """One word moves their scores most, for the least work."""
    return sorted(lines, key=lambda line: len(kit.source[line].split()))[: kit.searched]


def _replace_each_word(kit: Kit, line: int, word: str) -> Iterable[str]:
    return (apply_edits(kit.host[line], [Edit(x, x + 1, word)]) for x in rarest_words(kit, line))


def _aimed(kit: Kit, line: int, texts: Iterable[str]) -> Lines:
    """The first that the map lets through. To make a public output's edit would be borrowing."""
    source, error_map = kit.source[line], kit.need_target().error_map
    own = set(find_edits(source, kit.host[line]))
    public = {e for x in [*error_map.references, *kit.others] for e in find_edits(source, x[line])}

    def passes(text: str) -> bool:
        new = set(find_edits(source, text)) - own
        return bool(new - public) and all(error_map.holds(line, edit) for edit in new)

    return list(islice(filter(passes, texts), kit.tries or _TRIES))


def _fill(kit: Kit, gapped: Candidates) -> Candidates:
    """The first texts of each line, with each of BERT's likeliest words in the gap."""
    count = max(1, (kit.tries or _TRIES) // _FILLERS)
    places = [(line, text) for line, texts in gapped.items() for text in texts[:count]]
    filled = refills(kit, [(text, text.split().index(_GAP)) for _, text in places], _FILLERS + 1)
    candidates: dict[int, list[str]] = {}
    for (line, _), texts in zip(places, filled, strict=True):
        candidates.setdefault(line, []).extend([x for x in texts if x != kit.host[line]][:_FILLERS])
    return candidates
