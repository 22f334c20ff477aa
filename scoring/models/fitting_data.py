"""What the refit heads learn from: TMU-GFM's ratings and JFLEG's corrections."""

import csv
import io
import random
import re
from dataclasses import dataclass

from scoring.corpora.download import Corpora
from scoring.edits import Edit, apply_edits, find_edits

# Impacts cost one encoder pass an edit, and a line with more edits than this is a rewrite.
_MAX_EDITS = 8
_RANDOM_SUBSETS = 2


@dataclass(frozen=True)
class Rating:
    source: str
    hypothesis: str
    grammaticality: float
    fluency: float
    meaning: float


@dataclass(frozen=True)
class PartialCorrections:
    """A source, its reference's edits, and subsets of those edits by index."""

    source: str
    edits: tuple[Edit, ...]
    subsets: list[frozenset[int]]

    @property
    def everything(self) -> frozenset[int]:
        return frozenset(range(len(self.edits)))

    def text(self, subset: frozenset[int]) -> str:
        return apply_edits(self.source, [self.edits[i] for i in sorted(subset)])


def read_ratings(corpora: Corpora) -> list[Rating]:
    return [
        Rating(
            _split_negation(row["source"]),
            _split_negation(row["output"]),
            *(float(row[column]) for column in ("ave_g", "ave_f", "ave_m")),
        )
        for row in csv.DictReader(io.StringIO(corpora.text("tmu-gfm")))
    ]


def _split_negation(text: str) -> str:
    """TMU-GFM is untokenised. BERT splits punctuation itself, so only "n't" would differ."""
    return re.sub(r"(?<=\w)n't\b", " n't", text)


def read_partial_corrections(corpora: Corpora, seed: int) -> list[PartialCorrections]:
    """Each JFLEG sentence with one of its four references, taken in turn."""
    rng = random.Random(seed)
    result = []
    for split in ("dev", "test"):
        references = [corpora.lines(f"jfleg-{split}-ref{i}") for i in range(4)]
        for number, source in enumerate(corpora.lines(f"jfleg-{split}-src")):
            edits = find_edits(source, references[number % 4][number])
            if 1 <= len(edits) <= _MAX_EDITS:
                result.append(PartialCorrections(source, edits, _subsets(len(edits), rng)))
    return result


def _subsets(count: int, rng: random.Random) -> list[frozenset[int]]:
    """None, all, all but one (which the impacts need anyway), and a few at random."""
    everything = frozenset(range(count))
    subsets = [frozenset(), everything, *(everything - {i} for i in range(count))]
    for _ in range(_RANDOM_SUBSETS):
        subsets.append(frozenset(i for i in range(count) if rng.random() < 0.5))
    return list(dict.fromkeys(subsets))
