"""The one rule for how an output is tokenised before it is scored, whatever the test set.

An untokenised line is re-tokenised for every metric. A tokenised line may still have a slip of
spacing, such as "child,then". A metric with references reads that as it stands, as the official
scorers do. Everything else reads it mended, because a language model would pay for the spacing.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from scoring.text.respacing import Split, respace
from scoring.text.tokeniser import split_prose, tokenise, tokenise_keeping_compounds
from scoring.text.typography import is_invisible, plain
from scoring.text.wording import name_lines

_SPACED_MARK = re.compile(r" [.,!?](?!\S)")
_CLINGING_MARK = re.compile(
    r"""(?<=[^\s.])[.,;:!?)"]+(?!\S)|(?<!\S)[("](?=\w)|(?<=\w)(?:n't|'(?:s|m|d|re|ve|ll))\b"""
)
_SPLIT_COMPOUND = re.compile(r"[a-z] - [a-z]")
_WHOLE_COMPOUND = re.compile(r"[a-z]-[a-z]")
# Published tokenised outputs have a clinging mark on up to 0.6% of their lines.
_MOST_SLIPS = 0.01

# Stored entries are known by how their notes begin.
_RETOKENISED = "Re-tokenised"
_MENDED = "Mended the spacing"


@dataclass(frozen=True)
class Tokenised:
    lines: tuple[str, ...]
    """For metrics with references, and to keep: `retokenise` makes the same `uniform` of them."""
    uniform: tuple[str, ...]
    """With the slips mended too. For all other metrics, the guarded score and screening."""
    retokenised: tuple[int, ...]
    """The lines, counted from 0, that were changed for every metric."""
    notes: tuple[str, ...]


def retokenise(source: Sequence[str], hypotheses: Sequence[str]) -> Tokenised:
    is_prose = sum(map(_ends_like_prose, source)) > len(source) / 2
    uniform = [
        respace(line, original, split_prose if is_prose else tokenise)
        for line, original in zip(hypotheses, source, strict=True)
    ]
    odd = [at for at, line in enumerate(hypotheses) if line.split() != uniform[at].split()]
    lines = list(hypotheses)
    if is_prose:
        foreign = {at for at in odd if _SPACED_MARK.search(lines[at])}
    else:
        foreign = _untokenised(odd, lines, source)
    foreign.update(at for at in odd if _has_invisible(lines[at]))
    split = split_prose if is_prose else _tokeniser_for(source, lines, foreign)
    for at in foreign:
        line = respace(lines[at], source[at], split)
        is_settled = line == uniform[at] or respace(line, source[at]) == uniform[at]
        lines[at] = line if is_settled else uniform[at]

    changed = tuple(at for at in odd if lines[at] != hypotheses[at])
    notes = []
    if changed:
        notes.append(
            f"{_RETOKENISED} {_name(changed)} to match the source's spacing."
            + " The source looks untokenised; published figures are of tokenised text." * is_prose
        )
    if slips := [at for at in odd if lines[at] == hypotheses[at]]:
        notes.append(
            f"{_MENDED} or quotes of {_name(slips)} to match the source's, but not for metrics "
            "with references, which take a tokenised line as it stands."
        )
    return Tokenised(tuple(lines), tuple(uniform), changed, tuple(notes))


def marked_signature(signature: str, notes: Sequence[str], *, needs_gold: bool) -> str:
    """The signature to show beside a figure of the output with these notes. Not a cache's key."""
    starts = (_RETOKENISED,) if needs_gold else (_RETOKENISED, _MENDED)
    return signature + "|tok:retokenised" * any(note.startswith(starts) for note in notes)


def without_note_on_slips(notes: Sequence[str]) -> tuple[str, ...]:
    """Where only metrics with references were asked for, no mended line was read."""
    return tuple(note for note in notes if not note.startswith(_MENDED))


def _untokenised(odd: list[int], lines: Sequence[str], source: Sequence[str]) -> set[int]:
    """Those of the `odd` lines that are more than the slips of a tokenised file."""
    marked = {at for at in odd if _has_prose(lines[at], source[at])}
    unspaced = {at for at in odd if not _SPACED_MARK.search(lines[at])}
    if len(marked) <= _MOST_SLIPS * len(lines):
        return {at for at in unspaced if _ends_like_prose(lines[at]) > _ends_like_prose(source[at])}
    # A line with spaced marks as well is a slip, unless there are too many or all else is prose.
    are_slips = len(marked - unspaced) <= _MOST_SLIPS * len(lines) and len(marked) < len(lines) / 2
    return unspaced if are_slips else unspaced | marked


def _has_invisible(line: str) -> bool:
    return not line.isascii() and any(map(is_invisible, "".join(line.split())))


def _has_prose(line: str, source: str) -> bool:
    """Whether a word has a clinging mark or a curled quote that is not the writer's own."""
    written = set(source.split())
    return any(
        (_CLINGING_MARK.search(word) and tokenise(f"{word} and") != [word, "and"])
        or (not word.isascii() and plain(word, source) != word)
        for word in line.split()
        if word not in written
    )


def _ends_like_prose(line: str) -> bool:
    return bool(_CLINGING_MARK.search(line.rstrip().rpartition(" ")[2]))


def _tokeniser_for(source: Sequence[str], lines: Sequence[str], untokenised: set[int]) -> Split:
    """Compounds stay whole if they do in the source and in the output's own tokenised lines."""
    if not untokenised or _whole_over_split(source) <= 0:
        return tokenise
    others = [at for at in range(len(lines)) if at not in untokenised]
    theirs, written = (_whole_over_split([text[at] for at in others]) for text in (lines, source))
    return tokenise_keeping_compounds if theirs >= written else tokenise


def _whole_over_split(lines: Sequence[str]) -> int:
    text = "\n".join(lines)
    return len(_WHOLE_COMPOUND.findall(text)) - len(_SPLIT_COMPOUND.findall(text))


def _name(indexes: Sequence[int]) -> str:
    return name_lines([at + 1 for at in indexes])
