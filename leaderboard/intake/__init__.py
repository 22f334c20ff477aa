"""Bytes in; aligned, tokenised lines out, or a refusal that names the cause and the cure.

The names exported here are the public interface. docs/submitting-formats.md has the rules.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from leaderboard.intake.alignment import check_alignment
from leaderboard.intake.decoding import restore_lost_letters
from leaderboard.intake.formats import read_lines, read_source_lines
from leaderboard.intake.limits import MAX_UPLOAD_BYTES, check_line_length, check_upload_size
from leaderboard.intake.lines import clean_all
from leaderboard.intake.remarks import remark_on
from leaderboard.intake.retokenise import retokenise_line
from leaderboard.intake.table import ColumnError
from leaderboard.intake.wording import excerpt, name_lines
from scoring.errors import InputError

__all__ = [
    "MAX_UPLOAD_BYTES",
    "ColumnError",
    "Intake",
    "digest",
    "read_hypotheses",
    "read_source",
    "read_upload",
]


@dataclass(frozen=True)
class Intake:
    lines: tuple[str, ...]
    """One hypothesis for each source line, as it will be scored."""
    digest: str
    notes: tuple[str, ...]
    """Plain sentences for the sender: what was changed, and what looks like a mistake."""
    column: str | None = None
    """The column that the hypotheses were taken from, if the file has several."""
    other_columns: tuple[str, ...] = ()
    """Its other columns of sentences, any of which `column=` can choose instead."""
    first_lines: tuple[str, ...] = ()
    """The first few hypotheses in the sender's own spelling, to show what was taken."""


def read_hypotheses(
    content: bytes,
    source: Sequence[str],
    *,
    filename: str = "",
    retokenise: bool = True,
    column: str | None = None,
) -> Intake:
    """Read a file of hypotheses for `source`, or raise InputError.

    The format is found from the content alone. `filename` only names the file in a refusal.
    """
    try:
        return _read_hypotheses(content, source, retokenise, column)
    except InputError as error:
        if filename:
            error.args = (f"{excerpt(filename[-100:])}: {error}",)
        raise


def read_upload(path: Path) -> bytes:
    """The bytes of a file, of which no more than the limit is ever read."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_UPLOAD_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check the path.") from None
    except OSError as error:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name the file inside it.") from None
        raise InputError(f"Can't read {path}: {error.strerror}.") from None
    check_upload_size(len(content))
    return content


def read_source(content: bytes, *, filename: str = "") -> tuple[str, ...]:
    """A user's own test set, from plain text or M2. Its tokenisation is left as it is."""
    return tuple(clean_all(read_source_lines(content)))


def digest(lines: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def _read_hypotheses(
    content: bytes, source: Sequence[str], retokenise: bool, column: str | None
) -> Intake:
    if not source:
        raise InputError("The source has no lines. Give a test set with at least one.")
    reading, is_windows_1252 = read_lines(content, source, column)
    lines = clean_all(reading.lines)
    notes = [*reading.notes, *check_alignment(lines, source)]
    if is_windows_1252:
        notes.append("The file is not UTF-8, and was read as Windows-1252.")
        before, lines = lines, list(map(restore_lost_letters, lines, source))
        if changed := _changed(before, lines):
            notes.append(f"Put back the source's letters that were saved as '?' on {changed}.")
    final = tuple(_retokenise(lines, source) if retokenise else lines)
    notes += remark_on(lines, final, source)
    if changed := _changed(lines, final):
        notes.append(f"Re-tokenised {changed} to match the source's spacing and quotes.")
    return Intake(
        final,
        digest(final),
        tuple(notes),
        reading.column,
        reading.other_columns,
        tuple(map(excerpt, lines[:3])),
    )


def _retokenise(lines: Sequence[str], source: Sequence[str]) -> Iterator[str]:
    for number, line in enumerate(map(retokenise_line, lines, source), start=1):
        check_line_length(number, len(line), when=" once it is tokenised")
        yield line


def _changed(before: Sequence[str], after: Sequence[str]) -> str:
    pairs = enumerate(zip(before, after, strict=True), start=1)
    numbers = [number for number, (old, new) in pairs if old != new]
    return name_lines(numbers) if numbers else ""
