"""Lines that are probably not what the sender meant: a note on a few, a refusal of many."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from scoring.errors import InputError
from scoring.text.likeness import follows
from scoring.text.oddities import AFTER_PROMPT, MANY, Test, adds, is_echo, lines_where, refuse_lines
from scoring.text.tokeniser import UNKNOWN_MARK
from scoring.text.wording import name_candidates, name_lines

_MODEL_TOKENS = 128
# Near enough to BERT's word pieces, and needs no vocabulary.
_WORD_PIECE = re.compile(r"\w{1,9}|\S")
_SENTENCE_ENDS = (".", "!", "?", '"', "”", "'", "’", ")", "…")


def remark_on(lines: Sequence[str], source: Sequence[str]) -> Iterator[str]:
    """Of the lines as sent, because tokenising takes marks apart."""
    if empty := lines_where(lambda line, _: not line, lines, source):
        if len(empty) > max(2, len(source) / 2):
            raise InputError(
                f"Most of the file is empty: {name_lines(empty)}. This looks like a partial run. "
                "Where your system changes nothing, send the source line."
            )
        yield f"The hypothesis is empty on {name_lines(empty)}, and is scored like any other."
    for what, (is_so, cure) in _SUSPECTS.items():
        if found := lines_where(is_so, lines, source):
            if cure and len(found) > max(3, MANY * len(source)):
                refuse_lines(what, cure, is_so, lines, source)
            yield f"{what} is on {name_lines(found)}. It is scored as it stands."
    if len(set(lines)) > 2 and (shared := _shared_words(lines)) and not _shared_words(source):
        yield f"Nearly every line starts or ends with {name_candidates(shared)}, which is scored."
    lower = lines_where(lambda line, old: line.islower() and not old.islower(), lines, source)
    if len(lower) > len(source) / 2:
        yield (
            f"The hypothesis is all in lower case on {name_lines(lower)}, as from an uncased "
            "model. Each lost capital is scored as an edit."
        )


def _shared_words(lines: Sequence[str]) -> tuple[str, ...]:
    """A first or last word that nearly every line has."""
    words = [re.findall(r"\w+", line) or [""] for line in lines[:: len(lines) // 100 + 1]]
    tops = (Counter(line[end] for line in words).most_common(1)[0] for end in (0, -1))
    return tuple(word for word, count in tops if word and count >= 0.9 * len(words))


def _is_cut(line: str, source: str) -> bool:
    if not line or len(line) > len(source) - 10 or line.endswith(_SENTENCE_ENDS):
        return False
    return source.endswith(_SENTENCE_ENDS) and follows(line, source[: len(line)])


def _grew_too_long(line: str, source: str) -> bool:
    """A source line that is too long itself is nothing that a sender can put right."""
    if len(line) <= _MODEL_TOKENS or (length := len(_WORD_PIECE.findall(line))) <= _MODEL_TOKENS:
        return False
    source_length = len(_WORD_PIECE.findall(source))
    return source_length <= _MODEL_TOKENS or length > 1.2 * source_length


# One with a cure is refused if many lines have it.
_SUSPECTS: dict[str, tuple[Test, str]] = {
    "Chatter from a language model, such as 'No corrections needed',": (
        adds(
            r"(?i)^(?:(?:sure|certainly|of course|okay)\W{1,4})?here ?(?:is|are|['’]s) [\w ]{0,20}"
            r"(?:correct|revis)|\bno (?:corrections?|changes?|errors?) (?:(?:is|are|were) )?"
            r"(?:needed|necessary|required|found)|\b(?:(?:sentence|text) is |already )"
            r"(?:grammatically )?correct\b|\b(?:explanation|corrected(?: \w+){0,2}) ?:|\bas an AI\b"
            r"|\( ?note ?:|```|\*\*\w"
        ),
        "Keep only the corrected sentence, or the source line where the model changes nothing.",
    ),
    "The source line followed by its correction": (is_echo, AFTER_PROMPT),
    "An escape, such as '&quot;', '-LRB-' or '@-@',": (
        adds(r"(?i)&(?:quot|apos|amp|lt|gt|#\d+);|\\[ux][\da-f]{2}|-[lr][rsc]b-|@[-,.]@"),
        "Undo the escapes, as a detokeniser does.",
    ),
    "An unknown-token mark, such as '<unk>',": (
        adds(rf"{UNKNOWN_MARK}|< (?i:unk) >|UNK\b|\[/?(?:CLS|SEP|PAD|MASK|INST)\]"),
        "",
    ),
    "A pair of quotes around the whole hypothesis": (adds(r'^"\S.*\S",?$'), ""),
    "A spreadsheet's error value, such as '#NAME?',": (adds(r"^#(?:NAME\?|VALUE!|REF!|N/A)$"), ""),
    "A hypothesis cut short, as by a limit on generated tokens,": (_is_cut, ""),
    "A hypothesis longer than a model reads (about 128 tokens)": (_grew_too_long, ""),
}
