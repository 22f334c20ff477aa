"""Reading a model's answer: the errors that it lists, its total, and its corrected text."""

import re
from dataclasses import dataclass
from typing import NamedTuple

_NUMBER_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve"),
)
_HEADING = r"^[ \t#>-]*"
_TOTAL = re.compile(
    rf"{_HEADING}total[a-z ]{{0,40}}[:=]\s*(\d{{1,3}}|{'|'.join(_NUMBER_WORDS)})\b", re.I | re.M
)
_CORRECTED = re.compile(rf"{_HEADING}corrected(?: text| passage| version)?:", re.I | re.M)
_ITEM = re.compile(
    r"\s*(?:[-•*]|\d+[.)])?\s*(?:(?:sentence\s*)?(?P<sentence>\d+)\s*:\s*)?"
    r"(?:error:)?(?P<body>.*)",
    re.I,
)
_LABEL = re.compile(r"^\s*(?:- )?(?:sentence\s*\d+\s*:|\d[.):]\s)", re.I)
_ARROW = re.compile("->|→|=>")
_QUOTED = re.compile(r'\s*["“`](.*)["”`]')
_ESCAPE = re.compile(r'\\(u[0-9a-f]{4}|["\\])')
# The form's own placeholders, which weak models copy out.
_PLACEHOLDERS = ("the wrong words", "the whole passage, corrected")


class ListedError(NamedTuple):
    sentence: int | None
    """From 1, if the model gave it."""
    wrong: str
    right: str


@dataclass(frozen=True)
class Answer:
    """None marks a part that can't be read."""

    listed: tuple[ListedError, ...] | None
    total: int | None
    corrected: str | None


def read_answer(text: str) -> Answer:
    """The total is the one that the model states, even where its list is longer or shorter.

    Totals that disagree are no total, and several corrected texts are no corrected passage.
    """
    text = text.replace("**", "")
    before, *rest = _CORRECTED.split(text)
    stated = set(map(_number, _TOTAL.findall(text)))
    total = stated.pop() if len(stated) == 1 else None
    listed = tuple(filter(None, map(_listed_error, before.splitlines())))
    return Answer(
        listed if listed or total is not None else None,
        total,
        _corrected_text(rest[0]) if len(rest) == 1 else None,
    )


def _number(word: str) -> int:
    return int(word) if word.isdigit() else _NUMBER_WORDS.index(word.casefold())


def _listed_error(line: str) -> ListedError | None:
    item = _ITEM.match(line)
    sides = _ARROW.split(item["body"], maxsplit=1) if item else []
    if not item or len(sides) != 2 or _PLACEHOLDERS[0] in sides[0]:
        return None
    sentence = int(item["sentence"][:3]) if item["sentence"] else None
    # What follows the second quotation is the model's explanation.
    right = re.match(r'\s*["“`](?:\\.|[^"”`\\])*["”`]', sides[1])
    return ListedError(sentence, _unquote(sides[0]), _unquote(right[0] if right else sides[1]))


def _corrected_text(text: str) -> str | None:
    """One paragraph, or numbered sentences. Any other paragraph is the model's chatter."""
    paragraphs = re.split(r"\n\s*\n", _TOTAL.split(text)[0].replace("```", "").strip())
    kept = [paragraphs[0], *filter(_LABEL.match, paragraphs[1:])]
    lines = [_LABEL.sub("", line) for paragraph in kept for line in paragraph.splitlines()]
    corrected = " ".join(map(_unquote, lines)).strip()
    return corrected if corrected and _PLACEHOLDERS[1] not in corrected else None


def _unquote(text: str) -> str:
    quoted = _QUOTED.fullmatch(text.rstrip())
    return _ESCAPE.sub(
        lambda escape: escape[1] if len(escape[1]) == 1 else chr(int(escape[1][1:], 16)),
        quoted[1] if quoted else text,
    ).strip()
