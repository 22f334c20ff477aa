"""What intake refuses to spend time or memory on."""

from scoring.errors import InputError

MAX_UPLOAD_BYTES = 10_000_000
MAX_UNPACKED_BYTES = 20_000_000
MAX_LINE_CHARACTERS = 2_000
MAX_LINES = 200_000
MAX_VALUES = 400_000
"""Cells of a table, values in JSON, or elements of a workbook."""
MAX_COLUMNS = 100
MAX_ARCHIVE_MEMBERS = 1_000

SEND_LESS = "Send only the hypotheses, one line for each source line."


def check_upload_size(size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        raise InputError(
            f"The file is over the limit of {MAX_UPLOAD_BYTES // 10**6} MB. {SEND_LESS}"
        )


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB. "
            f"{SEND_LESS}"
        )


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"The file has more than the limit of {limit:,} {things}. {SEND_LESS}")


def check_line_length(number: int, length: int, when: str = "") -> None:
    if length > MAX_LINE_CHARACTERS:
        raise InputError(
            f"Line {number} has {length:,} characters{when}, over the limit of "
            f"{MAX_LINE_CHARACTERS:,}. Look for runaway output or lost line breaks there."
        )
