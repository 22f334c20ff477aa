"""What answers earn: TP, FP and FN for each passage, under each measure."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from scoring.corpora.m2 import M2Sentence
from scoring.counts import OUTCOMES, Counts, Floats, match_counts, match_edits
from scoring.edits import Edit
from scoring.models.annotator import Annotator
from scoring.studies.errorbench.answers import Answer
from scoring.studies.errorbench.locating import locate, minimise, split_sentences
from scoring.studies.errorbench.passages import Passage
from scoring.studies.errorbench.report import COUNT_MEASURES, Missing

_NOTHING = Counts(0, 0, 0)


def _overlap(a: Edit, b: Edit) -> bool:
    """An insertion covers the token to its right, as in ERRANT's token-based detection."""
    return a.start < max(b.end, b.start + 1) and b.start < max(a.end, a.start + 1)


_SPAN_RULES: dict[str, Callable[[Edit, Edit], bool]] = {
    "strict": lambda a, b: a == b,
    "detection": lambda a, b: (a.start, a.end) == (b.start, b.end),
    "overlap": _overlap,
}


def tally(
    answers: Sequence[Answer], passages: Sequence[Passage], missing: Missing, annotator: Annotator
) -> dict[str, Floats]:
    """By measure, a row for each passage: NaN if it is left out."""

    def counted(part: object) -> bool:
        return part is not None or missing is Missing.AS_EMPTY

    pairs = list(zip(answers, passages, strict=True))
    counts = [match_counts(a.total or 0, p.errors) if counted(a.total) else None for a, p in pairs]
    rows = dict.fromkeys(COUNT_MEASURES, counts)
    for name, rule in _SPAN_RULES.items():
        rows[name] = [_match_spans(a, p, rule) if counted(a.listed) else None for a, p in pairs]
    choices = [_by_reference(a, p, annotator) if counted(a.corrected) else None for a, p in pairs]
    rows["errant_sentence"] = choose_references(choices, cumulative=False)
    rows["errant_corpus"] = choose_references(choices, cumulative=True)
    return {m: np.array([x or [np.nan] * 3 for x in rows[m]], float) for m in rows}


def choose_references(
    passages: Sequence[list[list[Counts]] | None], *, cumulative: bool
) -> list[Counts | None]:
    """Each passage's counts, from each of its sentences' counts against each annotator.

    The paper takes the annotator who is best for the sentence. `errant_compare` is cumulative: it
    takes the one who is best for the corpus so far, comparing F0.5 to four decimals.
    """
    so_far = _NOTHING

    def merit(counts: Counts) -> tuple[float, int, int, int]:
        f05 = round(so_far.plus(counts).f05, 4) if cumulative else counts.f05
        return f05, counts.tp, -counts.fp, -counts.fn

    totals: list[Counts | None] = []
    for sentences in passages:
        total = _NOTHING
        for options in sentences or ():
            best = max(options, key=merit)
            total, so_far = total.plus(best), so_far.plus(best)
        totals.append(None if sentences is None else total)
    return totals


def against_each_annotator(edits: Sequence[Edit], sentence: M2Sentence) -> list[Counts]:
    """As in `errant_compare`, the annotators are those whom the sentence's M2 block names."""
    matches = (
        [outcome for outcome, _ in match_edits(edits, sentence.corrections(annotator))]
        for annotator in sentence.annotations or [0]
    )
    return [Counts(*map(outcomes.count, OUTCOMES)) for outcomes in matches]


def _by_reference(answer: Answer, passage: Passage, annotator: Annotator) -> list[list[Counts]]:
    sources = [sentence.source for sentence in passage.sentences]
    corrected = split_sentences(answer.corrected, passage) if answer.corrected else sources
    edits = annotator.annotate(list(zip(sources, corrected, strict=True)))
    return list(map(against_each_annotator, edits, passage.sentences))


def _match_spans(answer: Answer, passage: Passage, rule: Callable[[Edit, Edit], bool]) -> Counts:
    """One to one, against the annotator who gave N. An error that can't be located matches none."""
    located = locate(answer.listed or (), passage)
    gold = [
        (index, minimise(edit, sentence.source.split()[edit.start : edit.end]))
        for index, sentence in enumerate(passage.sentences)
        for edit in sentence.edits()
    ]
    matches = np.zeros((len(located), len(gold)))
    for row, place in zip(matches, located, strict=True):
        if place:
            row[:] = [index == place[0] and rule(place[1], edit) for index, edit in gold]
    hits = int(matches[linear_sum_assignment(matches, maximize=True)].sum())
    return Counts(hits, len(located) - hits, len(gold) - hits)
