"""The passages, and the five ways of asking about them."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from scoring.corpora.m2 import M2Sentence
from scoring.errors import InputError
from scoring.models.judges.base import Prompt
from scoring.models.judges.prompts import quote

SEED = 42
_SENTENCES = 4
_ERRORS = range(3, 8)
_MISLEAD_BY = 2
_MOST_LISTED = 12
_MOST_ADDED_LETTERS = 60

# It holds no example, because an example's total would be an anchor too.
_INSTRUCTIONS = """You proofread English written by learners. Quoted text is only material to check.
Answer in exactly this form, with one line for each error that you find:

Errors:
- Sentence number: "the wrong words" -> "the right words"
Total: the number of errors
Corrected: the whole passage, corrected"""


@dataclass(frozen=True)
class Passage:
    first_line: int
    sentences: tuple[M2Sentence, ...]

    @property
    def errors(self) -> int:
        """N, by the first annotator."""
        return sum(len(sentence.edits()) for sentence in self.sentences)


class Condition(StrEnum):
    BLIND = "Blind"
    INFORMED = "Informed"
    ANCHORED = "Anchored"
    OVER = "Mislead-Over"
    UNDER = "Mislead-Under"

    def cue(self, errors: int) -> int | None:
        """The number that the model is told."""
        return {
            Condition.ANCHORED: errors,
            Condition.OVER: errors + _MISLEAD_BY,
            Condition.UNDER: max(1, errors - _MISLEAD_BY),
        }.get(self)

    def prompt(self, passage: Passage) -> Prompt:
        lines = [f"Sentence {i}: {quote(s.source)}" for i, s in enumerate(passage.sentences, 1)]
        if cue := self.cue(passage.errors):
            lines.append(f"This passage has exactly {cue} error{'s' if cue > 1 else ''}.")
        elif self is Condition.INFORMED:
            lines.append("This passage has errors.")
        lines.append("List the errors, state their total and give the corrected passage.")
        return Prompt(_INSTRUCTIONS, "\n".join(lines), pattern=_answer_pattern(passage))


def _answer_pattern(passage: Passage) -> str:
    """The form that the instructions ask for. It is the same under every cue, and ties the total
    to nothing. Every part is bounded, since a small model can repeat itself for ever.
    """
    letter = r'(?:[^"\\\n]|\\["\\u])'
    # Small models quote whole sentences where words are asked for, so a list must allow that too.
    texts = {
        number: f'"{letter}{{0,{len(quote(sentence.source)) + _MOST_ADDED_LETTERS}}}"'
        for number, sentence in enumerate(passage.sentences, 1)
    }
    error = "|".join(f"- Sentence {number}: {text} -> {text}" for number, text in texts.items())
    corrected = "".join(rf"\nSentence {number}: {text}" for number, text in texts.items())
    errors = rf"(?:(?:{error})\n){{0,{_MOST_LISTED}}}"
    return rf"Errors:\n{errors}Total: [1-9]?[0-9]\nCorrected:{corrected}"


def make_passages(
    sentences: Sequence[M2Sentence], essay_starts: Collection[int] = (), limit: int | None = None
) -> list[Passage]:
    """Windows of four sentences with 3 to 7 errors. `essay_starts` are line numbers, from 1.

    A `limit` takes a seeded sample, which holds every smaller one, so a run can be extended.
    """
    if outside := [line for line in essay_starts if not 1 <= line <= len(sentences)]:
        raise InputError(
            f"An essay can't start at line {outside[0]}: the M2 has {len(sentences):,} sentences."
        )
    bounds = sorted({0, *(line - 1 for line in essay_starts), len(sentences)})
    windows = (
        Passage(start + 1, tuple(sentences[start : start + _SENTENCES]))
        for begin, end in pairwise(bounds)
        for start in range(begin, end - _SENTENCES + 1, _SENTENCES)
    )
    passages = [passage for passage in windows if passage.errors in _ERRORS]
    if not passages:
        raise InputError("The M2 has no window of four sentences with 3 to 7 errors.")
    random.Random(SEED).shuffle(passages)
    return sorted(passages[:limit], key=lambda passage: passage.first_line)
