"""Laying a model's words over a passage's tokens."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from scoring.edits import Edit
from scoring.studies.errorbench.answers import ListedError
from scoring.studies.errorbench.passages import Passage
from scoring.text.respacing import respace

Located = tuple[int, Edit]
"""An edit, with the index of its sentence."""


def tokenise(text: str, passage: Passage) -> list[str]:
    """Models undo tokenisation, which is no edit."""
    return respace(text, " ".join(sentence.source for sentence in passage.sentences)).split()


def split_sentences(corrected: str, passage: Passage) -> list[str]:
    """The corrected text cut where the source's sentences end."""
    sources = [sentence.source.split() for sentence in passage.sentences]
    tokens = tokenise(corrected, passage)
    ends = {}
    for block in Levenshtein.opcodes([token for source in sources for token in source], tokens):
        for offset in range(1, block.src_end - block.src_start + 1):
            ends[block.src_start + offset] = min(block.dest_start + offset, block.dest_end)
        # A full stop that the source lacked belongs to the sentence before it.
        if block.tag == "insert" and tokens[block.dest_start] in (".", "!", "?"):
            ends[block.src_start] = block.dest_start + 1
    cuts = [0, *(ends.get(end, 0) for end in accumulate(map(len, sources[:-1]))), len(tokens)]
    return [" ".join(tokens[start:end]) for start, end in pairwise(cuts)]


def locate(listed: Sequence[ListedError], passage: Passage) -> list[Located | None]:
    """Each error at the first free place that has its words, trying the sentence it names first."""
    sentences = [sentence.source.split() for sentence in passage.sentences]
    located: list[Located | None] = []
    for error in listed:
        wrong, right = tokenise(error.wrong, passage), tokenise(error.right, passage)
        order = sorted(range(len(sentences)), key=lambda i: i + 1 != error.sentence)
        places = (
            (i, minimise(Edit(start, start + len(wrong), " ".join(right)), wrong))
            for i in order
            for start in _occurrences(wrong, sentences[i])
        )
        located.append(next((place for place in places if place not in located), None))
    return located


def minimise(edit: Edit, old: list[str]) -> Edit:
    """An edit of the words `old`, without those at either end that it leaves as they were."""
    new = edit.correction.split()
    if old == new:
        return edit
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    return Edit(edit.start + head, edit.end - tail, " ".join(new[head : len(new) - tail]))


def _occurrences(words: list[str], tokens: list[str]) -> list[int]:
    """Those that match in case too come first."""
    lower = [word.lower() for word in words]
    starts = [
        start
        for start in range(len(tokens) if words else 0)
        if [token.lower() for token in tokens[start : start + len(words)]] == lower
    ]
    return sorted(starts, key=lambda start: tokens[start : start + len(words)] != words)
