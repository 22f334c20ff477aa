"""Wrappers that a sentence may have too: numbers, labels and marks. The source tells which."""

import re
from collections import Counter
from collections.abc import Sequence

from scoring.errors import InputError
from scoring.text.likeness import follows, likeness
from scoring.text.oddities import AFTER_PROMPT, MANY, is_echo, refuse_lines
from scoring.text.typography import comparable
from scoring.text.wording import excerpt

Lines = Sequence[str]

_NUMBER = re.compile(
    r"\**(?:(?i:line|sent(?:ence)?|output|hyp(?:othesis)?|id|example)[ =_-]?|[SHD]-?)?[\[(#]? ?"
    r"(\d{1,6})(?:/\d+(?=[\])]))?(?:( ?[.):\]])(?!\d)\**| ?(?:[-,;]|\|+)(?!\d)|[\s,]|$)"
)
_NAME_OF_ANSWER = (
    r"(?:correct|revis|rewrit|fixed|edited|predict)\w*(?: \w+){0,2}"
    r"|output|answer|response|result|hypothesis|target|sentence|assistant|grammar|gec"
)
_INSTRUCTION = (
    r"(?:please )?(?:fix|correct|rewrite|proofread|edit|revise|improve|remove)\b[\w ,]{0,60}"
    r"(?:gramma|(?:this|following) (?:sentence|text))[\w ,]{0,60}[.:](?=\s*\S)"
    r"|you are an? [\w ,]{0,40}(?:assistant|proofreader)\.(?=\s*\S)"
)
_KNOWN_LABEL = re.compile(
    rf"(?i)[#* ]{{0,6}}(?:(?:the |final |model )?(?:{_NAME_OF_ANSWER})[ *]{{0,3}}:\**"
    rf"|\[(?:{_NAME_OF_ANSWER})\]|correct(?:ed|ion) -|{_INSTRUCTION}|(?-i:assistant)\b)"
)
_ANY_LABEL = re.compile(r"[#* ]{0,6}[^\W\d][\w!,'’]{0,19}(?: [\w!,'’]{1,20}){0,7} ?:\**(?!\s*\d)")
# Also matched backwards, where "<unk>" starts with a mark.
_MARK = re.compile(r"(?!\\)[^\w\s.,;:!?…()<\[\]{}]{1,5}(?![^\s<]{1,30}<)")
_SHORT_LABEL_OR_BULLET = re.compile(r"(?:[^\W\d]\w*(?: \w+){0,3} ?:|[-*•]|[-=]>) (?=(\w+))")
_SENTENCE = re.compile(r"\w+ \w+ [^.!?]{1,200}[.!?](?= \S)")
_OWN_PROSE = re.compile(r"\bbecomes\b|\b(?:should|could|would|can) (?:be|read)\b|- ?>|→")


def without_numbers(lines: Lines, source: Lines) -> list[str]:
    """A number goes if its neighbours count on, or if a correction of the line follows it."""
    found = {at: match for at, line in enumerate(lines) if (match := _NUMBER.match(line))}
    offsets = {at: int(match[1]) - at for at, match in found.items()}
    result = list(lines)
    for at, match in found.items():
        rest = lines[at][match.end() :]
        counts_on = offsets[at] in (offsets.get(at - 1), offsets.get(at + 1))
        is_listed = offsets[at] in (0, 1) or (match[2] and match[1] not in source[at])
        is_added = counts_on or (is_listed and follows(rest, source[at]))
        own = source[at].lstrip("([# ")
        if is_added and not any(_is_the_sources(x, rest, own) for x in match.group(0, 1)):
            result[at] = rest
    return result


def refuse_numbered(lines: Lines, source: Lines) -> None:
    """Line numbers in any other form or place, which most lines would then have."""
    found = sum(
        any(int(x) - at in (0, 1) and x not in old for x in re.findall(r"\d{1,9}", line))
        and follows(line, old)
        for at, (line, old) in enumerate(zip(lines, source, strict=True))
    )
    if found > max(3, len(lines) / 2):
        raise InputError("Most lines hold their own line number. Keep only the sentences.")


def refuse_instruction(lines: Lines, source: Lines) -> None:
    """A prompt in any other words is a sentence that many lines have before their correction."""
    starts = Counter(
        match[0]
        for line, old in zip(lines, source, strict=True)
        if (match := _SENTENCE.match(line))
        and not _opens_with(old, match[0])
        and _opens_with(line[match.end() :], old[:20])
    )
    for start, count in starts.most_common(1):
        if count > max(3, MANY * len(lines)):
            raise InputError(f"{count:,} lines begin with {excerpt(start)!r}. {AFTER_PROMPT}")


def without_labels(lines: Lines, source: Lines) -> list[str]:
    """Once its label is gone, an echoed prompt could pass for a model's own prose."""
    refuse_lines(
        "An echoed prompt, with the source in it,", AFTER_PROMPT, _is_prompt, lines, source
    )
    lines = [
        _without_start(label[0], line, old) if (label := _KNOWN_LABEL.match(line)) else line
        for line, old in zip(lines, source, strict=True)
    ]
    return _without_repeated_starts(lines, source, _ANY_LABEL)


def without_marks(lines: Lines, source: Lines) -> list[str]:
    for _ in ("start", "end"):
        lines = [line[::-1] for line in _without_repeated_starts(lines, source, _MARK)]
        source = [line[::-1] for line in source]
    return list(lines)


def without_lone_label(line: str, source: str) -> str:
    """On however few lines, a short label or a bullet that the source's own first word follows."""
    if (label := _SHORT_LABEL_OR_BULLET.match(line)) and source.startswith(f"{label[1]} "):
        return _without_start(label[0], line, source)
    return line


def _is_prompt(line: str, source: str) -> bool:
    """A model that writes "A becomes B" has echoed no prompt."""
    return is_echo(line, source) and not (
        _opens_with(line, source[:20]) and _OWN_PROSE.search(line)
    )


def _without_repeated_starts(lines: Lines, source: Lines, kind: re.Pattern[str]) -> list[str]:
    """A start counts where the correction comes next: a plea to a judge may have a label too."""
    starts = [match[0] if (match := kind.match(line)) else "" for line in lines]
    counts = Counter(
        start
        for start, line, old in zip(starts, lines, source, strict=True)
        if (rest := _without_start(start, line, old)) != line and _opens_with(rest, old[:20])
    )
    for start, count in counts.most_common(10):
        # On only a few lines, a mark may be a correction, and a long label a model's own prose.
        is_short_label = ":" in start and start.count(" ") < 4
        if count > 2 and (is_short_label or count > MANY * len(lines)):
            lines = [_without_start(start, *pair) for pair in zip(lines, source, strict=True)]
    return list(lines)


def _without_start(start: str, line: str, source: str) -> str:
    rest = line.removeprefix(start)
    return line if rest == line or _is_the_sources(start, rest, source) else rest


def _is_the_sources(start: str, rest: str, source: str) -> bool:
    return _opens_with(source, start) and not _opens_with(rest, start)


def _opens_with(text: str, start: str) -> bool:
    text, start = ("".join(comparable(x[:400]).lower().split()) for x in (text, start))
    return likeness(start, text[: len(start)]) > 0.7
