"""Finding a table's header, and what the name of a column says that it holds."""

import re
from collections.abc import Sequence
from enum import Enum
from itertools import chain

from leaderboard.intake.likeness import RELATED, likeness, skeleton
from leaderboard.intake.limits import MAX_COLUMNS


class Role(Enum):
    """Each with the words that give it. The first wins: "gold_correction" is a reference."""

    ASIDE = (
        "id idx index no nr num number unnamed explanation reason reasoning rationale comment "
        "note score confidence name type prompt instruction edit count status role"
    )
    REFERENCE = "reference ref gold label truth expected human"
    HYPOTHESIS = (
        "hypothesis hypotheses hyp hypo prediction pred predict predicted generated generation "
        "candidate sys"
    )
    CORRECTION = (  # a system's, or the references that came with the data set
        "corrected correction cor correct output out response resp completion answer result "
        "rewrite rewritten revised edited fixed translation"
    )
    SOURCE = "source src original orig input incorrect erroneous uncorrected ungrammatical"
    TARGET = "target tgt trg"  # references, unless the table has nothing else
    TEXT = "text sentence sent line row content system model"
    UNKNOWN = ""


NAMED = (Role.HYPOTHESIS, Role.CORRECTION)
_KNOWN = {role: frozenset(role.value.split()) for role in Role}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_CHAT_REPLY = re.compile(r"(?:message|output)\.content(?:\.text)?$|choices\.text$")
_MAX_NAME_CHARACTERS = 60
_SEARCHED_ROWS = 20


def roles_of(name: str) -> list[Role]:
    if _CHAT_REPLY.search(name):
        return [Role.HYPOTHESIS]
    words = {form for word in _words(name) for form in (word, word.removesuffix("s"))}
    return [role for role, known in _KNOWN.items() if words & known] or [Role.UNKNOWN]


def is_plain_target(name: str) -> bool:
    """As "target_text" is. A "model_target" may be what a model wrote."""
    words = set(_words(name.rpartition(".")[2])) - {"text", "sentence", "sent"}
    return all(Role.TARGET in roles_of(word) for word in words)


def is_column_name(cell: str) -> bool:
    """Whether a cell is a name that we know, rather than a sentence with such a word in it."""
    words = _words(cell)
    return (
        len(cell) <= _MAX_NAME_CHARACTERS
        and 1 <= len(words) <= 4
        and not cell.rstrip().endswith((".", "!", "?", ","))
        and sum(Role.UNKNOWN in roles_of(word) for word in words) <= len(words) / 2
    )


def find_header(rows: Sequence[Sequence[str]], source: Sequence[str]) -> int | None:
    """The last row of names before the first row of data."""
    top = [[c for c in row[:MAX_COLUMNS] if c.strip()] for row in rows[: _SEARCHED_ROWS + 1]]
    whole_rows = [skeleton("".join(cells)) for cells in top]

    def likeness_to_first_line(*texts: str) -> float:
        return max(likeness(skeleton(text), skeleton(source[0])) for text in texts) if source else 0

    header, header_width = None, 0
    for at, cells in enumerate(top[:_SEARCHED_ROWS]):
        is_constant_output = len(cells) > 1 and whole_rows[at] in whole_rows[at + 1 : at + 2]
        if is_constant_output or likeness_to_first_line("".join(cells), *cells) > 0.8:
            break
        is_header = _are_short(cells, words=5) and any(map(is_column_name, cells))
        if is_header and len(cells) >= header_width:
            header, header_width = at, len(cells)
        elif header_width > 1 and len(cells) >= header_width:
            break
    if header is not None or not source:
        return header
    # Names that we don't know, such as pandas' "0" or a system's name, over a full set of rows.
    filled = [at for at, row in enumerate(rows) if "".join(row).strip()]
    if len(filled) <= len(source) or (at := filled[-len(source) - 1]) >= _SEARCHED_ROWS:
        return None
    has_data_begun = likeness_to_first_line("", *chain(*top[: at + 1])) > RELATED
    return at if _are_short(top[at], words=3) and not has_data_begun else None


def _are_short(cells: Sequence[str], words: int) -> bool:
    return all(len(cell.split(maxsplit=words)) <= words for cell in cells)


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name[-_MAX_NAME_CHARACTERS:])]
