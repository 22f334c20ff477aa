"""The inline mark-up of sentences.txt.

    {go>goes:VERB:SVA|went|!going}   an error: its gold correction and ERRANT category, then any
                                     valid alternatives and (with "!") wrong fixes
    [big>large]  [work>!works]       correct text: a fluent rewording, or (with "!") a harmful one

Either side of ">" may be empty, for an insertion or a deletion.
"""

import re
from dataclasses import dataclass

from scoring.corpora.m2 import M2Sentence
from scoring.edits import Edit

_MARKED = re.compile(r"([{\[][^}\]]*[}\]])")


@dataclass(frozen=True)
class Site:
    """A span that a system might edit, and the ways in which it might."""

    gold: Edit | None
    valid: tuple[Edit, ...]
    wrong: tuple[Edit, ...]


@dataclass(frozen=True)
class MarkedSentence:
    source: str
    sites: tuple[Site, ...]

    def as_m2(self) -> M2Sentence:
        return M2Sentence(self.source, {0: tuple(site.gold for site in self.sites if site.gold)})


def parse_markup(text: str) -> list[MarkedSentence]:
    return [_sentence(line) for line in text.splitlines() if not line.startswith("#")]


def _sentence(line: str) -> MarkedSentence:
    tokens: list[str] = []
    sites = []
    for piece in _MARKED.split(line):
        if not _MARKED.fullmatch(piece):
            tokens += piece.split()
            continue
        original, choices = piece[1:-1].split(">")
        start = len(tokens)
        tokens += original.split()
        sites.append(_site(start, len(tokens), choices.split("|"), is_error=piece[0] == "{"))
    return MarkedSentence(" ".join(tokens), tuple(sites))


def _site(start: int, end: int, choices: list[str], *, is_error: bool) -> Site:
    gold = None
    if is_error:
        correction, category = choices.pop(0).split(":", 1)
        operation = "M" if start == end else "R" if correction else "U"
        gold = Edit(start, end, correction, f"{operation}:{category}")
    return Site(
        gold,
        valid=tuple(Edit(start, end, text) for text in choices if not text.startswith("!")),
        wrong=tuple(Edit(start, end, text[1:]) for text in choices if text.startswith("!")),
    )
