"""Removing what a model or a script put around each hypothesis.

A wrapper is a tag, a mark, a short label or a block of reasoning that nearly every line has at one
end and the source lacks. Words that every line shares are no wrapper, and go on to screening.
"""

import re
from collections import Counter
from collections.abc import Sequence
from os.path import commonprefix

from leaderboard.intake.likeness import mean_likeness
from leaderboard.intake.limits import BATCHES
from scoring.errors import InputError
from scoring.text.wording import excerpt

_NEARLY_ALL = 0.9
_REASONING = re.compile(r"(?s).*?</(?:think|thinking|thought|reasoning)>|.+?(?=<answer>)")
# The ends of lines are matched backwards, so tags and marks read alike both ways.
_TAG = r"(?!.(?i:unk|knu)\b)(?:[<>][^\s<>]{1,30}[<>]|[\[\]][A-Z_/]{2,20}[\[\]])"
_TAGS = re.compile(rf"(?:{_TAG}(?:assistant\b|model\b)?\s*)++")
_MARK = re.compile(r"\\n|n\\|[^\w\s.,;:!?…()<\[\]]{1,5}(?![^\s<]{1,30}<)")
_LABEL = re.compile(r"[^\W\d]\w{0,19}(?: \w{1,20}){0,5} ?:")
_WORD = re.compile(r"\W{0,9}\w{2,30}\b")
_PRINTED = re.compile(r"""b['"].*['"]$|[\[({]{1,4}['"].*[\])}],?$|\[?[A-Z]\w{1,40}\(\w+=""")


def unwrap(cells: Sequence[str], source: Sequence[str]) -> tuple[list[str], list[str]]:
    """The lines without their wrappers, and notes on what they had."""
    sent = [cell.strip() for cell in cells]
    _refuse_printed_python(sent, len(source))
    if len(sent) != len(source) or len(set(sent)) < 2:
        return sent, []
    lines, opening, was_cut = _peel(sent, source, (_REASONING, _TAGS, _MARK, _LABEL))
    notes = _note(opening, "start", was_cut)
    kinds = (_TAGS, _MARK) if was_cut else (_TAGS,)  # a mark may close what stays at the start
    lines, closing, was_cut = _peel(_backwards(lines), _backwards(source), kinds)
    lines = _backwards(lines)
    if lines != sent and mean_likeness(lines, source) < mean_likeness(sent, source) - 0.05:
        return sent, []  # the correction was in what looked like a wrapper
    return lines, notes + _note(closing[::-1], "end", was_cut)


def _peel(
    sent: list[str], source: Sequence[str], kinds: Sequence[re.Pattern[str]]
) -> tuple[list[str], str, bool]:
    """The lines without wrappers at their start; what they all start with; whether that went."""
    lines = sent
    for kind in (*kinds, *kinds):
        # Behind the label of an echoed prompt is the source, and the hypothesis only after that.
        is_prompt = kind is _LABEL and sum(map(len, lines)) > 1.8 * sum(map(len, source))
        if not is_prompt and (wrapper := _shared_start(kind, lines, source)):
            lines = [x[m.end() :].lstrip() if (m := wrapper.match(x)) else x for x in lines]
    pairs = list(zip(sent, lines, strict=True))
    if word := _shared_start(_WORD, lines, source):
        return sent, commonprefix([old for old, new in pairs if word.match(new)]), False  # noqa: RUF071
    return lines, next((old.removesuffix(new) for old, new in pairs if old != new), ""), True


def _shared_start(
    kind: re.Pattern[str], lines: Sequence[str], source: Sequence[str]
) -> re.Pattern[str] | None:
    start, share = _commonest(kind, lines)
    return start if share >= _NEARLY_ALL and _commonest(kind, source)[1] < 0.5 else None


def _commonest(kind: re.Pattern[str], lines: Sequence[str]) -> tuple[re.Pattern[str], float]:
    """The commonest start of this kind, and the share of the lines that have it."""
    found = Counter(m[0] for line in lines[:: len(lines) // 50 + 1] if (m := kind.match(line)))
    if not found:
        return kind, 0
    if kind not in (_REASONING, _TAGS):  # which may differ from line to line
        kind = re.compile(re.escape(found.most_common(1)[0][0]))
    return kind, sum(map(bool, map(kind.match, lines))) / sum(map(bool, lines))


def _note(text: str, end: str, was_cut: bool) -> list[str]:
    if was_cut:
        return [f"Removed '{excerpt(text)}' or the like from each line's {end}."] if text else []
    return [f"Nearly every line has '{excerpt(text)}' at its {end}, and is scored with it."]


def _refuse_printed_python(lines: Sequence[str], expected: int) -> None:
    if sum(bool(_PRINTED.match(line)) for line in lines[:100]) > len(lines[:100]) / 2:
        if len(lines) < expected and re.search(r"""['"], ['"]""", lines[0]):
            raise InputError(BATCHES)
        raise InputError(
            f"The lines are printed Python objects:\n  your line 1: {excerpt(lines[0])}\n"
            "Write only the text of each hypothesis, or write each object with json.dumps."
        )


def _backwards(lines: Sequence[str]) -> list[str]:
    return [line[::-1] for line in lines]
