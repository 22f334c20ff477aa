"""Bytes in; aligned, tokenised lines out, or a refusal that names the cause and the cure."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from scoring.corpora.m2 import parse_m2
from scoring.errors import InputError

MAX_UPLOAD_BYTES = 10_000_000


@dataclass(frozen=True)
class Intake:
    lines: tuple[str, ...]
    digest: str
    notes: tuple[str, ...]


def read_hypotheses(
    content: bytes, source: Sequence[str], *, filename: str = "", retokenise: bool = True
) -> Intake:
    lines = _lines(content)
    if len(lines) != len(source):
        raise InputError(
            f"The file has {len(lines):,} lines, but the source has {len(source):,}. "
            "Send one line for each source line."
        )
    return Intake(lines, digest(lines), ())


def read_upload(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_UPLOAD_BYTES + 1)
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None
    if len(content) > MAX_UPLOAD_BYTES:
        raise InputError("The file is over the limit of 10 MB. Send only the corrected lines.")
    return content


def read_source(content: bytes) -> tuple[str, ...]:
    lines = _lines(content)
    if lines[0].startswith("S "):
        return tuple(sentence.source for sentence in parse_m2("\n".join(lines)))
    return lines


def digest(lines: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def _lines(content: bytes) -> tuple[str, ...]:
    if len(content) > MAX_UPLOAD_BYTES:
        raise InputError("The file is over the limit of 10 MB. Send only the corrected lines.")
    try:
        text = content.decode("utf-8-sig").rstrip()
    except UnicodeDecodeError:
        raise InputError("The file is not UTF-8 text. Save it as UTF-8.") from None
    if not text:
        raise InputError("The file is empty. Send one line for each source line.")
    lines = tuple(" ".join(line.split()) for line in text.split("\n"))
    for number, line in enumerate(lines, start=1):
        if len(line) > 2000:
            raise InputError(f"Line {number} is over the limit of 2,000 characters. Shorten it.")
    return lines
