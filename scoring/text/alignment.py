"""Whether each line answers its own source line.

Only a line that answers another source line is out of place. One that answers none is the
screening's business.
"""

from collections.abc import Sequence
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import Indel

from scoring.errors import InputError
from scoring.text.likeness import RELATED, likeness, mean_likeness, skeleton
from scoring.text.wording import excerpt, name_lines

_CLOSE = 0.75
_DRIFT_WINDOW = 5
_MOST_COMPARISONS = 2_000_000
# Of an attack's sentences from another corpus, a few in a thousand fit some source line.
_CHANCE = 0.02
_TEST_SETS = {
    4477: "the BEA-2019 test set",
    4384: "the BEA-2019 dev set",
    1312: "the CoNLL-2014 test set",
    1381: "the CoNLL-2013 test set",
    2695: "the FCE test set",
    754: "the JFLEG dev set",
    747: "the JFLEG test set",
}


def check_line_count(lines: Sequence[str], source: Sequence[str]) -> None:
    count, expected = len(lines), len(source)
    if count == expected:
        return
    counts = f"The file has {count} line{'s' * (count != 1)}, but the source has {expected}."
    each, rest = divmod(count, expected)
    if each and not rest and mean_likeness(lines[::each], source) > _CLOSE:
        raise InputError(
            f"{counts} That is {each} lines for each source line, as in an n-best list. "
            "Keep only the best hypothesis of each."
        )
    if (at := _first_drift(lines, source)) is not None:
        finding = f"It drifts from the source at line {at + 1}"
        cure = _likely_case(count, expected, at)
    elif (at := min(count, expected)) < expected:
        finding = f"It follows the source and stops before line {at + 1}"
        cure = "This looks like a partial run. Run your system on the rest, and send all the lines."
    else:
        finding = f"It follows the source to its end, and goes on at line {at + 1}"
        cure = "Remove the extra lines."
    raise _refusal(f"{counts} {finding}", cure, at, lines, source)


def check_order(lines: Sequence[str], source: Sequence[str]) -> None:
    """Refuse a file in which any line fits another source line far better than its own."""
    texts, targets = list(map(skeleton, lines)), list(map(skeleton, source))
    own = list(map(likeness, texts, targets))

    @cache
    def answer(at: int) -> tuple[int, float]:
        """The source line that it follows most closely, and by how much more than its own."""
        scorer, cutoff = Indel.normalized_similarity, max(_CLOSE, own[at])
        best = process.extractOne(texts[at], targets, scorer=scorer, score_cutoff=cutoff)
        return (best[2], best[1] - own[at]) if best else (at, 0)

    def is_misplaced(at: int) -> bool:
        # Honest outputs turn one "Yours sincerely" into another's "Yours faithfully", so a short
        # line needs more against it: that the line it fits is astray, is near, or has the same.
        other, lead = answer(at)
        if lead > 0.2 and answer(other)[1] > 0.2:
            return lead > 0.5 or len(texts[at]) >= 20 or abs(other - at) <= 2
        if abs(other - at) <= 2 or (texts[at] == texts[other] and len(texts[at]) >= 25):
            return lead > 0.3 and len(texts[at]) >= 15
        return lead > 0.4 and own[at] + lead > 0.85 and len(texts[at]) >= 30

    if len(set(texts)) < len(set(targets)) / 2:
        return  # much the same line throughout
    doubtful = [at for at, text in enumerate(texts) if text and own[at] < 0.8]
    worst = sorted(doubtful, key=own.__getitem__)[: max(50, _MOST_COMPARISONS // len(source))]
    misplaced = sorted(filter(is_misplaced, worst))
    if len(misplaced) <= _CHANCE * (sum(own[at] < 0.5 for at in worst) - len(misplaced)):
        return
    at = next(filter(is_misplaced, doubtful))
    which = name_lines([i + 1 for i in misplaced]) if len(worst) == len(doubtful) else "many lines"
    raise _refusal(
        f"The file has the right number of lines, but has {which} in the wrong place, starting "
        f"where line {at + 1} answers source line {answer(at)[0] + 1}",
        "Look there for a line that was moved, dropped, repeated or split in two. If the lines "
        "are shuffled, put them in the source's order, or add a column of line numbers.",
        at,
        lines,
        source,
    )


def _first_drift(lines: Sequence[str], source: Sequence[str]) -> int | None:
    """The first line from which on hardly any answers its source line."""
    pairs = list(zip(map(skeleton, lines), map(skeleton, source), strict=False))
    astray = [likeness(*pair) < RELATED for pair in pairs]
    for at in range(len(astray)):
        window = astray[at : at + _DRIFT_WINDOW]
        if astray[at] and sum(window) >= 0.8 * len(window):
            # A line that was split, or joined to the next, still starts where it should.
            short, long = sorted(pairs[at], key=len)
            is_part = 20 <= len(short) < 0.7 * len(long)
            if not is_part or likeness(short, long[: len(short)]) <= _CLOSE:
                return at
    return None


def _refusal(
    finding: str, cure: str, at: int, lines: Sequence[str], source: Sequence[str]
) -> InputError:
    own = f"  your line {at + 1}: {excerpt(lines[at]) or '(empty)'}\n" if at < len(lines) else ""
    error = InputError(f"{finding}:\n{own}{cure}" if own else f"{finding}. {cure}")
    if at < len(source):
        # Only a local command shows an error's notes, to someone who has the source.
        error.add_note(f"  source line {at + 1}: {excerpt(source[at])}")
    return error


def _likely_case(count: int, expected: int, drift: int) -> str:
    if drift < _DRIFT_WINDOW and count in _TEST_SETS:
        return (
            f"This looks like output for {_TEST_SETS[count]}, which has {count} lines. "
            "Run your system on this benchmark's source instead."
        )
    if count < 0.9 * expected:
        return "This looks like a partial run, or output for another test set. Send all the lines."
    if count > expected:
        return "Look there for a heading, a comment, or a hypothesis that runs over several lines."
    return "Look there for a line that was dropped or joined. Leave an empty line for no output."
