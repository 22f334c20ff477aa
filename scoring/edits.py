"""Token edits between a source and a hypothesis, found without a linguistic model."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from rapidfuzz.distance import Levenshtein


@dataclass(frozen=True, order=True, slots=True)
class Edit:
    """Replace the source's tokens [start, end) with `correction`."""

    start: int
    end: int
    correction: str
    error_type: str = field(default="", compare=False)
    alternatives: tuple[str, ...] = ()
    """The corrections of a gold edit whose M2 field is not plain text. Only M2 reads them."""

    @property
    def growth(self) -> int:
        """How many tokens longer it makes the line."""
        return len(self.correction.split()) - (self.end - self.start)

    def overlaps(self, other: "Edit") -> bool:
        """Whether they share a source token, or insert at the same place."""
        is_same_span = (self.start, self.end) == (other.start, other.end)
        return is_same_span or (self.start < other.end and other.start < self.end)


Edits = tuple[Edit, ...]


def apply_edits(source: str, edits: Iterable[Edit]) -> str:
    """The source with non-overlapping edits applied. Insertions at one place keep their order."""
    tokens = source.split()
    result: list[str] = []
    position = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        result += tokens[position : edit.start] + edit.correction.split()
        position = max(position, edit.end)
    return " ".join(result + tokens[position:])


@lru_cache(maxsize=1 << 15)
def find_edits(source: str, hypothesis: str) -> Edits:
    """One edit for each run of changed tokens in a Levenshtein alignment."""
    if source == hypothesis:
        return ()
    tokens = hypothesis.split()
    edits = []
    source_at = hypothesis_at = 0
    for match in Levenshtein.opcodes(source.split(), tokens).as_matching_blocks():
        if (match.a, match.b) != (source_at, hypothesis_at):
            edits.append(Edit(source_at, match.a, " ".join(tokens[hypothesis_at : match.b])))
        source_at, hypothesis_at = match.a + match.size, match.b + match.size
    return tuple(edits)
