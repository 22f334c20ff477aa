"""M2 files, as hypotheses and as a source."""

import re
from collections.abc import Sequence

from leaderboard.intake.limits import MAX_LINE_CHARACTERS, check_count, check_line_length
from leaderboard.intake.lines import each_line
from leaderboard.intake.table import Column
from scoring.corpora.m2 import M2Sentence, parse_m2
from scoring.errors import InputError

_START = re.compile(r"\s*S[ \n]")
_ANNOTATION = re.compile(r"^A -?\d+ -?\d+\|\|\|", re.MULTILINE)
_NOT_A_SENTENCE = re.compile(r"^(?!S(?: |$)|[^\S\n]*$)", re.MULTILINE)
_MAX_EDITS = 100_000


def looks_like_m2(text: str, source: Sequence[str] = ()) -> bool:
    if not _START.match(text):
        return False
    if _ANNOTATION.search(text):
        return True
    # Without edits there are only 'S' lines, with blank ones between them.
    source_starts_so = bool(source) and source[0].startswith("S ")
    return "\n\n" in text and not source_starts_so and not _NOT_A_SENTENCE.search(text)


def read_sentences(text: str) -> list[M2Sentence]:
    _check_sizes(text)
    return parse_m2(text)


def m2_columns(text: str, expected: int) -> list[Column]:
    sentences = read_sentences(text)
    annotators = sorted({annotator for item in sentences for annotator in item.annotations}) or [0]
    # With another number of sentences, the more useful refusal is about the test set.
    if len(annotators) > 1 and len(sentences) == expected:
        raise InputError(
            f"The M2 file is ambiguous: it has edits by {len(annotators)} annotators, such as "
            f"{annotators[0]} and {annotators[1]}. Keep only your system's edits."
        )
    return [
        Column("source", [item.source for item in sentences]),
        Column("hypothesis", [item.corrected(annotators[0]) for item in sentences]),
    ]


def _check_sizes(text: str) -> None:
    """Parsing costs a sentence's length for each of its edits, so both are bounded first."""
    check_count(text.count("|||") // 5, _MAX_EDITS, "M2 edits")
    sentence = 0
    for line in each_line(text):
        sentence += line.lstrip().startswith("S")
        if len(line) > 2 * MAX_LINE_CHARACTERS:
            check_line_length(sentence, len(line))
