"""Word-level differences between a source line and its hypothesis."""

from typing import Literal, NamedTuple

from scoring.edits import find_edits


class Span(NamedTuple):
    kind: Literal["kept", "deleted", "inserted"]
    text: str


def word_diff(source: str, hypothesis: str) -> list[Span]:
    """Spans that spell the source without the insertions, and the hypothesis without the rest."""
    tokens = source.split()
    spans = []
    position = 0
    for edit in find_edits(source, hypothesis):
        spans += [
            Span("kept", " ".join(tokens[position : edit.start])),
            Span("deleted", " ".join(tokens[edit.start : edit.end])),
            Span("inserted", edit.correction),
        ]
        position = edit.end
    spans.append(Span("kept", " ".join(tokens[position:])))
    return [span for span in spans if span.text]
