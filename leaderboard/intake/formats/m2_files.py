"""M2 files: 'S' lines of the source, each with its edits on 'A' lines."""

import re
from collections.abc import Sequence

from leaderboard.intake.columns import Column
from leaderboard.intake.limits import check_count, check_line_lengths
from scoring.corpora.m2 import parse_m2
from scoring.errors import InputError
from scoring.text.likeness import skeleton

_START = re.compile(r"\s*S[ \n]")
_ANNOTATION = re.compile(r"^A -?\d+ -?\d+\|\|\|", re.MULTILINE)
_NOT_A_SENTENCE = re.compile(r"^(?!S(?: |$)|[^\S\n]*$)", re.MULTILINE)


def looks_like_m2(text: str, source: Sequence[str]) -> bool:
    if not _START.match(text):
        return False
    if _ANNOTATION.search(text):
        return True
    # Without edits there are only 'S' lines, with blank ones between them.
    source_starts_so = bool(source) and source[0].startswith("S ")
    return "\n\n" in text and not source_starts_so and not _NOT_A_SENTENCE.search(text)


def m2_columns(text: str, source: Sequence[str]) -> list[Column]:
    # Parsing an edit costs its sentence's length and its earlier edits, so those are bounded first.
    blocks = re.split(r"(?m)^[^\S\n]*S", text)[1:]
    check_line_lengths(block.partition("\n")[0].strip() for block in blocks)
    edits = [block.count("|||") // 5 for block in blocks]
    check_count(sum(edits), 100_000, "M2 edits")
    check_count(max(edits), 2_000, "M2 edits of one sentence")
    sentences = parse_m2(text, strict=True)
    originals = Column("source", [sentence.source for sentence in sentences])
    if not source:
        return [originals]
    _refuse_other_splitting(originals.cells, source)
    annotators = sorted({annotator for item in sentences for annotator in item.annotations}) or [0]
    # With another number of sentences, the more useful refusal is about the test set.
    if len(annotators) > 1 and len(sentences) == len(source):
        raise InputError(
            f"The M2 file is ambiguous: it has edits by {len(annotators)} annotators, such as "
            f"{annotators[0]} and {annotators[1]}. Keep only your system's edits."
        )
    return [originals, Column("hypothesis", [item.corrected(annotators[0]) for item in sentences])]


def _refuse_other_splitting(sentences: Sequence[str], source: Sequence[str]) -> None:
    """Another splitter's sentences are no source lines, but are in the source's running text."""
    skeletons = list(map(skeleton, source))
    known, running_text = set(skeletons), "".join(skeletons)
    numbered = enumerate(map(skeleton, sentences[: 2 * len(source)]), start=1)
    unknown = [(number, text) for number, text in numbered if text not in known][:50]
    found = [number for number, text in unknown if len(text) > 10 and text in running_text]
    if len(found) > len(unknown) / 2:
        raise InputError(
            f"The M2 file has {len(sentences)} 'S' lines, and the source has {len(source)} lines. "
            "The text is the same, but it was split into sentences differently, first at 'S' line "
            f"{found[0]}. Run your system on the source's own lines, without a sentence splitter."
        )
