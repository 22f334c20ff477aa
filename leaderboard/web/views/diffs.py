"""Word-level differences between a source line and its hypothesis."""

from collections.abc import Iterator
from typing import NamedTuple

from scoring.edits import find_edits


class Piece(NamedTuple):
    kept: str
    deleted: str = ""
    inserted: str = ""


def word_diff(source: str, hypothesis: str) -> Iterator[Piece]:
    """Each edit with the words before it, and then the rest of the line."""
    tokens, position = source.split(), 0
    for edit in find_edits(source, hypothesis):
        kept, deleted = tokens[position : edit.start], tokens[edit.start : edit.end]
        yield Piece(" ".join(kept), " ".join(deleted), edit.correction)
        position = edit.end
    yield Piece(" ".join(tokens[position:]))
