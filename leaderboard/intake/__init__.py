"""Bytes in; aligned, tokenised lines out, or a refusal that names the cause and the cure.

A file passes through once, in the order of `read_hypotheses`: it is unpacked, decoded and split
into columns; one column is chosen, put in order and unwrapped; its lines are checked and
re-tokenised. Notes and refusals quote only the file, because its sender may not have the source.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from leaderboard.intake.choice import ColumnError, choose_hypotheses, choose_source
from leaderboard.intake.formats import read_columns
from leaderboard.intake.limits import (
    MAX_UPLOAD_BYTES,
    check_bytes,
    check_line_lengths,
    check_output_size,
    check_tokenised_size,
)
from leaderboard.intake.remarks import remark_on
from leaderboard.intake.row_order import put_in_order
from scoring.errors import InputError
from scoring.text import retokenising
from scoring.text.alignment import check_line_count
from scoring.text.cleaning import clean_lines, clean_output
from scoring.text.retokenising import Tokenised
from scoring.text.wording import excerpt

__all__ = ["ColumnError", "Intake", "digest", "read_hypotheses", "read_source", "read_upload"]


@dataclass(frozen=True)
class Intake:
    tokenised: Tokenised
    digest: str
    """Of `uniform`, so that no spacing makes one output pass for another."""
    notes: tuple[str, ...]
    """Plain sentences for the sender: what was changed, and what looks like a mistake."""
    column: str | None = None
    """The column that the hypotheses were taken from, if the file has several."""
    other_columns: tuple[str, ...] = ()
    """Its other columns of sentences, any of which `column=` can choose instead."""
    first_lines: tuple[str, ...] = ()
    """The start of the first hypotheses in the sender's own spelling, to show what was taken."""

    @property
    def lines(self) -> tuple[str, ...]:
        """One hypothesis for each source line, as it is kept and given to a scorer."""
        return self.tokenised.lines

    @property
    def uniform(self) -> tuple[str, ...]:
        return self.tokenised.uniform


def read_hypotheses(
    content: bytes,
    source: Sequence[str],
    *,
    filename: str = "",
    retokenise: bool = True,
    column: str | None = None,
    is_reference: bool = False,
) -> Intake:
    """Read a file of hypotheses for `source`, or raise InputError.

    The format is found from the content alone. `filename` only names the file in a refusal.
    `column` names the column or key of a table that holds the hypotheses. A reference may
    leave any number of lines empty.
    """
    with _naming(filename):
        if not source:
            raise InputError("The source has no lines. Give a test set with at least one.")
        choice = choose_hypotheses(read_columns(content, source), source, column)
        lines, order_notes = put_in_order(choice, source)
        lines, line_notes = clean_output(lines, source)
        check_line_lengths(lines)
        check_line_count(lines, source)
        check_output_size(sum(map(len, lines)), sum(map(len, source)), "characters")
        notes = [*choice.hypotheses.notes, *choice.notes, *order_notes, *line_notes]
        tokenised = Tokenised(tuple(lines), tuple(lines), (), ())
        if retokenise:
            tokenised = retokenising.retokenise(source, lines)
            check_tokenised_size(tokenised.uniform, source)
        notes += () if is_reference else remark_on(lines, source)
    return Intake(
        tokenised,
        digest(tokenised.uniform),
        (*notes, *tokenised.notes),
        choice.name,
        choice.other_names,
        first_lines=tuple(map(excerpt, lines[:3])),
    )


def read_source(content: bytes, *, filename: str = "") -> tuple[str, ...]:
    """A user's own test set, from text, M2 or a table. Its tokenisation is left as it is."""
    with _naming(filename):
        lines = clean_lines(choose_source(read_columns(content, source=())).cells)
        check_line_lengths(lines)
    return tuple(lines)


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
    check_bytes(len(content), MAX_UPLOAD_BYTES)
    return content


def digest(lines: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


@contextmanager
def _naming(filename: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if filename:
            error.args = (f"{excerpt(filename[-100:])}: {error}",)
        raise
