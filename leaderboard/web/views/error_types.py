"""ERRANT's codes for error types, in plain words."""

_OPERATIONS = {"M": "missing", "R": "replaced", "U": "unnecessary"}
_TYPES = {
    "Missing": "M: words to add",
    "Replacement": "R: words to replace",
    "Unnecessary": "U: words to take out",
    "ADJ": "choice of adjective",
    "ADJ:FORM": "comparative or superlative",
    "ADV": "choice of adverb",
    "CONJ": "conjunction",
    "CONTR": "contraction",
    "DET": "article or other determiner",
    "MORPH": "another form of the same root",
    "NOUN": "choice of noun",
    "NOUN:INFL": "a plural that doesn't exist",
    "NOUN:NUM": "singular or plural",
    "NOUN:POSS": "possessive",
    "ORTH": "capitals or spaces",
    "OTHER": "none of the other types",
    "PART": "particle of a phrasal verb",
    "PREP": "preposition",
    "PRON": "pronoun",
    "PUNCT": "punctuation",
    "SPELL": "spelling",
    "UNK": "marked, but not corrected",
    "VERB": "choice of verb",
    "VERB:FORM": "infinitive, gerund or participle",
    "VERB:INFL": "a verb form that doesn't exist",
    "VERB:SVA": "subject-verb agreement",
    "VERB:TENSE": "tense, modal or passive",
    "WO": "word order",
}


def meaning_of(code: str) -> str:
    """For a code with its operation, as `R:VERB:SVA`, or without. Empty if it is no code."""
    operation, _, rest = code.partition(":")
    if operation in _OPERATIONS and rest in _TYPES:
        return f"{_TYPES[rest]} ({_OPERATIONS[operation]})"
    return _TYPES.get(code, "")
