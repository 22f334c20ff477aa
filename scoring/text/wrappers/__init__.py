"""Removing what a pipeline added to the hypotheses, on all lines or on a few, or refusing it.

Words that could be a system's own are never removed. They are scored, and go on to screening.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

from scoring.text.oddities import adds, refuse_lines
from scoring.text.wording import name_lines
from scoring.text.wrappers import labels, markup

Lines = Sequence[str]
Step = Callable[[Lines, Lines], list[str]]


def _on_each_line(remove: Callable[[str, str], str]) -> Step:
    return lambda lines, source: [
        line if line == old else remove(line, old) for line, old in zip(lines, source, strict=True)
    ]


_STEPS: dict[str, Step] = {
    "the reasoning or prompt before the answer": _on_each_line(markup.without_reasoning),
    "tags or special tokens": _on_each_line(markup.without_tags),
    "the JSON or box around the answer": _on_each_line(markup.without_container),
    "subword marks": markup.without_subword_marks,
    "line numbers": labels.without_numbers,
    "an instruction or label such as 'Corrected:'": labels.without_labels,
    "quotes, bullets or other marks": labels.without_marks,
    "a label or a bullet": _on_each_line(labels.without_lone_label),
}
_LEFT_OVER = {
    "Reasoning that no answer follows": (
        rf"[<\[◁] ?/? ?{markup.THOUGHT} ?[>\]▷]",
        "Let the model write more tokens, and keep only its answer.",
    ),
    "A special token": (r"<[|｜]|</s>|<pad>", "Decode with skip_special_tokens=True."),
    "A tag": (r"</?(?!(?i:unk)>)[A-Za-z_]{1,30}>", "Keep only the corrected sentence."),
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
        labels.refuse_numbered(lines, source)
        labels.refuse_instruction(lines, source)
    cure = "Write only the text of one hypothesis on each line, and no batches."
    refuse_lines("A printed Python object, or broken JSON,", cure, adds(_PRINTED), lines, source)
    return lines, [f"Removed {x} from {name_lines(sorted(n))}." for x, n in removed.items() if n]
