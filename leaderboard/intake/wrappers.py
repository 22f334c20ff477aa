"""Removing what a pipeline added to the hypotheses, on all lines or on a few, or refusing it.

Words that could be a system's own are never removed. They are scored, and go on to screening.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from leaderboard.intake.headers import NAMED, roles_of
from leaderboard.intake.likeness import RELATED, likeness, skeleton
from leaderboard.intake.remarks import AFTER_PROMPT, MANY, adds, is_echo, refuse_lines
from scoring.text.typography import comparable
from scoring.text.wording import name_lines

Lines = Sequence[str]
Step = Callable[[Lines, Lines], list[str]]

_THOUGHT = r"(?i:think|thinking|thought|reasoning)"
_ANSWER = r"(?i:answer|output|corrected\w*|correction)"
_BEFORE_ANSWER = re.compile(
    rf"[<\[] ?/ ?{_THOUGHT} ?[>\]]|<{_ANSWER}>|\[/INST\]|<\|assistant\|>|assistantfinal"
    r"|final<\|message\|>|(?:<\|im_start\|>|<start_of_turn>)(?:assistant|model)"
)
_TAGS = re.compile(
    rf"(?:(?=[<\[`])(?!.(?i:unk\b|/?{_THOUGHT}))(?:<[^\s<>]{{1,30}}>|\[/?[A-Z_]{{3,20}}\]|```(?:json|text)?)"
    r"(?:(?:assistant|model)(?=[<\n]))?\s*)++"
)
_JOINER = re.compile(r"@@(?: |$)| ##(?=[^\s#])| ￭|￭ ?")
_WORD_BOUNDARY = re.compile("[▁Ġ]|</w>")
_NUMBER = re.compile(r"(?i)(?:line |sentence )?[\[(#]? ?(\d{1,6})(?:( ?[-.,;):\]|])(?!\d)|[\s,]|$)")
_KNOWN_LABEL = re.compile(
    r"(?i)[#* ]{0,6}(?:(?:the |final |model )?(?:(?:correct|revis|rewrit|fixed|edited|predict)\w*"
    r"(?: \w+){0,2}|output|answer|response|result|hypothesis|target|sentence|grammar|gec)"
    r"[ *]{0,3}:\**"
    r"|assistant ?:|(?-i:assistant)\b|(?:please )?"
    r"(?:fix|correct|rewrite|proofread|edit|revise|improve|remove)\b[\w ,]{0,60}"
    r"(?:gramma|(?:this|following) (?:sentence|text))[\w ,]{0,60}[.:](?=\s*\S))"
)
_ANY_LABEL = re.compile(r"[#* ]{0,6}[^\W\d][\w!,'’]{0,19}(?: [\w!,'’]{1,20}){0,7} ?:\**(?!\s*\d)")
_MARK = re.compile(r"\\n|n\\|(?!\\)[^\w\s.,;:!?…()<\[\]{}]{1,5}(?![^\s<]{1,30}<)")
_OWN_PROSE = re.compile(r"\bbecomes\b|\b(?:should|could|would|can) (?:be|read)\b|- ?>|→")
_LEFT_OVER = {
    "Reasoning that no answer follows": (
        rf"[<\[] ?/? ?{_THOUGHT} ?[>\]]",
        "Let the model write more tokens, and keep only its answer.",
    ),
    "A special token": (r"<[|｜]|</s>|<pad>", "Decode with skip_special_tokens=True."),
    "A subword mark": (r"@@|##\w|[▁Ġ]", "Join the pieces with your tokenizer's decode()."),
}
_PRINTED = r"""^(?:b['"].*['"]$|[\[({]{1,4}['"]\S.*[\]}],?$|\[?[A-Z]\w{1,40}\(\w+=|\{\s*"\w+":)"""


def unwrap(cells: Lines, source: Lines) -> tuple[list[str], list[str]]:
    """The lines without their wrappers, and notes on what they had."""
    lines = [cell.strip() for cell in cells]
    removed: dict[str, set[int]] = defaultdict(set)
    is_constant = len(set(lines)) == 1 < len(lines)
    if len(lines) == len(source) and not is_constant:
        for _ in range(2):  # one wrapper may be inside another
            for what, step in _STEPS.items():
                before, lines = lines, [line.strip() for line in step(lines, source)]
                removed[what].update(at + 1 for at, x in enumerate(lines) if x != before[at])
            if not any(removed.values()):
                break
        for what, (pattern, cure) in _LEFT_OVER.items():
            refuse_lines(what, cure, adds(pattern), lines, source)
    cure = "Write only the text of one hypothesis on each line, and no batches."
    refuse_lines("A printed Python object, or broken JSON,", cure, adds(_PRINTED), lines, source)
    return lines, [f"Removed {x} from {name_lines(sorted(n))}." for x, n in removed.items() if n]


def _on_each_line(remove: Callable[[str, str], str]) -> Step:
    return lambda lines, source: [
        line if line == old else remove(line, old) for line, old in zip(lines, source, strict=True)
    ]


def _without_reasoning(line: str, source: str) -> str:
    answer = _BEFORE_ANSWER.split(line)[-1]
    if answer == line or not answer or _BEFORE_ANSWER.search(source):
        return line
    if _follows(re.split(f"<{_THOUGHT}>", line)[0], source) and not _follows(answer, source):
        return line  # the correction comes first, and what follows the reasoning is something else
    return re.split(f"</{_ANSWER}>", answer)[0]


def _without_tags(line: str, source: str) -> str:
    def at_an_end(tags: re.Match[str]) -> str:
        is_inside = tags.start() > 0 and tags.end() < len(line)
        return tags[0] if is_inside or _squeezed(tags[0]) in _squeezed(source) else ""

    return _TAGS.sub(at_an_end, line)


def _without_json(line: str, source: str) -> str:
    """The text in an answer such as {"corrected": "...", "reason": "..."} or \\boxed{...}."""
    if box := re.fullmatch(r"\$*\\boxed\{(?:\\text\{)?(.*[^}])\}+\$*", line):
        return box[1]
    if line.startswith("{") and line.endswith("}") and not source.startswith("{"):
        with suppress(ValueError, RecursionError):
            texts = {key: x for key, x in json.loads(line).items() if isinstance(x, str)}
            [text] = [x for key, x in texts.items() if roles_of(key)[0] in NAMED] or texts.values()
            return text
    return line


def _without_subword_marks(lines: Lines, source: Lines) -> list[str]:
    marks = [len(_WORD_BOUNDARY.findall(line)) for line in lines]
    is_throughout = marks.count(0) < len(lines) / 4  # then a line of one word may have no mark
    result = []
    for line, old, count in zip(lines, source, marks, strict=True):
        if is_throughout or (2 * count > old.count(" ") and not _WORD_BOUNDARY.search(old)):
            result.append(_WORD_BOUNDARY.sub(" ", line.replace(" ", "")))
        else:
            result.append(line if _JOINER.search(old) else _JOINER.sub("", line))
    return result


def _without_numbers(lines: Lines, source: Lines) -> list[str]:
    """A number goes if its neighbours count on, or if a correction of the line follows it."""
    found = {at: match for at, line in enumerate(lines) if (match := _NUMBER.match(line))}
    offsets = {at: int(match[1]) - at for at, match in found.items()}
    result = list(lines)
    for at, match in found.items():
        rest = lines[at][match.end() :]
        counts_on = offsets[at] in (offsets.get(at - 1), offsets.get(at + 1))
        is_listed = offsets[at] in (0, 1) or (match[2] and match[1] not in source[at])
        is_added = counts_on or (is_listed and _follows(rest, source[at]))
        if is_added and not _is_the_sources(match[1], rest, source[at].lstrip("([# ")):
            result[at] = rest
    return result


def _without_known_label(line: str, source: str) -> str:
    label = _KNOWN_LABEL.match(line)
    return _without_start(label[0], line, source) if label else line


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


def _without_marks(lines: Lines, source: Lines) -> list[str]:
    for _ in ("start", "end"):
        lines = [line[::-1] for line in _without_repeated_starts(lines, source, _MARK)]
        source = [line[::-1] for line in source]
    return list(lines)


def _refusing_echoes(lines: Lines, source: Lines) -> list[str]:
    def is_prompt(line: str, old: str) -> bool:
        return is_echo(line, old) and not (_opens_with(line, old[:20]) and _OWN_PROSE.search(line))

    refuse_lines("An echoed prompt, with the source in it,", AFTER_PROMPT, is_prompt, lines, source)
    return list(lines)


def _follows(text: str, source: str) -> bool:
    return likeness(skeleton(text), skeleton(source)) > RELATED


def _without_start(start: str, line: str, source: str) -> str:
    rest = line.removeprefix(start)
    return line if rest == line or _is_the_sources(start, rest, source) else rest


def _is_the_sources(start: str, rest: str, source: str) -> bool:
    return _opens_with(source, start) and not _opens_with(rest, start)


def _opens_with(text: str, start: str) -> bool:
    return likeness(start := _squeezed(start), _squeezed(text[:400])[: len(start)]) > 0.7


def _squeezed(text: str) -> str:
    return "".join(comparable(text[:4000]).lower().split())


_STEPS: dict[str, Step] = {
    "the reasoning or prompt before the answer": _on_each_line(_without_reasoning),
    "tags or special tokens": _on_each_line(_without_tags),
    "the JSON or box around the answer": _on_each_line(_without_json),
    "subword marks": _without_subword_marks,
    "line numbers": _without_numbers,
    "": _refusing_echoes,  # before the labels, which would hide that they are prompts
    "an instruction or label such as 'Corrected:'": _on_each_line(_without_known_label),
    "a repeated label": partial(_without_repeated_starts, kind=_ANY_LABEL),
    "quotes, bullets or other marks": _without_marks,
}
