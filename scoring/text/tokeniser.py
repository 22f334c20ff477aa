"""English tokenisation by the conventions of the BEA-2019 data, which spaCy 1.9 tokenised.

spaCy itself takes longer to import than a check may take in all. These rules differ from today's
spaCy on purpose in two ways: "20%" and "20-year" stay whole, as in BEA-dev, and punctuation is
split off unless a rule here keeps it, so that gluing it to a word ("home;now") changes nothing.
"""

import re

_LETTER = r"[^\W\d_]"
_WORD = r"(?:[^\W_][\u0300-\u036f]*)+"
_APOSTROPHE = "['’]"
_CLITIC = r"(?i:s|m|d|re|ve|ll)\b"
_SHORT_FORMS = (
    "Mr|Mrs|Ms|Messrs|Dr|Prof|Rev|Gen|Gov|Sen|Jr|St|Mt|Co|Corp|Inc|Ltd|Bros|Ph\\.D|vs"
    "|Jan|Feb|Apr|Aug|Sep|Sept|Oct|Nov|Dec"
)
UNKNOWN_MARK = r"<(?i:unk)>|\[UNK\]|⁇"

_TOKEN = re.compile(
    "|".join(
        (
            r"[A-Za-z]+(?= |$)",  # most tokens, and the quickest to find
            r"(?:https?://|www\.)[\w./?=&%#~+:-]*[\w/]",
            r"\w[\w.+-]{0,63}@\w[\w-]*(?:\.[\w-]+)+",
            r"\w[\w.-]{0,63}\.(?:com|org|net|edu|gov|co\.uk)\b",
            UNKNOWN_MARK,
            r"(?:and/or|w/o)\b",
            rf"(?:{_SHORT_FORMS})\.(?!\.)",
            rf"{_LETTER}(?:\.{_LETTER}\b)+(?:\.(?!\.))?",  # e.g. and U.S.
            rf"[A-HJ-Z]\.(?= {_LETTER})",  # an initial
            rf"\d+(?:[.,:/]\d+)*(?:%|-{_LETTER}+|-(?!\S)|{_WORD})?",
            rf"(?i:n{_APOSTROPHE}t)\b",
            rf"{_APOSTROPHE}{_CLITIC}",
            rf"{_LETTER}{{1,2}}{_APOSTROPHE}(?!{_CLITIC}){_WORD}",  # o'clock
            rf"{_WORD}(?:(?:(?<=[A-Z])&(?=[A-Z])|_){_WORD})*",
            r"(?<!\S)[:;]-?[()DP](?!\S)",
            r"\.{2,}|-{2,}|''|``",
            r"\S",
        )
    )
)
_COMPOUND_OR_TOKEN = re.compile(rf"{_WORD}(?:[-/]{_WORD})+|{_TOKEN.pattern}")
_SPACE_THAT_PROSE_LACKS = re.compile(rf" (?=[.,;:!?)]+(?!\S)|n't\b|'{_CLITIC})|(?<=\() ")

_UNITS = r"(?:[ap]m|[ap]\.m|[kcm]?m|[km]?g|mph|[KMGT]B)\b"
_NEGATION = re.compile(rf"([nN]) ?({_APOSTROPHE}) ?([tT])\b")
_SPLIT_CLITIC = re.compile(rf"({_APOSTROPHE}) (?={_CLITIC}(?![-'’]))")
_FUSED_WORD = re.compile(r"\b(?:[Cc]an(?=not\b)|[Gg]on(?=na\b)|[Gg]ot(?=ta\b))")
_NUMBER_BEFORE_UNIT = re.compile(rf"\d(?={_UNITS})")


def tokenise(text: str, token: re.Pattern[str] = _TOKEN) -> list[str]:
    # The tests of substrings only save time.
    if "'" in text or "’" in text:
        text = _SPLIT_CLITIC.sub(r"\1", _NEGATION.sub(r" \1\2\3", text))
    if "nn" in text or "otta" in text:
        text = _FUSED_WORD.sub(r"\g<0> ", text)
    return token.findall(_NUMBER_BEFORE_UNIT.sub(r"\g<0> ", text))


def tokenise_keeping_compounds(text: str) -> list[str]:
    """As in CoNLL-2014 and JFLEG, where "well-known" and "he/she" are one token each."""
    return tokenise(text, _COMPOUND_OR_TOKEN)


def split_prose(text: str) -> list[str]:
    """As in a source that was never tokenised, where punctuation clings to its word."""
    return _SPACE_THAT_PROSE_LACKS.sub("", text).split()
