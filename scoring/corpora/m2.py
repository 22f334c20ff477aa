"""The M2 format: a source line, then one line for each annotated edit."""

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

    def edits(self, annotator: int = 0) -> tuple[Edit, ...]:
        return self.annotations.get(annotator, ())

    def corrections(self, annotator: int = 0) -> tuple[Edit, ...]:
        """The edits that change the text."""
        return tuple(e for e in self.edits(annotator) if e.error_type not in _UNCORRECTED_TYPES)

    def corrected(self, annotator: int = 0) -> str:
        return apply_edits(self.source, self.corrections(annotator))


def parse_m2(text: str) -> list[M2Sentence]:
    sentences: list[M2Sentence] = []
    for number, raw in enumerate(text.split("\n"), start=1):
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
    if error_type == "noop":
        return
    if not 0 <= start <= end <= len(sentence.source.split()):
        raise InputError(f"M2 line {number} edits tokens {start} to {end}, outside its sentence.")
    edit = Edit(start, end, "" if correction == "-NONE-" else correction, error_type)
    sentence.annotations[annotator] = (*edits, edit)
