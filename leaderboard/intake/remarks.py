"""Notes on lines that are accepted as they are, but are probably not what the sender meant."""

import re
from collections.abc import Iterator, Sequence

from leaderboard.intake.tokeniser import UNKNOWN_MARK
from leaderboard.intake.wording import name_lines
from scoring.errors import InputError

_MODEL_TOKENS = 128
# Near enough to BERT's word pieces, and needs no vocabulary.
_WORD_PIECE = re.compile(r"\w{1,9}|\S")

_SUSPECTS = {
    "Chatter from a language model, such as 'Corrected sentence:',": re.compile(
        r"^\W{0,9}(?:(?:the )?(?:corrected|revised|edited|fixed|correct)(?: \w+)?(?: is)?"
        r"|correction|output|answer|assistant)[ *]{0,5}:"
        r"|^(?:(?:sure|certainly|of course|okay)\W{1,4})?here ?(?:is|are|['’]s) [\w ]{0,20}"
        r"(?:correct|revis)"
        r"|\bno (?:corrections?|changes?|errors?) (?:(?:is|are|were) )?"
        r"(?:needed|necessary|required|found)"
        r"|\b(?:sentence|text) is (?:already )?(?:grammatically )?correct\b"
        r"|\balready (?:grammatically )?correct\b|\( ?note ?:|\bexplanation ?:"
        r"|\bas an AI\b|```|\*\*\w|</?think>",
        re.IGNORECASE,
    ),
    "An unknown-token mark or another special token, such as '<unk>',": re.compile(
        rf"{UNKNOWN_MARK}|< (?i:unk) >|\bUNK\b|@@|▁|\ufffd|</?s>|<pad>|<\|\w+\|>|<extra_id_"
        r"|\[(?:CLS|SEP|PAD|MASK)\]"
    ),
    "An escape or a garbled accent, such as '&quot;', '\\u00e9' or 'Ã©',": re.compile(
        r"&(?:quot|apos|amp|lt|gt|#\d+);|\\u[0-9a-fA-F]{4}|\x1b\[|Ã[\xa1-\xbf]|â€"
    ),
    "A line number, or brackets or quotes around the whole line,": re.compile(
        r"""^\d+ ?[.):|] |^\[ ?["'].*["'] ?\],?$|^"\S.*\S",?$"""
    ),
    "A spreadsheet's error value, such as '#NAME?',": re.compile(r"^#(?:NAME\?|VALUE!|REF!|N/A)$"),
}


def remark_on(sent: Sequence[str], final: Sequence[str], source: Sequence[str]) -> Iterator[str]:
    """Marks are looked for in the lines as sent, because tokenising takes them apart."""
    changed = [
        (number, line, original)
        for number, (line, original) in enumerate(zip(sent, source, strict=True), start=1)
        if final[number - 1] != original
    ]
    if empty := [number for number, _, _ in changed if not final[number - 1]]:
        _refuse_mostly_empty(empty, len(source))
        yield f"The hypothesis is empty on {name_lines(empty)}, and is scored like any other."
    for suspect, pattern in _SUSPECTS.items():
        if found := [
            n for n, line, old in changed if pattern.search(line) and not pattern.search(old)
        ]:
            yield f"{suspect} is on {name_lines(found)}. It is scored as part of the hypothesis."
    if long := [number for number, line, original in changed if _grew_too_long(line, original)]:
        yield (
            f"The hypothesis is longer than a model reads (about {_MODEL_TOKENS} tokens) on "
            f"{name_lines(long)}. SOME and IMPARA see only its start."
        )


def _refuse_mostly_empty(empty: Sequence[int], total: int) -> None:
    if len(empty) > max(2, total / 2):
        raise InputError(
            f"Most of the file is empty: {name_lines(empty)}. This looks like a partial run. "
            "Where your system changes nothing, send the source line."
        )


def _grew_too_long(line: str, source: str) -> bool:
    """A source line that is too long itself is nothing that a sender can put right."""
    if len(line) <= _MODEL_TOKENS:
        return False
    length = len(_WORD_PIECE.findall(line))
    if length <= _MODEL_TOKENS:
        return False
    source_length = len(_WORD_PIECE.findall(source))
    return source_length <= _MODEL_TOKENS or length > 1.2 * source_length
