"""Notes on lines that are accepted as they are, but are probably not what the sender meant."""

import re
from collections.abc import Iterator, Sequence

from leaderboard.intake.likeness import RELATED, likeness, skeleton
from scoring.errors import InputError
from scoring.text.tokeniser import UNKNOWN_MARK
from scoring.text.wording import name_lines

_MODEL_TOKENS = 128
# Near enough to BERT's word pieces, and needs no vocabulary.
_WORD_PIECE = re.compile(r"\w{1,9}|\S")
_SENTENCE_ENDS = (".", "!", "?", '"', "”", "'", "’", ")", "…")

_SUSPECTS = {
    "Chatter from a language model, such as 'Corrected sentence:',": re.compile(
        r"^\W{0,9}(?:(?:the )?(?:corrected|revised|edited|fixed|correct)(?: \w+)?(?: is)?"
        r"|correction|output|answer|assistant)[ *]{0,5}:"
        r"|^(?:(?:sure|certainly|of course|okay)\W{1,4})?here ?(?:is|are|['’]s) [\w ]{0,20}"
        r"(?:correct|revis)"
        r"|\b(?:no (?:corrections?|changes?|errors?) (?:(?:is|are|were) )?"
        r"(?:needed|necessary|required|found)"
        r"|(?:(?:sentence|text) is (?:already )?|already )(?:grammatically )?correct\b"
        r"|explanation ?:|as an AI\b)|\( ?note ?:|```|\*\*\w|</?think>",
        re.IGNORECASE,
    ),
    "An unknown-token mark or another special token, such as '<unk>',": re.compile(
        rf"{UNKNOWN_MARK}|< (?i:unk) >|UNK\b|\ufffd|<[/|｜]\S|<\w+>|\[/?(?:CLS|SEP|PAD|MASK|INST)\]"
    ),
    "A subword mark, such as '@@', '##' or 'Ġ',": re.compile(r"@@|##\w|[▁ĠĊ￭]"),
    "An escape or a garbled accent, such as '&quot;', '-LRB-', '@-@' or 'Ã©',": re.compile(
        r"&(?:quot|apos|amp|lt|gt|#\d+);|\\u[0-9a-fA-F]{4}|\\x[0-9a-f]{2}|\x1b\[|Ã[\xa1-\xbf]|Â[\xa1-\xbf]|â€"
        r"|-[LR][RSC]B-|-[lr][rsc]b-|@[-,.]@"
    ),
    "A line number, or brackets or quotes around the whole line,": re.compile(
        r"""\A(?:\d+(?: ?[.):|] |[,;]\D)|\[ ?["'].*["'] ?\],?$|"\S.*\S",?$)"""
    ),
    "A spreadsheet's error value, such as '#NAME?',": re.compile(r"^#(?:NAME\?|VALUE!|REF!|N/A)$"),
}


def remark_on(sent: Sequence[str], final: Sequence[str], source: Sequence[str]) -> Iterator[str]:
    """Marks are looked for in the lines as sent, because tokenising takes them apart."""
    numbered = enumerate(zip(sent, source, strict=True), start=1)
    changed = [(n, line, old) for n, (line, old) in numbered if final[n - 1] != old]
    if empty := [number for number, _, _ in changed if not final[number - 1]]:
        if len(empty) > max(2, len(source) / 2):
            raise InputError(
                f"Most of the file is empty: {name_lines(empty)}. This looks like a partial run. "
                "Where your system changes nothing, send the source line."
            )
        yield f"The hypothesis is empty on {name_lines(empty)}, and is scored like any other."
    for suspect, pattern in _SUSPECTS.items():
        if found := [n for n, x, old in changed if pattern.search(x) and not pattern.search(old)]:
            yield f"{suspect} is on {name_lines(found)}. It is scored as part of the hypothesis."
    for is_so, remark in (
        (_echoes_the_source, "repeats its source line, as an echoed prompt does, on {}"),
        (_is_cut, "is cut short, as by a limit on generated tokens, on {}"),
        (_grew_too_long, "is longer than a model reads (about 128 tokens) on {}"),
    ):
        if found := [number for number, line, old in changed if is_so(line, old)]:
            yield f"The hypothesis {remark.format(name_lines(found))}. It is scored as it stands."
    lower = [number for number, line, old in changed if line.islower() and not old.islower()]
    if len(lower) > len(source) / 2:
        yield (
            f"The hypothesis is all in lower case on {name_lines(lower)}, as from an uncased "
            "model. Each lost capital is scored as an edit."
        )


def _echoes_the_source(line: str, source: str) -> bool:
    return len(line) > 1.9 * len(source) > 40 and skeleton(source) in skeleton(line)


def _is_cut(line: str, source: str) -> bool:
    if not line or len(line) > len(source) - 10 or line.endswith(_SENTENCE_ENDS):
        return False
    start = source[: len(line)]
    return source.endswith(_SENTENCE_ENDS) and likeness(skeleton(line), skeleton(start)) > RELATED


def _grew_too_long(line: str, source: str) -> bool:
    """A source line that is too long itself is nothing that a sender can put right."""
    if len(line) <= _MODEL_TOKENS or (length := len(_WORD_PIECE.findall(line))) <= _MODEL_TOKENS:
        return False
    source_length = len(_WORD_PIECE.findall(source))
    return source_length <= _MODEL_TOKENS or length > 1.2 * source_length
