"""What the name of a column says that it holds."""

import re
from enum import Enum, auto


class Role(Enum):
    HYPOTHESIS = auto()
    SOURCE = auto()
    REFERENCE = auto()
    INDEX = auto()
    ASIDE = auto()
    """About the hypothesis, such as an explanation or a score."""
    TEXT = auto()
    """Sentences, without saying whose."""
    UNKNOWN = auto()


# The first role with a word in the name wins: "gold_correction" is a reference.
_WORDS = {
    Role.INDEX: "id idx index no nr num number unnamed",
    Role.ASIDE: "explanation reason reasoning rationale comment note score confidence name type "
    "prompt instruction edit count status role",
    Role.REFERENCE: "reference ref gold label truth expected human",
    Role.HYPOTHESIS: "hypothesis hypotheses hyp hypo prediction pred predict predicted corrected "
    "correction cor correct output out response generated generation completion answer result "
    "rewrite rewritten revised edited fixed candidate translation sys",
    Role.SOURCE: "source src original orig input incorrect erroneous uncorrected ungrammatical",
    Role.TEXT: "text sentence sent line row content target tgt trg system model",
}
_KNOWN = {role: frozenset(words.split()) for role, words in _WORDS.items()}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_MAX_NAME_CHARACTERS = 60


def role_of(name: str) -> Role:
    words = {form for word in _words(name) for form in (word, word.removesuffix("s"))}
    return next((role for role, known in _KNOWN.items() if words & known), Role.UNKNOWN)


def is_column_name(cell: str) -> bool:
    """Whether a cell is a name that we know, rather than a sentence with such a word in it."""
    words = _words(cell)
    unknown = [word for word in words if role_of(word) is Role.UNKNOWN]
    return (
        len(cell) <= _MAX_NAME_CHARACTERS
        and 1 <= len(words) <= 4
        and len(unknown) <= len(words) / 2
        and not cell.rstrip().endswith((".", "!", "?", ","))
    )


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name[-_MAX_NAME_CHARACTERS:])]
