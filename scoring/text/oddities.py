"""Finding the lines that have what their source lacks, and refusing an output for them."""

import re
from collections.abc import Callable, Sequence

from scoring.errors import InputError
from scoring.text.likeness import letters, likeness
from scoring.text.wording import excerpt, name_lines

Test = Callable[[str, str], object]
"""Of a line and its source line."""

MANY = 0.05
"""On a greater share of the lines, an oddity is a pipeline's doing."""
AFTER_PROMPT = "Keep only the corrected sentence, without the prompt or the source line."


def adds(pattern: str) -> Test:
    search = re.compile(pattern).search
    return lambda line, source: search(line) and not search(source)


def refuse_lines(
    what: str, cure: str, is_so: Test, lines: Sequence[str], source: Sequence[str]
) -> None:
    if found := lines_where(is_so, lines, source):
        raise InputError(
            f"{what} is on {name_lines(found)}:\n"
            f"  your line {found[0]}: {excerpt(lines[found[0] - 1])}\n{cure}"
        )


def lines_where(is_so: Test, lines: Sequence[str], source: Sequence[str]) -> list[int]:
    pairs = enumerate(zip(lines, source, strict=False), start=1)
    return [number for number, (line, old) in pairs if line != old and is_so(line, old)]


def is_echo(line: str, source: str) -> bool:
    """The source line, and one correction of it later on. More copies are a model that loops."""
    if len(line) < 1.5 * len(source) or len(own := letters(source)) < (4 if ":" in line else 15):
        return False
    after = letters(line).partition(own)[2]
    return after.count(own[:20]) < 2 and likeness(after[-len(own) :], own) > 0.7
