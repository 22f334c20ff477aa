"""What intake refuses to spend time or memory on."""

from collections.abc import Iterable, Sequence

from scoring.errors import InputError

MAX_UPLOAD_BYTES = 10_000_000
MAX_UNPACKED_BYTES = 20_000_000
MAX_LINE_CHARACTERS = 2_000
MAX_LINES = 200_000
MAX_VALUES = 400_000
"""Cells of a table, values in JSON, or elements of a workbook."""
MAX_COLUMNS = 100
MAX_TIMES_THE_SOURCE = 4
"""The prompted LLMs that we have write at most 1.2 times the source, chatter included."""

_SEND_LESS = "Send only the hypotheses, one line for each source line."


def check_bytes(size: int, limit: int = MAX_UNPACKED_BYTES) -> None:
    if size > limit:
        when = " once it is unpacked" * (limit == MAX_UNPACKED_BYTES)
        raise InputError(f"The file is over the limit of {limit // 10**6} MB{when}. {_SEND_LESS}")


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"The file has more than the limit of {limit:,} {things}. {_SEND_LESS}")


def check_line_lengths(lines: Iterable[str], when: str = "") -> None:
    for number, line in enumerate(lines, start=1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"Line {number} has {len(line):,} characters{when}, over the limit of "
                f"{MAX_LINE_CHARACTERS:,}. Look for runaway output or lost line breaks there."
            )


def check_output_size(size: int, source_size: int, unit: str) -> None:
    # A small test set still has room for a runaway line or two.
    if size > max(MAX_TIMES_THE_SOURCE * source_size, source_size + 2 * MAX_LINE_CHARACTERS):
        raise InputError(
            f"The hypotheses are over the limit of {MAX_TIMES_THE_SOURCE} times the source's size "
            f"({source_size:,} {unit}). A correction is about as long as its source line. "
            "Remove any prompt, reasoning, explanation or runaway repetition, and send the rest."
        )


def check_tokenised_size(lines: Sequence[str], source: Sequence[str]) -> None:
    check_line_lengths(lines, when=" once it is tokenised")
    tokens, source_tokens = (sum(line.count(" ") + 1 for line in x) for x in (lines, source))
    check_output_size(tokens, source_tokens, "tokens")
