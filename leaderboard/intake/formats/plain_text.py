"""Where lines end, and which blank ones count.

`expected` is the source's number of lines, or 0 when the file is itself a source.
"""

from leaderboard.intake.columns import Column
from leaderboard.intake.limits import MAX_LINES, check_count
from scoring.text.wording import name_lines


def unify_line_ends(text: str, expected: int) -> str:
    """The text with LF ends. A CR is an end only in a file that uses it so, else a stray."""
    text = text.replace("\r\n", "\n")
    feeds, returns = text.count("\n"), text.count("\r")
    returns_end_lines = feeds < min(expected - 1, 10 * returns) if expected else feeds < returns
    check_count(feeds + returns * returns_end_lines, MAX_LINES, "lines")
    return text.replace("\r", "\n" if returns_end_lines else " ")


def text_column(text: str, expected: int) -> Column:
    """The lines without blank ones that are only layout, with a note on any that were in doubt."""
    lines = text.removesuffix("\n").split("\n")
    filled = [line for line in lines if line.strip()]
    # In a handful of lines, one empty hypothesis looks like double spacing.
    is_long = not expected or len(lines) >= 2 * expected - 1 or len(filled) > 5
    if is_long and len(lines) != expected and not any(map(str.strip, lines[1::2])):
        lines = lines[::2]
    end = max((number for number, line in enumerate(lines, start=1) if line.strip()), default=0)
    if end <= expected <= len(lines):
        return Column("", lines[:expected])
    if len(filled) != expected:
        return Column("", lines[:end])
    skipped = [number for number, line in enumerate(lines[:end], start=1) if not line.strip()]
    note = f"Skipped blank {name_lines(skipped)} of the file; the rest match the source in number."
    return Column("", filled, [note])
