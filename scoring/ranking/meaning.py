"""The meaning check: whether a hypothesis says what its source says."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain

from scoring.cache import content_key, through_cache
from scoring.edits import find_edits
from scoring.metrics.base import signature
from scoring.models.pinned import NLI
from scoring.models.shelf import ModelShelf
from scoring.progress import Progress
from scoring.ranking.long_lines import Pair, find_long_lines, partly_read

MEANING_STAGE = "Checking the meaning"
ENTAILMENT_SIGNATURE = signature("entailment", model=NLI)
MIN_ENTAILMENT = 0.5
CUT_TOKENS = 4


def check_meaning(
    pairs: Iterable[Pair], models: ModelShelf, progress: Progress
) -> dict[Pair, float]:
    """The least entailment, both ways, of a line and of each of its unread edits in context.

    Lines that are cut short are left out.
    """
    whole = sorted(pair for pair in set(pairs) if not is_cut(*pair))
    long = find_long_lines(whole, models.cache) if whole else {}
    parts = {pair: [pair, *(long[pair].unread if pair in long else ())] for pair in whole}
    forward = _entailment(list(chain.from_iterable(parts.values())), models, progress)
    passed = [(new, old) for (old, new), value in forward.items() if value >= MIN_ENTAILMENT]
    backward = _entailment(passed, models, progress)
    # An edit that is itself too long to be read is no correction.
    edits = [part for own in parts.values() for part in own[1:]]
    too_long = partly_read(chain.from_iterable(edits), models.cache).keys()
    forward |= {part: 0 for part in edits if too_long & {*part}}
    return {
        pair: min(min(forward[part], backward.get(part[::-1], 1)) for part in own)
        for pair, own in parts.items()
    }


def is_cut(source: str, hypothesis: str) -> bool:
    """Whether the line is empty, has lost half its tokens, or stops well before its source does.

    The metrics like short lines, and the model does not always miss what was there. A gap in the
    middle is left to the model, since a fluent rewrite often drops a wordy phrase.
    """
    before, after = len(source.split()), len(hypothesis.split())
    if 2 * after <= before:
        return True
    return before - after >= CUT_TOKENS and any(
        edit.growth <= -CUT_TOKENS
        for edit in find_edits(source, hypothesis)
        if edit.end >= before - 1  # The closing full stop may have been kept.
    )


def _entailment(pairs: Sequence[Pair], models: ModelShelf, progress: Progress) -> dict[Pair, float]:
    rows = through_cache(
        models.cache,
        ENTAILMENT_SIGNATURE,
        {pair: content_key(*pair) for pair in pairs},
        lambda chunk: models.entailment.probabilities(chunk)[:, None],
        partial(progress, MEANING_STAGE),
    )
    return {pair: float(row[0]) for pair, row in rows.items()}
