"""What the name of a table's column, or of a JSON field, says that it holds."""

import re
from enum import Enum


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


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name[-_MAX_NAME_CHARACTERS:])]
