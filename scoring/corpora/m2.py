"""The M2 format: a source line, then one line for each annotated edit."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoring.edits import Edit, apply_edits
from scoring.errors import InputError

# These mark a span without correcting it.
_UNCORRECTED_TYPES = frozenset({"UNK", "Um"})


@dataclass(frozen=True)
class M2Sentence:
    source: str
    annotations: dict[int, tuple[Edit, ...]]
    """Edits by annotator id. An annotator who saw no error has an empty tuple."""
    references: tuple[str, ...] = ()
    """Corrections that were given as text. With no annotations, ERRANT finds their edits."""

    @property
    def annotators(self) -> list[int]:
        """Those for whom `corrected` gives a text of their own."""
        return list(range(len(self.references)) or self.annotations or [0])

    def edits(self, annotator: int = 0) -> tuple[Edit, ...]:
        return self.annotations.get(annotator, ())

    def corrections(self, annotator: int = 0) -> tuple[Edit, ...]:
        """The edits that change the text."""
        return tuple(e for e in self.edits(annotator) if e.error_type not in _UNCORRECTED_TYPES)

    def corrected(self, annotator: int = 0) -> str:
        if self.references:
            return self.references[annotator]
        return apply_edits(self.source, self.corrections(annotator))


def with_references(
    source: Sequence[str],
    references: Sequence[Sequence[str]],
    gold: Sequence[M2Sentence] | None = None,
) -> list[M2Sentence]:
    """Gold from tokenised text, one list of lines for each annotator. `gold` keeps its edits."""
    for number, lines in enumerate(references, start=1):
        if len(lines) != len(source):
            raise InputError(
                f"Reference {number} has {len(lines):,} lines, but the source has {len(source):,}."
            )
    annotations = [x.annotations or {0: ()} for x in gold] if gold else [{} for _ in source]
    return [
        M2Sentence(" ".join(line.split()), edits, tuple(" ".join(x.split()) for x in texts))
        for line, edits, *texts in zip(source, annotations, *references, strict=True)
    ]


def parse_m2(text: str) -> list[M2Sentence]:
    sentences: list[M2Sentence] = []
    for number, raw in enumerate(text.removeprefix("\ufeff").split("\n"), start=1):
        line = raw.strip()
        if line == "S" or line.startswith("S "):
            sentences.append(M2Sentence(" ".join(line[1:].split()), {}))
        elif line.startswith("A ") and sentences:
            _add_annotation(sentences[-1], line, number)
        elif line:
            raise InputError(f"M2 line {number} is neither an 'S' line nor an 'A' line after one.")
    return sentences


def _add_annotation(sentence: M2Sentence, line: str, number: int) -> None:
    try:
        span, error_type, correction, _, _, annotator_id = line[2:].split("|||")
        start, end = map(int, span.split())
        annotator = int(annotator_id)
    except ValueError:
        raise InputError(
            f"M2 line {number} is not of the form "
            "'A start end|||type|||correction|||REQUIRED|||-NONE-|||annotator'."
        ) from None
    edits = sentence.annotations.setdefault(annotator, ())
    if error_type == "noop" or (start, end) == (-1, -1):
        return
    if not 0 <= start <= end <= len(sentence.source.split()):
        raise InputError(f"M2 line {number} edits tokens {start} to {end}, outside its sentence.")
    first, *others = ("" if x == "-NONE-" else x for x in map(str.strip, correction.split("||")))
    sentence.annotations[annotator] = (*edits, Edit(start, end, first, error_type, tuple(others)))
