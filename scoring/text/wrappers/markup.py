"""Wrappers that no sentence has: reasoning, tags, JSON and subword marks."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from scoring.text.field_names import NAMED, roles_of
from scoring.text.likeness import follows

THOUGHT = r"(?i:(?:\w{1,9}:)?think(?:ing)?|thoughts?|reason(?:ing)?|analysis|scratchpad)"
_ANSWER = r"(?i:answer|output|corrected\w*|correction)"
_BEFORE_ANSWER = re.compile(
    rf"[<\[◁] ?/ ?{THOUGHT} ?[>\]▷]|<{_ANSWER}>"
    rf"|(?s:^{THOUGHT} ?:.*?\b{_ANSWER}(?: \w+)? ?:)"
    # Where the model's turn begins, in the chat templates of the open models.
    r"|\[/INST\]|<\|assistant\|>|assistantfinal|final<\|message\|>"
    r"|(?:<\|im_start\|>|<start_of_turn>)(?:assistant|model)"
)
_TAG = (
    r"<[^\s<>]{1,30}>|\[/?[A-Z_]{3,20}\]|```(?:json|text)?|\x1b\[[\d;]*m|\\n"
    r"|^(?:en_XX|eng_Latn|__en__|>>eng?<<|\$START)"  # of mBART, NLLB, M2M, Marian and GECToR
)
# An unknown-token mark stands for a word, and reasoning must not lose its tags and be scored.
_NO_WRAPPER = rf".(?i:unk\b|/?{THOUGHT})"
_TAGS = re.compile(rf"(?:(?=^|[<\[`\x1b\\])(?!{_NO_WRAPPER})(?:{_TAG})(?:assistant(?=<))?\s*)++")
_BOX = re.compile(r"\$*\\boxed\{(?:\\text\{)?(.*[^}])\}+\$*|`([^`]+)`")
_JOINER = re.compile(r"@@(?: |$)| ##(?=[^\s#])| ￭|￭ ?")
_WORD_BOUNDARY = re.compile("[▁Ġ]|</w>")


def without_reasoning(line: str, source: str) -> str:
    answer = _BEFORE_ANSWER.split(line)[-1]
    if answer == line or not answer or _BEFORE_ANSWER.search(source):
        return line
    if follows(re.split(f"<{THOUGHT}>", line)[0], source) and not follows(answer, source):
        return line  # the correction comes first, and what follows the reasoning is something else
    return re.split(f"</{_ANSWER}>", answer)[0]


def without_tags(line: str, source: str) -> str:
    def at_an_end(tags: re.Match[str]) -> str:
        is_inside = tags.start() > 0 and tags.end() < len(line)
        return tags[0] if is_inside or tags[0].strip() in source.replace(" ", "") else ""

    return _TAGS.sub(at_an_end, line)


def without_container(line: str, source: str) -> str:
    """The text in an answer such as {"corrected": "...", "reason": "..."} or \\boxed{...}."""
    if (box := _BOX.fullmatch(line)) and not source.startswith(("`", "'")):
        return box[1] or box[2]
    if line.startswith("{") and line.endswith("}") and not source.startswith("{"):
        with suppress(ValueError, RecursionError):
            texts = {key: x for key, x in json.loads(line).items() if isinstance(x, str)}
            [text] = [x for key, x in texts.items() if roles_of(key)[0] in NAMED] or texts.values()
            return text
    return line


def without_subword_marks(lines: Sequence[str], source: Sequence[str]) -> list[str]:
    marks = [len(_WORD_BOUNDARY.findall(line)) for line in lines]
    is_throughout = marks.count(0) < len(lines) / 4  # then a line of one word may have no mark
    result = []
    for line, old, count in zip(lines, source, marks, strict=True):
        if is_throughout or (2 * count > old.count(" ") and not _WORD_BOUNDARY.search(old)):
            result.append(_WORD_BOUNDARY.sub(" ", line.replace(" ", "")))
        else:
            result.append(line if _JOINER.search(old) else _JOINER.sub("", line))
    return result
